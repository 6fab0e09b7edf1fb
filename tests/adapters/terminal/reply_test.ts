// Slow: each reply waits for a screen to settle.
import assert from "node:assert/strict";
import { TranscriptReader } from "../../../adapters/terminal/reply.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { installProgram } from "../../support/stand_in.ts";
import { PROFILE, withStandIn } from "./stand_in.ts";

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `${from + at}\n`).join("");

function replyTo(text, before, after, seen = {}) {
  const beyond = { scrolledOff: "", isCut: false, alternate: true, size: { cols: 80, rows: 40 } };
  const turn = { text, before, isOurs: true, worked: true, echoed: false, ...seen };
  const reply = new TranscriptReader(PROFILE).reply(turn, after, beyond);
  return reply?.isDoubtful ? null : reply?.text ?? null;
}

Deno.test("a reply is only what follows its own message", () => {
  const old = "» go\n● old";
  assert.equal(replyTo("next", "", old), null);
  assert.equal(replyTo("next", "", "A banner\nMessages will be queued"), null);
  assert.equal(replyTo("go on", "", old), null);
  assert.equal(replyTo("go", "", "» go on\n● old"), null);
  assert.equal(replyTo("next", old, `${old}\nA notice`), null);
  assert.equal(replyTo("go", old, `${old}\nA notice`), null);
  assert.equal(replyTo("go", old, `${old}\n${old}`), "old");
  assert.equal(replyTo("go", old, "» go\n● new"), "new");
  assert.equal(replyTo("", old, `${old}\n● news`, { isOurs: false }), "news");
});

Deno.test("no part of a message is taken for its reply, however it is shown", () => {
  assert.equal(replyTo("one\n\ntwo\n\n```", "", "» one\n\n  two\n\n  ```\n● two"), "two");
  assert.equal(replyTo("say\nwhole", "", "» [Pasted text #1 +2 lines]\n● whole"), "whole");
  const [start, end] = ["the start of a long message", "and the end of that same message"];
  assert.equal(replyTo(`${start}\nmiddle\n\n${end}`, "", `» ${start}\n  … +1 line …\n\n  ${end}\n● done`), "done");
});

Deno.test("a repeated reply is found on a screen full of identical exchanges", () => {
  const full = Array(18).fill("» go\n● same").join("\n");
  assert.equal(replyTo("go", full, full), "same");
  assert.equal(replyTo("go", full, full, { worked: false }), null);
});

for (const [how, profile] of [["with", {}], ["without", { echo: undefined }]]) {
  Deno.test(`a reply whose start is lost is not a success, ${how} a pattern for messages`, async () => {
    await using cm = withStandIn([], profile);
    const { id } = await cm.json("start", "tui");
    for (const _ of ["first", "the same again"]) {
      const { code, stdout, stderr } = await cm.run("say", id, "rows 200", "--wait");
      assert.match(stderr, /reply is truncated/);
      assert.ok(code === 1 && stdout.startsWith("row 1") && stdout.endsWith("row 200\n"), stdout);
    }
    assert.equal(await cm.ok("say", id, "say short", "--wait"), "short\n");
  });
}

Deno.test("a reply is whole when only the start of a long message is gone", async () => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui");
  assert.equal(await cm.ok("say", id, `count ${numbers(1000, 1300).trim()}`, "--wait"), "pong\n");
});

Deno.test("what the terminal wrapped or scrolled away comes back as it was printed", async () => {
  await using cm = new Sandbox();
  const long = `{"text":"${"two words 模块 ".repeat(12_000)}"}\n`;
  cm.write("long", long);
  const script = `while printf 'you> '; read -r line; do eval "$line"; done`;
  const profile = { ready: "^you> ?(?<draft>.*)" };
  cm.configure({ agents: { lines: { command: installProgram(cm, "lines", script), profile } } });
  for (const agent of [["lines"], ["shell", "--", "sh"]]) {
    const { id } = await cm.json("start", ...agent);
    assert.ok(await cm.ok("say", id, "cat long", "--wait") === long, agent[0]);
    for (const _ of ["first", "the same again"]) {
      assert.equal(await cm.ok("say", id, "seq 3000", "--wait"), numbers(1, 3000));
    }
  }
});

Deno.test("a shell's reply holds nothing from before its message", async () => {
  await using cm = new Sandbox();
  cm.write(`${cm.userHome}/.bashrc`, "echo loading; sleep 1; echo loaded");
  const { id } = await cm.json("start", "shell", { env: { SHELL: "/bin/bash" } });
  assert.equal(await cm.ok("say", id, "seq 100", "--wait"), numbers(1, 100));
  assert.equal(await cm.ok("say", id, "printf '\\033[H\\033[2J'; echo new", "--wait"), "new\n");
});
