// Agents wrap each command in shell code that reports back through a temporary file. A confined command cannot write
// the agent's files, so the code is given another path.
import { dirname } from "node:path";
import type { ShellWrapper } from "../../../adapters/contract.ts";
import { randomHex } from "../../core/ids.ts";
import { isWithin } from "../../core/paths.ts";
import { removeIfPresent } from "../../os/files.ts";
import { lstatOrNull, realPathOf } from "../../worktree/git/disk.ts";

const MAX_PATH_BYTES = 4096;

export interface AdaptedWrapper {
  code: string;
  /** Tells the agent which folder the command ended in, if that is one in the tree. */
  finish(): void;
}

export function adaptWrapper(
  given: string,
  { folderFile, unusedFile }: ShellWrapper,
  { tmp, tree, agentTmp }: { tmp: string; tree: string; agentTmp: string[] },
): AdaptedWrapper {
  const code = unusedFile ? given.replace(unusedFile, "/dev/null") : given;
  const agentsFile = folderFile?.exec(code)?.[0].replaceAll("'", "");
  // The code of a job comes from the model, which could name any file here.
  if (!folderFile || !agentsFile || !agentTmp.includes(dirname(agentsFile))) return { code, finish() {} };
  const ownFile = `${tmp}/.cwd-${randomHex(12)}`;
  return {
    code: code.replace(folderFile, () => ownFile),
    finish() {
      // The file is taken out of the commands' reach first, because one could replace it with a link or a pipe.
      if (!lstatOrNull(ownFile)) return;
      const taken = `${tmp}.cwd-${randomHex(12)}`;
      Deno.renameSync(ownFile, taken);
      const { isFile, size } = Deno.lstatSync(taken);
      const folder = isFile && size <= MAX_PATH_BYTES && realPathOf(Deno.readTextFileSync(taken).trimEnd());
      removeIfPresent(taken, { recursive: true });
      if (!folder || !isWithin(folder, tree) || lstatOrNull(agentsFile)) return;
      Deno.writeTextFileSync(agentsFile, `${folder}\n`, { createNew: true, mode: 0o600 });
    },
  };
}
