import * as fc from "fast-check";
import assert from "node:assert/strict";
import { Screen } from "../../lib/os/terminal/screen.ts";
import { withoutScrolledAway } from "../../lib/os/terminal/scrolled_away.ts";

const ORDINARY = [
  "a",
  "word ",
  "値",
  "\t",
  "\r",
  "\n",
  "x".repeat(45),
  "\x1b[K",
  "\x1b[0m",
  "\x1b[1;31m",
  "\x1b[44m",
  "\x1b[m",
];
const SPECIAL = [
  "\x1b[2;4r",
  "\x1b[H",
  "\x1b[?1049h",
  "\x1b]0;title",
  "\x1b[3",
  "\x1b7",
  "\x1b[?7l",
  "\x1b(0",
  "\x1b[4h",
  "\b",
];
const pieces = (from, maxLength) => fc.array(fc.constantFrom(...from), { maxLength }).map((parts) => parts.join(""));
const lines = fc.tuple(pieces(ORDINARY, 5), fc.constantFrom(3, 300, 1015, 1100)).map(([line, count]) =>
  Array.from({ length: count }, (_, n) => `${n}${line}\r\n`).join("")
);
const flood = fc.array(fc.oneof({ arbitrary: lines, weight: 3 }, pieces(ORDINARY, 4), pieces(SPECIAL, 1)), {
  minLength: 2,
  maxLength: 5,
});

Deno.test("skipping the lines of a flood leaves the same screen, scrollback, cursor and colour", async () => {
  let shortened = 0;
  await fc.assert(
    fc.asyncProperty(pieces([...ORDINARY, ...SPECIAL], 4), flood, async (before, parts) => {
      const [whole, skipping] = [0, 1].map(() => new Screen(20, 6, () => {}));
      const text = parts.join("");
      whole.write(before + text);
      skipping.write(before);
      await skipping.feedFlood(text, () => true);
      if (withoutScrolledAway(text, 1012).length < text.length) shortened++;
      const stateOf = (screen) => (screen.write("end\x1b8end"), [screen.saveRows(20), screen.cursor]);
      assert.deepEqual(stateOf(skipping), stateOf(whole));
    }),
    { seed: 1, numRuns: 80 },
  );
  assert.ok(shortened > 20);
});

Deno.test("a watcher and a printout get every line of a flood", async () => {
  const text = Array.from({ length: 3000 }, (_, n) => `line ${n}\r\n`).join("");
  for (const read of [(screen) => screen.watch(), (screen) => screen.startPrintout("top")]) {
    const screen = new Screen(20, 6, () => {});
    using reader = read(screen);
    await screen.feedFlood(text, () => true);
    assert.equal((reader.read?.() ?? reader.text()).trim(), text.replaceAll("\r", "").trim());
  }
});
