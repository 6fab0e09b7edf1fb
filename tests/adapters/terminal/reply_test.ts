import assert from "node:assert/strict";
import { CUT } from "../../../adapters/terminal/scrollback.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { withStandIn } from "./stand_in.ts";

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `${from + at}\n`).join("");

for (const [how, profile] of [["with", {}], ["without", { echo: undefined }]]) {
  Deno.test(`a reply whose start is gone says so, ${how} a pattern for messages`, async () => {
    await using cm = withStandIn([], profile);
    const { id } = await cm.json("start", "tui");
    const reply = await cm.ok("say", id, "rows 200", "--wait");
    assert.ok(reply.startsWith(`${CUT}\nrow 1`) && reply.endsWith("row 200\n"), reply);
    assert.equal(await cm.ok("say", id, "say short", "--wait"), "short\n");
  });
}

Deno.test("a reply is whole when only the start of a long message is gone", async () => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui");
  assert.equal(await cm.ok("say", id, `count ${numbers(1000, 1300).trim()}`, "--wait"), "pong\n");
});

Deno.test("a shell's reply comes from the scrollback, and says when that did not hold it all", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.json("start", "shell", "--", "sh");
  assert.equal(await cm.ok("say", id, "seq 500", "--wait"), numbers(1, 500));
  const reply = await cm.ok("say", id, "seq 5000", "--wait");
  assert.ok(reply.startsWith(CUT) && reply.endsWith(numbers(4001, 5000)), reply.slice(0, 200));
  assert.equal(await cm.ok("say", id, "seq 500", "--wait"), numbers(1, 500));
});
