// Finds the config and instruction files that qwen loads from a project.
import { join } from "node:path";
import { instructionFileNames, reachesSecret } from "../acp/project/instructions.ts";
import {
  envFileAffectsAgent,
  executableDefinitions,
  existingPaths,
  filesBelow,
  hasUnsafeSettings,
  projectFolders,
  readableSettings,
} from "../acp/project/project_files.ts";
import type { Place } from "../contract.ts";
import { fieldsOf } from "../fields.ts";
import type { Settings } from "../settings_file.ts";
import { qwenHome } from "./settings.ts";

const AGENT_VARIABLES =
  /^(QWEN|OPENAI|ANTHROPIC|DASHSCOPE|BAILIAN|GEMINI|GOOGLE_(GEMINI|VERTEX|GENAI|APPLICATION|EXTERNAL|CLOUD))_/i;
const DEFINITION_FOLDERS = [".qwen/agents", ".qwen/commands", ".qwen/skills", ".agents/skills"];
const EXECUTABLE_PATHS = [".lsp.json", ".qwen/extensions", ".qwen/workflows"];

export function qwenInstructions(place: Place): string[] {
  const layers = [qwenHome(place), join(place.dir, ".qwen")].map((one) =>
    readableSettings(`${one}/settings.json`) ?? {}
  );
  const folders = projectFolders(place).reverse();
  return [
    ...existingPaths(folders, ["QWEN.md", "AGENTS.md", ".qwen/QWEN.local.md", ...instructionFileNames(layers)]),
    ...existingPaths(folders, [".qwen/rules"]).flatMap((rules) =>
      existingPaths(filesBelow(rules, { followLinks: true }).files, [""])
    ),
  ];
}

/** Returns the servers in `.mcp.json`, which is Claude Code's file, converted to the format of qwen's settings. */
export function mcpJsonServers(dir: string): Settings {
  const servers = Object.entries(fieldsOf(readableSettings(join(dir, ".mcp.json"))?.mcpServers));
  return Object.fromEntries(servers.map(([name, server]) => {
    const { type, url, ...rest } = fieldsOf(server);
    return [name, { ...rest, [type === "http" ? "httpUrl" : "url"]: url }];
  }));
}

export function qwenProjectConfig(place: Place): string[] {
  const folders = projectFolders(place);
  const here = folders.slice(0, 1);
  const settings = existingPaths(here, [".qwen/settings.json"]).filter(hasUnsafeSettings);
  return [
    ...settings,
    // The scripts for the hooks in those settings are usually kept here.
    ...settings.length ? existingPaths(here, [".qwen/hooks"]) : [],
    ...existingPaths(here, [".mcp.json"]).filter(hasUnsafeSettings),
    ...existingPaths(here, EXECUTABLE_PATHS),
    ...existingPaths(here, DEFINITION_FOLDERS).flatMap(executableDefinitions),
    ...existingPaths(folders, [".qwen/.env", ".env"]).filter((path) => envFileAffectsAgent(path, AGENT_VARIABLES)),
    ...qwenInstructions(place).filter((path) => reachesSecret(path, place.dir)),
  ];
}
