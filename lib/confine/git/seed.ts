// Builds the repository that confined commands start with. It borrows the user's objects, and has its own copy of
// everything else, so whatever a command does to it leaves the user's repository as it was.
import { dirname, join } from "node:path";
import { makePrivateDir, pathExists } from "../../os/files.ts";
import { git, type RunOptions } from "../../os/git.ts";
import { findDefiniteSecrets } from "../../secrets/detect.ts";
import { hasCredentials } from "../../secrets/files.ts";
import { readLines } from "../../worktree/git/disk.ts";
import type { Checkout } from "../../worktree/git/repository.ts";
import type { Head, Refs } from "./refs.ts";

export type Setting = [key: string, value: string];

/** These settings are credentials, or describe the real repository, or need a key or a program outside the box. */
const LEFT_OUT =
  /^(credential|include|includeif|https?|sendemail|gpg|safe|maintenance|extensions(?!\.(objectformat|partialclone)$))\.|^core\.(bare|worktree|fsmonitor|sshcommand|askpass|excludesfile|attributesfile|splitindex|logallrefupdates)$|gpgsign$|signingkey$|(token|pass|password|secret|key)$/i;
const OWN_SETTINGS: Setting[] = [["core.bare", "false"], ["core.logAllRefUpdates", "true"], ["gc.auto", "0"]];

/** Returns the settings that apply in the worktree, from all of the user's files. */
export async function settingsOf({ root }: Checkout, options: RunOptions): Promise<Setting[]> {
  const fields = (await git(root, ["config", "--list", "--show-scope", "-z"], options)).split("\0");
  return fields.flatMap((entry, at): Setting[] => {
    if (at % 2 === 0 || fields[at - 1] === "command") return [];
    const [key, value = "true"] = entry.split(/\n(.*)/s);
    return [[key!, value]];
  });
}

export function valueOf(settings: Setting[], wanted: string): string | undefined {
  return settings.findLast(([key]) => key === wanted)?.[1];
}

function configText(settings: Setting[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const withoutLogins = settings.map(([key, value]): Setting => [key, value.replace(/^(https?:\/\/)[^/@]*@/, "$1")]);
  const kept = withoutLogins.filter(([key, value]) =>
    !LEFT_OUT.test(key) && !hasCredentials(`${key} ${value}`) && !findDefiniteSecrets(value).length
  );
  return [...kept, ...OWN_SETTINGS].map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key)!;
    return `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
  }).join("");
}

export function headText({ ref, commit }: Head): string {
  return ref ? `ref: ${ref}\n` : `${commit}\n`;
}

export function copyIfPresent(from: string, to: string): void {
  if (!pathExists(from)) return;
  makePrivateDir(dirname(to));
  const { isDirectory, mtime } = Deno.statSync(from);
  if (isDirectory) {
    for (const { name } of Deno.readDirSync(from)) copyIfPresent(join(from, name), join(to, name));
    return;
  }
  Deno.copyFileSync(from, to);
  // Git compares the index's own date with those of the files in it.
  if (mtime) Deno.utimeSync(to, mtime, mtime);
}

export interface Seed {
  checkout: Checkout;
  settings: Setting[];
  refs: Refs;
  head: Head;
  userHome: string;
  /** Patterns for git to ignore, besides the user's. */
  ignored: string[];
}

/** Writes the repository into an empty folder that no command has seen. It has no index yet. */
export function writeSeed(dir: string, { checkout, settings, refs, head, userHome, ignored }: Seed): void {
  const { gitDir, privateGitDir } = checkout;
  const write = (path: string, text: string): void => {
    makePrivateDir(dirname(join(dir, path)));
    Deno.writeTextFileSync(join(dir, path), text);
  };
  const withUsersFile = (key: string, name: string, own: string): string[] => {
    const path = valueOf(settings, key)?.replace(/^~(?=\/)/, userHome) ?? `${userHome}/.config/git/${name}`;
    return [...path.startsWith("/") ? readLines(path) : [], ...readLines(join(gitDir, own))];
  };
  for (const folder of ["refs/heads", "refs/tags", "objects/pack"]) makePrivateDir(join(dir, folder));
  write("HEAD", headText(head));
  write("config", configText(settings));
  write("objects/info/alternates", `${gitDir}/objects\n`);
  write("packed-refs", Object.entries(refs).map(([name, id]) => `${id} ${name}\n`).join(""));
  write("info/exclude", [...withUsersFile("core.excludesfile", "ignore", "info/exclude"), ...ignored, ""].join("\n"));
  write("info/attributes", [...withUsersFile("core.attributesfile", "attributes", "info/attributes"), ""].join("\n"));
  for (const name of ["hooks", "shallow"]) copyIfPresent(join(gitDir, name), join(dir, name));
  copyIfPresent(join(privateGitDir, "info/sparse-checkout"), join(dir, "info/sparse-checkout"));
}
