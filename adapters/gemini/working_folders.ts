// Where gemini keeps its plans, task lists and long tool output.
import { tryParseJson } from "../../lib/os/files.ts";
import type { Place } from "../contract.ts";
import { fieldsOf } from "../fields.ts";
import { conversationFolders, textIfReadable } from "../working_folders.ts";

const NOTES = ["plans", "tracker", "tasks"];

export function workingFolders({ dir, env }: Place): string[] {
  const home = `${(env.GEMINI_CLI_HOME || env.HOME)?.replace(/\/+$/, "")}/.gemini`;
  const name = fieldsOf(fieldsOf(tryParseJson(textIfReadable(`${home}/projects.json`))).projects)[dir];
  if (!home.startsWith("/") || typeof name !== "string" || !/^[\w-]+$/.test(name)) return [];
  // The rest of the project's folder has its memory, skills and transcripts.
  const project = `${home}/tmp/${name}`;
  return [
    ...["tool-outputs", ...NOTES].map((folder) => `${project}/${folder}`),
    ...conversationFolders(project, ...NOTES),
  ];
}
