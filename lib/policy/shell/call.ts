// What the shell's side hands to the knowledge about programs.
import type { Findings } from "../findings.ts";

/** Stands in a word for text that is only known when the command runs. No real argument can hold it. */
export const UNKNOWN = "\0";

/** What flows through a pipe, a redirect or a substitution. */
export interface Stream {
  text?: string;
  /** It comes from another command, so no rule for the reader says what it holds. */
  piped?: boolean;
  download?: boolean;
  /** It is a list of paths inside the workspace. */
  listing?: boolean;
}

/** A word after expansion. */
export interface Arg {
  text: string;
  /** What rules are matched against: the text when it is known, else the word as written. */
  shown: string;
  /** It may turn out to be an option. */
  loose?: boolean;
  /** It may turn out to be several words. */
  splits?: boolean;
  /** It holds a variable or a substitution, even if we know the value. */
  indirect?: boolean;
  /** It may hold a value from the environment, which may be a key. */
  fromEnvironment?: boolean;
  /** It is some path inside the workspace, from `find` or the like. */
  listed?: boolean;
  /** For such a path: whether none of the candidates is a secret, or a link to the outside. */
  isOrdinary?: () => boolean;
  /** For a glob, the paths that it may stand for. */
  matches?: string[];
  /** What its substitutions print. */
  source?: Stream;
}

export interface Scope {
  /** Every folder the shell may be in by now. Null is an unknown one. */
  cwds: (string | null)[];
  /** The variables whose value is certain. */
  variables: ReadonlyMap<string, string>;
}

/** Where a command leaves the shell when it succeeds and when it fails, and what it prints. */
export interface Outcome {
  ok: Scope;
  failed: Scope;
  output: Stream;
}

/** The circumstances in which a command runs. */
export interface Setting {
  findings: Findings;
  scope: Scope;
  input: Stream;
  /** Follows a command that this one runs. */
  run(words: Arg[], setting: Setting): Outcome;
  /** Follows shell code that this command runs. */
  script(code: string, setting: Setting): Outcome;
  /** Assignments before the command that are not harmless. A rule has to spell them out. */
  assignments?: string[];
  /** The command's here-document or input file, which a rule has to cover like an argument. */
  fed?: Arg[];
  wrapped?: string[][];
}

export interface Call extends Setting {
  /** The name in lower case, without its folder. */
  program: string;
  args: Arg[];
}

export function literal(text: string): Arg {
  return { text, shown: text };
}

export function isKnown({ text }: Arg): boolean {
  return !text.includes(UNKNOWN);
}

export function texts(args: Arg[]): string[] {
  return args.map(({ text }) => text);
}

/** A piece of a word, such as an option's value. */
export function partOf(arg: Arg, text: string): Arg {
  return { ...arg, text, matches: undefined };
}

export function unchanged(scope: Scope, output: Stream = {}): Outcome {
  return { ok: scope, failed: scope, output };
}
