// Works out a project's check and setup commands from its files. It runs none of the project's code, and a command
// holds no text from the project except quoted folder names and plain words.
import { basename, dirname, join, relative } from "node:path";
import { shellQuote } from "../../core/text/escape.ts";
import { which } from "../../os/which.ts";
import { decodeName, records } from "../../worktree/git/names.ts";
import type { GitOptions } from "../../worktree/types.ts";
import { Folder, type Toolchain } from "./folder.ts";
import { toolchainsIn } from "./toolchains.ts";

/** More parts than this are a collection of projects, which no single check covers. */
const MAX_PARTS = 4;
const NOT_A_PART = /^(\.|(docs?|examples?|samples?|vendor|third.party|node_modules|fixtures|testdata)$)/i;

export interface FoundCommand {
  value: string;
  from: string[];
  missing: string[];
}

interface Part extends Toolchain {
  folder: Folder;
}

/** Returns the tracked files in a folder and in the folders directly below it. */
async function trackedNear(dir: string, git: GitOptions): Promise<Set<string>> {
  const names = await records(dir, ["ls-files", "-z", "--", ":(glob)*", ":(glob)*/*"], git);
  return new Set(names.map((name) => join(dir, decodeName(name))));
}

/** A repository with no project at its top, such as one with `backend` and `frontend`, has its parts below. */
function partsOf(dir: string, tracked: Set<string>): Part[] {
  const partsIn = (path: string): Part[] => {
    const folder = new Folder(path, tracked);
    return toolchainsIn(folder).filter(({ check, setup }) => check || setup).map((found) => ({ ...found, folder }));
  };
  const own = partsIn(dir);
  if (own.length) return own;
  const below = [...new Set(tracked.values().map((path) => dirname(path)))]
    .filter((path) => path !== dir && !NOT_A_PART.test(basename(path))).flatMap(partsIn);
  return below.length > MAX_PARTS ? [] : below;
}

function joined(parts: Part[], kind: "check" | "setup", runsIn: string, git: GitOptions): FoundCommand | null {
  const used = parts.filter((part) => part[kind]);
  if (!used.length) return null;
  const lines = used.map(({ folder, [kind]: line }) => {
    const path = relative(runsIn, folder.path);
    return path ? `(cd ${shellQuote(`./${path}`)} && ${line})` : line;
  });
  const programs = new Set(used.flatMap(({ program }) => program ?? []));
  return {
    value: lines.join(" && "),
    from: used.map(({ folder, from }) => relative(runsIn, join(folder.path, from))),
    missing: [...programs].filter((program) => !which(program, git.env, runsIn)),
  };
}

/** The check runs in `dir`, the project file's folder. The setup runs at the top of a new worktree. */
export async function findCommands(
  dir: string,
  repository: string | null,
  git: GitOptions,
): Promise<Record<"check" | "setup", FoundCommand | null>> {
  const parts = partsOf(dir, repository ? await trackedNear(dir, git) : new Set());
  // A setup that fails would stop every start, and a worktree lacks the files that git does not track.
  const inWorktree = parts.filter(({ folder, from }) => folder.tracks(from));
  return { check: joined(parts, "check", dir, git), setup: joined(inWorktree, "setup", repository ?? dir, git) };
}
