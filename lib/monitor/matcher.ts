import { RE2JS } from "re2js";
import { messageOf } from "../core/async.ts";
import { MAX_PATTERN_LENGTH } from "../core/limits.ts";
import { failure } from "../i18n/failure.ts";

/** A line costs its length times this at worst. A short pattern can be large, as `(a?b?c?){1000}` is. */
const MAX_STATES = 2000;
/** The others that JavaScript has change nothing in whether one line matches. */
const FLAGS = /^[gimsu]*$/;

/** A test for one line, in linear time. Throws a failure with the reason on a pattern that cannot have that. */
export function lineMatcher(pattern: string, flags: string): (line: string) => boolean {
  if (pattern.length > MAX_PATTERN_LENGTH) throw failure("usage", "patternTooLong", MAX_PATTERN_LENGTH);
  if (!FLAGS.test(flags)) throw failure("usage", "badRegexFlags", flags);
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(RE2JS.translateRegExp(pattern), flags.includes("i") ? RE2JS.CASE_INSENSITIVE : 0);
  } catch (error) {
    throw failure("usage", "badPattern", messageOf(error));
  }
  if (compiled.programSize() > MAX_STATES) throw failure("usage", "patternTooLarge", MAX_STATES);
  return (line) => compiled.test(line);
}
