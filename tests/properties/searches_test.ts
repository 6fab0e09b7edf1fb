import assert from "node:assert/strict";
import * as fc from "fast-check";
import { mayMatch } from "../../lib/policy/search/may_match.ts";
import { property } from "./fixture.ts";

const PIECES = String
  .raw`a b c ab A . * + ? | ( ) (?: (?! \( \) \| \? \+ {0} {0,1} \{0\} { } [a|] [^a] []a] [ ] ^ $ \w \b \. \x61 \1`;
const pattern = fc.array(fc.constantFrom(...PIECES.split(" ")), { maxLength: 7 }).map((pieces) => pieces.join(""));
const text = fc.string({ unit: fc.constantFrom(..."abcA.(|) "), minLength: 1, maxLength: 5 });
const texts = fc.array(text, { minLength: 30, maxLength: 30 });

property("what grep matches, in any dialect, is never ruled out", pattern, texts, async (pattern, lines) => {
  for (const dialect of ["-G", "-E", "-F"]) {
    const script = 'dialect=$1 pattern=$2; shift 2; printf "%s\\n" "$@" | grep -i "$dialect" -e "$pattern"';
    const { stdout } = await new Deno.Command("sh", { args: ["-c", script, "sh", dialect, pattern, ...lines] })
      .output();
    for (const line of new TextDecoder().decode(stdout).split("\n").filter(Boolean)) {
      assert.ok(mayMatch(pattern, line), `grep ${dialect} '${pattern}' matches "${line}"`);
    }
  }
});

property(
  "nor is what JavaScript matches",
  fc.array(pattern, { minLength: 50, maxLength: 50 }),
  texts,
  (patterns, lines) => {
    for (const pattern of patterns) {
      let regex;
      try {
        regex = new RegExp(pattern, "i");
      } catch {
        continue;
      }
      for (const line of lines) {
        assert.ok(
          !regex.test(line) || mayMatch(pattern, line),
          `/${pattern}/ matches "${line}"`,
        );
      }
    }
  },
);
