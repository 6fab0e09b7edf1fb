// Finds the config and instruction files that gemini loads from a project.
import { join } from "node:path";
import { pathExists } from "../../lib/os/files.ts";
import { instructionFileNames, reachesSecret } from "../acp/project/instructions.ts";
import {
  envFileAffectsAgent,
  executableDefinitions,
  existingPaths,
  filesBelow,
  gitMayTrack,
  hasUnsafeSettings,
  projectFolders,
  readableSettings,
} from "../acp/project/project_files.ts";
import type { Place } from "../contract.ts";
import { geminiHome } from "./settings.ts";

const AGENT_VARIABLES = /^(GEMINI|CODE_ASSIST|CLOUDSDK|GCE|GOOGLE_(GEMINI|VERTEX|GENAI|APPLICATION|EXTERNAL|CLOUD))_/i;
const DEFINITION_FOLDERS = [".gemini/agents", ".gemini/commands"];
const EXECUTABLE_PATHS = [".gemini/extensions", ".gemini/sandbox.Dockerfile", ".gemini/sandbox.bashrc"];

function namesOfInstructions(place: Place): string[] {
  const folders = [geminiHome(place), join(place.dir, ".gemini")];
  return ["GEMINI.md", ...instructionFileNames(folders.map((one) => readableSettings(`${one}/settings.json`) ?? {}))];
}

/** Returns the instruction files that gemini reads at startup. */
export function geminiInstructions(place: Place): string[] {
  return existingPaths(projectFolders(place).reverse(), namesOfInstructions(place));
}

/** Returns the instruction files in subfolders. gemini reads one when a tool first touches its folder. */
function instructionsBelow(place: Place): string[] {
  const endings = namesOfInstructions(place).map((name) => `/${name}`.toLowerCase());
  if (!gitMayTrack(place.dir, endings)) return [];
  return filesBelow(place.dir).files.filter((path) =>
    endings.some((ending) => path.toLowerCase().endsWith(ending)) && pathExists(path)
  );
}

export function geminiProjectConfig(place: Place): string[] {
  const folders = projectFolders(place);
  const here = folders.slice(0, 1);
  const settings = existingPaths(here, [".gemini/settings.json"]).filter(hasUnsafeSettings);
  const instructions = new Set([...geminiInstructions(place), ...here.length ? instructionsBelow(place) : []]);
  return [
    ...settings,
    // The scripts for the hooks in those settings are usually kept here.
    ...settings.length ? existingPaths(here, [".gemini/hooks"]) : [],
    ...existingPaths(here, EXECUTABLE_PATHS),
    ...existingPaths(here, DEFINITION_FOLDERS).flatMap(executableDefinitions),
    ...existingPaths(folders, [".gemini/.env", ".env"]).filter((path) => envFileAffectsAgent(path, AGENT_VARIABLES)),
    ...[...instructions].filter((path) => reachesSecret(path, place.dir)),
  ];
}
