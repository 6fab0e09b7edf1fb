// Writes commits to a git pack file, and reads them from one.
import { failure } from "../../i18n/failure.ts";
import { findGit, git, tryGit } from "../../os/git.ts";
import { joinLines } from "../../worktree/git/names.ts";
import type { GitOptions } from "../../worktree/types.ts";

export function isObjectId(text: unknown): text is string {
  return typeof text === "string" && /^([\da-f]{40}|[\da-f]{64})$/.test(text);
}

/** Returns those of the commits that the repository has. */
export async function commitsAmong(dir: string, commits: string[], options: GitOptions): Promise<string[]> {
  const input = joinLines(commits.filter(isObjectId));
  const found = await git(dir, ["cat-file", "--batch-check=%(objecttype) %(objectname)"], { ...options, input });
  return Array.from(found.matchAll(/^commit (\w+)$/gm), ([, commit]) => commit!);
}

/** Whether the repository has the commits with all their history and files. */
export async function isComplete(dir: string, commits: string[], options: GitOptions): Promise<boolean> {
  const args = ["rev-list", "--objects", "--quiet", ...commits, "--not", "--all", "--"];
  return (await tryGit(dir, args, options)).code === 0;
}

/** Packs what `commits` have beyond `known`. The pack can be large, so it goes straight to the file. */
export async function writePack(
  dir: string,
  { commits, known, path }: { commits: string[]; known: string[]; path: string },
  { env }: GitOptions,
): Promise<void> {
  const excluded = (await commitsAmong(dir, known, { env })).map((commit) => `^${commit}`);
  const child = new Deno.Command(findGit(env)!, {
    args: ["-C", dir, "pack-objects", "--revs", "--thin", "--delta-base-offset", "--stdout", "--quiet"],
    clearEnv: true,
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("GIT_"))),
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const file = await Deno.open(path, { create: true, write: true, truncate: true, mode: 0o600 });
  const [errors] = await Promise.all([
    new Response(child.stderr).text(),
    ReadableStream.from([joinLines([...commits, ...excluded])]).pipeTo(child.stdin),
    child.stdout.pipeTo(file.writable),
  ]);
  if (!(await child.status).success) throw failure("failed", "packFailed", errors.trim().split("\n").at(-1)!);
}

/** With `strict`, git refuses objects that could harm a checkout, such as a tree that has a `.git`. */
export async function readPack(
  dir: string,
  { path, strict }: { path: string; strict: boolean },
  options: GitOptions,
): Promise<void> {
  const input = (await Deno.open(path)).readable;
  await git(dir, ["index-pack", "--stdin", "--fix-thin", ...strict ? ["--strict"] : []], { ...options, input });
}
