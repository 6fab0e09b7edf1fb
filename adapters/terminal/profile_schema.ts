// The schema of a profile that a user writes in the config, under `agents.<name>.profile`.
import * as v from "valibot";
import { messageOf } from "../../lib/core/async.ts";
import { MAX_PATTERN_LENGTH } from "../../lib/core/limits.ts";
import { env, line, namedTable, section, table, text } from "../../lib/core/schema_parts.ts";
import { compilePattern } from "../../lib/core/text/pattern.ts";
import { DIALOG_KINDS } from "../screen/profile.ts";
import type { UserProfile } from "./user_profile.ts";

/** Returns a description of what was expected if the pattern is invalid, and null if it is valid. */
function patternErrorOf(pattern: unknown): string | null {
  if (typeof pattern !== "string" || !pattern) return "a pattern";
  if (pattern.length > MAX_PATTERN_LENGTH) return `a pattern of at most ${MAX_PATTERN_LENGTH} characters`;
  try {
    compilePattern(pattern);
    // The pattern is used inside a larger one, and an unclosed `\Q` would swallow the rest of that.
    compilePattern(`(?:${pattern})`);
    return null;
  } catch (error) {
    return `a pattern in RE2's syntax (${messageOf(error)})`;
  }
}

const pattern = v.pipe(
  v.custom<string>((input) => patternErrorOf(input) === null, ({ input }) => patternErrorOf(input)!),
  v.metadata({ type: "string", minLength: 1, maxLength: MAX_PATTERN_LENGTH }),
);
const patternWith = (group: string) =>
  v.pipe(pattern, v.regex(new RegExp(`<${group}>`), `a pattern with a group (?<${group}>…)`));

const words = v.array(line);
const keys = v.pipe(words, v.nonEmpty());

const dialog = section({
  kind: v.picklist(DIALOG_KINDS),
  pattern,
  allow: keys,
  deny: keys,
  choose: keys,
  write: keys,
  incomplete: v.boolean(),
  inDir: v.boolean(),
});

export const PROFILE_SCHEMA: v.GenericSchema<unknown, UserProfile> = section({
  subcommand: words,
  args: v.array(text),
  env,
  files: table(/^\w[\w.-]{0,63}$/, "a file's name, without a folder", v.string()),
  refusedArgs: words,
  modelFlag: line,
  newArgs: words,
  resumeArgs: words,
  conversationFlags: words,
  notFound: pattern,
  drawsTranscriptLate: v.boolean(),
  unjudged: words,
  ready: patternWith("draft"),
  placeholder: pattern,
  starting: pattern,
  busy: pattern,
  dialogs: namedTable(v.nullable(dialog)),
  echo: patternWith("text"),
  noise: pattern,
  interrupted: pattern,
  failed: pattern,
  keys: section({ submit: keys, interrupt: keys, clear: keys }),
});
