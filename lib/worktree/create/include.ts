import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { failure } from "../../i18n/failure.ts";
import { ifPresent } from "../../os/files.ts";
import { askGit } from "../../os/git.ts";
import { lstatOrNull, withTempDir } from "../git/disk.ts";
import { decodeName, joinRaw, records, splitRaw } from "../git/names.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { recordProvided } from "./provided.ts";

export const INCLUDE_LIST = ".worktreeinclude";

/** Returns the raw names of the files in a checkout that are ignored, and that its `.worktreeinclude` lists. */
export async function includedNames(repo: string, options: GitOptions): Promise<string[]> {
  const list = join(repo, INCLUDE_LIST);
  // In a cloned repository the list could be a link to a pipe or a device.
  if (!ifPresent(() => Deno.statSync(list))?.isFile) return [];
  // File names need not be UTF-8, so each byte is kept as it is.
  const text = Buffer.from(Deno.readFileSync(list)).toString("latin1");
  if (text.includes("\0")) throw failure("config", "configUnreadable", list, "it is not saved as UTF-8");
  const listed = await withTempDir((scratch) => {
    // Git would read a file whose lines end in CR alone as one long pattern, and finds nothing for one like "./.env".
    const patterns = join(scratch, "patterns");
    Deno.writeFileSync(
      patterns,
      Buffer.from(text.replaceAll("\r", "\n").replace(/^((?:\xef\xbb\xbf)?!?)\.\//gm, "$1/"), "latin1"),
    );
    return records(repo, ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${patterns}`], options);
  });
  return await filterIgnored(repo, listed, options);
}

/** Copies the ignored files that `.worktreeinclude` lists into the new worktree, and returns their names. */
export async function copyIncluded(worktree: Worktree, options: GitOptions): Promise<string[]> {
  const { repo, path } = worktree;
  if (!lstatOrNull(join(repo, INCLUDE_LIST))) return [];
  // A file must be ignored in the worktree too. A secret that only an uncommitted rule ignores would otherwise be
  // committed when the session ends.
  const ignored = await filterIgnored(path, await includedNames(repo, options), options);
  const included: string[] = [];
  for (const name of ignored.map(decodeName)) {
    const [from, to] = [join(repo, name), join(path, name)];
    const info = lstatOrNull(from);
    if (!info || info.isDirectory || lstatOrNull(to)) continue;
    Deno.mkdirSync(dirname(to), { recursive: true });
    if (info.isSymlink) Deno.symlinkSync(Deno.readLinkSync(from), to);
    else await Deno.copyFile(from, to);
    included.push(name);
  }
  recordProvided(worktree, included, { by: "include", ignored: true, at: Date.now() });
  return included;
}

async function filterIgnored(dir: string, names: string[], options: GitOptions): Promise<string[]> {
  const args = ["check-ignore", "-z", "--stdin"];
  // The prefix keeps a leading colon from being read as pathspec magic.
  const result = await askGit(dir, args, { ...options, input: joinRaw(names.map((name) => `./${name}`)) });
  return splitRaw(result.stdout).map((name) => name.slice("./".length));
}
