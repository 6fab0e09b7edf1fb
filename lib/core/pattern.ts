import { RE2JS } from "re2js";

/**
 * Compiles a person's regular expression to a test that runs in linear time, so that no pattern can stall a session.
 * `^` and `$` match at every line. Throws with the reason on a pattern that is malformed, or needs backtracking.
 */
export function compilePattern(pattern: string): (text: string) => boolean {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern), RE2JS.MULTILINE);
  return (text) => compiled.test(text);
}
