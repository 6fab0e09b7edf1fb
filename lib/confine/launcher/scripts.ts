// Writes the scripts through which programs outside the box run things inside it.
import { shellQuote } from "../../core/text/escape.ts";
import { wordList } from "../../core/text/word_lists.ts";
import { makePrivateDir } from "../../os/files.ts";
import type { Box } from "../box.ts";
import type { Folders } from "../folders.ts";
import { LAUNCHER } from "./program.ts";

const HOOKS = wordList(
  `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
  pre-rebase post-checkout post-merge pre-push post-rewrite`,
);
/** Stands for the caller's folder until the script is written. */
const FOLDER = "\0";

export interface Scripts {
  /** The folder to put first on the agent's PATH. It has a `bash` and a `git`. */
  bin: string;
  /** The launcher, under the name `bash`. */
  shell: string;
  /** A folder with a `git` that always runs in the box. */
  gitBin: string;
  /** A folder of git hooks, each of which runs the repository's hook of that name in the box. */
  hooks: string;
}

export interface ScriptOptions {
  box: Box;
  folders: Folders;
  tree: string;
  /** The real programs. */
  programs: Record<"perl" | "shell" | "git", string>;
  /** The environment for the `git` scripts. */
  gitEnv: Record<string, string>;
}

export function scriptsIn({ scripts }: Folders): Scripts {
  return { bin: `${scripts}/bin`, shell: `${scripts}/bin/bash`, gitBin: `${scripts}/git`, hooks: `${scripts}/hooks` };
}

function writeScript(path: string, ...lines: string[]): void {
  Deno.writeTextFileSync(path, ["#!/bin/sh", ...lines, ""].join("\n"), { mode: 0o700 });
}

export function writeScripts({ box, folders, tree, programs, gitEnv }: ScriptOptions): void {
  const { bin, shell, gitBin, hooks } = scriptsIn(folders);
  for (const dir of [bin, gitBin, hooks]) makePrivateDir(dir);
  const [perl, realShell, git] = [programs.perl, programs.shell, programs.git].map(shellQuote);
  const program = `${folders.scripts}/launcher.pl`;
  Deno.writeTextFileSync(program, LAUNCHER);
  const launch = `PERL_BADLANG=0 exec ${perl} ${shellQuote(program)} ${shellQuote(folders.sockets.launcher)}`;
  const mentionsBox = [tree, folders.tmp].map((folder) => `*${shellQuote(folder)}*`).join(" | ");

  // A script that begins with `#!/usr/bin/env bash`, such as a version manager's, is part of starting the agent.
  writeScript(
    shell,
    `case $1 in ${mentionsBox}) ;; /*) exec ${realShell} "$@" ;; esac`,
    `${launch} shell "$PWD" "$@"`,
  );

  // A command can leave a repository in the tree whose config names programs, and git would run them. This script does
  // not call the host, because the host waits for it.
  const variables = Object.entries(gitEnv).map(([name, value]) => `${name}=${value}`);
  const confinedGit = ["/usr/bin/env", "-i", ...variables]
    .concat(box.wrap(["git"], { cwd: FOLDER, readOnly: [tree], detached: true }))
    .map((word) => word === FOLDER ? '"$PWD"' : shellQuote(word)).join(" ");
  writeScript(`${gitBin}/git`, `exec ${confinedGit} "$@"`);
  writeScript(
    `${bin}/git`,
    `case "$PWD $(pwd -P) $*" in ${mentionsBox}) exec ${confinedGit} "$@" ;; esac`,
    `exec ${git} "$@"`,
  );

  writeScript(
    `${hooks}/run`,
    'name=${0##*/}; GIT_CONFIG_PARAMETERS=${GIT_CONFIG_PARAMETERS%"\'core.hooksPath="*}',
    `hook=$(${git} rev-parse --git-path hooks)/$name`,
    '[ -x "$hook" ] || exit 0',
    `case $(pwd -P) in ${mentionsBox}) ;; *) exec "$hook" "$@" ;; esac`,
    "# The hook that git-lfs installs needs the user's login, and runs nothing of the project's.",
    `grep -q '^git lfs ' "$hook" && ! grep -qvE '^(#|$|command -v git-lfs |git lfs )' "$hook" &&`,
    `  exec ${git} lfs "$name" "$@"`,
    `${launch} hook "$PWD" /bin/sh -c 'exec "$(git rev-parse --git-path hooks)/$0" "$@"' "$name" "$@"`,
  );
  for (const name of HOOKS) Deno.symlinkSync("run", `${hooks}/${name}`);
}
