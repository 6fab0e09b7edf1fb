import assert from "node:assert/strict";
import { decodeKittyKeys } from "../../adapters/terminal/manual_answers.ts";
import { colourReplyFilter, validColours } from "../../lib/core/terminal/colours.ts";
import { detachKeyFinder } from "../../lib/core/terminal/detach_key.ts";
import { Screen } from "../../lib/os/terminal/screen.ts";

function answersTo(output: string): string[] {
  const answers: string[] = [];
  const screen = new Screen(40, 10, (answer) => answers.push(answer));
  for (const character of output) screen.write(character);
  return answers;
}

function frameOf(output: string): { row: string; copies: string[] } {
  const screen = new Screen(40, 10, () => {});
  const copies: string[] = [];
  screen.onCopy = (base64) => copies.push(base64);
  screen.write(output);
  using painter = screen.createPainter({ cols: 40, rows: 10, scroll: 0 });
  return { row: painter.frame()!.lines[0][1], copies };
}

Deno.test("the queries that agents send are answered, and an echo of an answer is not", () => {
  for (
    const [query, answer] of [
      ["[?u", "[?0u"],
      ["[>1u\x1b[>5u\x1b[?u", "[?5u"],
      ["[>1u\x1b[>5u\x1b[<u\x1b[?u", "[?1u"],
      ["[?1049h\x1b[>5u\x1b[?1049l\x1b[?u", "[?0u"],
      ["[>4;2m\x1b[?4m", "[>4;2m"],
      ["[>0q", "P>|CodeMonkey\x1b\\"],
      ["[?2026$p", "[?2026;2$y"],
      ["[?2031h\x1b[?2031$p", "[?2031;1$y"],
      ["[?996n", "[?997;1n"],
      ["[18t", "[8;10;40t"],
      ["]10;?\x1b\\", "]10;rgb:e5e5/e5e5/e5e5\x1b\\"],
      ["]4;208;?\x07", "]4;208;rgb:ffff/8787/0000\x07"],
      ["P+q436f\x1b\\", "P1+r436f=323536\x1b\\"],
      ["P+q6162\x1b\\", "P0+r\x1b\\"],
    ]
  ) {
    assert.deepEqual(answersTo(`\x1b${query}`), [`\x1b${answer}`]);
    assert.deepEqual(answersTo(`\x1b${answer}`), []);
  }
  assert.deepEqual(answersTo("\x1b]52;c;?\x07\x1b]4;256;?\x07\x1b[21t"), []);
});

Deno.test("a link is drawn anew, and one that is not a plain address is only text", () => {
  const linked = (address: string) => frameOf(`\x1b]8;id=x;${address}\x07a b\x1b]8;;\x07 c`).row;
  assert.equal(linked("file:///模 x"), "\x1b]8;id=1;file:///%E6%A8%A1%20x\x1b\\a b\x1b]8;;\x1b\\ c\x1b[K");
  for (const address of ["javascript:x", "ssh://host", "https://a/\u202eb", `https://a/${"b".repeat(3000)}`]) {
    assert.equal(linked(address), "a b c\x1b[K");
  }
  for (const breakout of ["\x1b]0;title", "\x9d0;title", "\x9c\x1b]0;title"]) {
    assert.doesNotMatch(linked(`https://a/${breakout}`), /title/);
  }
});

Deno.test("only base64 of a limited length counts as a copy", () => {
  const writes = ["c;?", "c;", "c;a b", `c;${"a".repeat(2 ** 20)}`, ";aGk="];
  assert.deepEqual(frameOf(writes.map((write) => `\x1b]52;${write}\x07`).join("")).copies, ["aGk="]);
});

Deno.test("colour replies are taken out of the input even when cut, and only colours are kept", () => {
  const found = [];
  const filter = colourReplyFilter((colours) => found.push(colours));
  assert.deepEqual(["a\x1b]11;rgb:ff/", "00/00\x1b", "\\b", "\x1b"].map(filter), ["a", "", "b", "\x1b"]);
  assert.deepEqual(found, [{ 11: "rgb:ff/00/00" }]);
  assert.deepEqual(validColours({ 10: "rgb:0/0/0\ry", 11: ["rgb:0/0/0"], other: "rgb:0/0/0" }), {});
});

Deno.test("the detach key works on any layout, not on release, and after a paste whose end was cut", () => {
  const find = detachKeyFinder(["C-g"]);
  assert.deepEqual(["a\x07", "\x1b[1087::103;133u", "\x1b[103;5:3u", "\x1d"].map(find), [1, 0, -1, -1]);
  assert.deepEqual(["\x1b[200~\x07\x1b[2", "01~\x07"].map(find), [-1, 3]);
});

Deno.test("a dialog's keys are recognised in the kitty protocol too, and Shift+Enter is not Enter", () => {
  const keys = ["\x1b[27;129u", "\x1b[9;2u", "\x1b[99;5u", "\x1b[13;2u"];
  assert.deepEqual(keys.map(decodeKittyKeys), ["\x1b", "\x1b[Z", "\x03", "\x1b[13;2u"]);
});
