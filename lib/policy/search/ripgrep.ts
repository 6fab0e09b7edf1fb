import { baseName } from "../disk.ts";
import type { Findings } from "../findings.ts";
import { matchesGlob } from "../shell/glob.ts";
import type { Search } from "./tree.ts";

export interface Ripgrep {
  /** In order. One that begins with `!` leaves files out, and any other takes them in even when they are ignored. */
  globs: string[];
  patterns: string[] | undefined;
  noIgnore?: boolean;
  hidden: boolean;
}

/** The names that a glob may pick, as globs without braces. */
function namesOf(glob: string): string[] {
  const [, before, choices, rest] = /^([^{]*)\{([^{}]*)\}([^{]*)$/.exec(baseName(glob)) ?? [];
  return choices?.split(",").map((choice) => before + choice + rest) ?? [glob.includes("{") ? "*" : baseName(glob)];
}

/** How ripgrep goes through a folder. Agents' own search tools are built on it. */
export function ripgrepSearch({ globs, patterns, noIgnore, hidden }: Ripgrep, { context, disk }: Findings): Search {
  const { RIPGREP_CONFIG_PATH: path } = context.env;
  const settings = path ? disk.text(path) ?? "-u" : "";
  const widened = /^\s*(-[a-zA-Z]*u|--(unrestricted|no-ignore|i?glob(?![=\s]+!)))/m.test(settings);
  const wanted = globs.filter((glob) => !glob.startsWith("!")).flatMap(namesOf);
  const picks = (name: string): boolean => wanted.some((glob) => matchesGlob(glob.toLowerCase(), name.toLowerCase()));
  const last = globs.slice(globs.findLastIndex((glob) => !glob.startsWith("!")) + 1);
  const drops = (name: string): boolean => last.some((glob) => !glob.includes("[") && matchesGlob(glob.slice(1), name));
  return {
    // Hidden files count: a type, or a `!` line in an ignore file, takes them in.
    opens: (name) => !drops(name) && (wanted.length === 0 || picks(name)),
    enters: (name) => !drops(name) && (name !== ".git" || hidden || picks(name) || settings !== ""),
    heedsIgnore: noIgnore || widened ? undefined : (name) => !picks(name),
    patterns,
  };
}
