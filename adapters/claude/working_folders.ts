// Where Claude Code keeps its plans, task lists, long tool results, background output and scratchpad.
import type { Place } from "../contract.ts";
import { conversationFolders, temporaryFolder, textIfReadable, unlinkedFolder } from "../working_folders.ts";

const MAX_NAME_LENGTH = 200;
/** Any other `plansDirectory` is an ordinary folder of the project, and a setting must not approve edits there. */
const PLANS_IN_PROJECT = /"plansDirectory"\s*:\s*"(\.\/)?\.claude\/plans\/?"/;

/** Returns the name that Claude Code gives to the folders of the conversations in `dir`. */
function projectName(dir: string): string {
  const name = dir.replace(/[^a-zA-Z0-9]/g, "-");
  if (name.length <= MAX_NAME_LENGTH) return name;
  const hash = dir.split("").reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, MAX_NAME_LENGTH)}-${Math.abs(hash).toString(36)}`;
}

export function workingFolders({ dir, env }: Place): string[] {
  const config = (env.CLAUDE_CONFIG_DIR || `${env.HOME}/.claude`).replace(/\/+$/, "");
  const name = projectName(dir);
  const temporary = env.CLAUDE_CODE_TMPDIR || (Deno.build.os === "darwin" ? "/tmp" : temporaryFolder(env));
  const settings = [`${config}/settings.json`, `${dir}/.claude/settings.json`, `${dir}/.claude/settings.local.json`];
  return [
    ...["plans", "todos", "tasks"].map((folder) => `${config}/${folder}`),
    // The rest of the project's folder has its memory and its transcripts.
    ...conversationFolders(`${config}/projects/${name}`, "tool-results"),
    ...unlinkedFolder(temporary, `claude-${Deno.uid()}`, name),
    ...settings.some((path) => PLANS_IN_PROJECT.test(textIfReadable(path)))
      ? unlinkedFolder(dir, ".claude", "plans")
      : [],
  ].filter((path) => path.startsWith("/"));
}
