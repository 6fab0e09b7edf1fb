// Where opencode keeps its plans, long tool output and scratch files. It shares all but the first among its projects.
import { repositoryRoot } from "../../lib/os/repository_root.ts";
import type { Place } from "../contract.ts";
import { temporaryFolder, unlinkedFolder } from "../working_folders.ts";

export function workingFolders({ dir, env }: Place): string[] {
  const data = `${(env.XDG_DATA_HOME || `${env.HOME}/.local/share`).replace(/\/+$/, "")}/opencode`;
  const root = repositoryRoot(dir);
  return [
    ...root ? unlinkedFolder(root, ".opencode", "plans") : [`${data}/plans`],
    `${data}/tool-output`,
    ...unlinkedFolder(temporaryFolder(env), "opencode"),
  ].filter((path) => path.startsWith("/"));
}
