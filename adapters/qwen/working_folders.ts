// Where qwen keeps its plans, to-do lists, long tool results and background output.
import { pathExists } from "../../lib/os/files.ts";
import type { Place } from "../contract.ts";

export function workingFolders({ dir, env }: Place): string[] {
  const expand = (path?: string): string | undefined =>
    path?.replace(/^~(?=\/|$)/, () => env.HOME ?? "~").replace(/\/+$/, "");
  const home = expand(env.QWEN_HOME) || `${env.HOME}/.qwen`;
  const runtime = expand(env.QWEN_RUNTIME_DIR) || home;
  // Loading `node:crypto` takes time, which is spared where qwen has never run.
  const hash = pathExists(`${runtime}/tmp`) && process.getBuiltinModule("node:crypto").hash("sha256", dir);
  // The rest of the project's folder has its checkpoints and saved conversations.
  const output = hash ? ["tool-results", "background-shells"].map((name) => `${runtime}/tmp/${hash}/${name}`) : [];
  return [`${home}/plans`, `${runtime}/todos`, ...output].filter((path) => path.startsWith("/"));
}
