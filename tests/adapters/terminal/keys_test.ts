// Slow: each key waits for a screen to settle.
import assert from "node:assert/strict";
import { isCtrlC, withoutCtrlZ } from "../../../lib/core/terminal/keys.ts";
import { withStandIn } from "./stand_in.ts";

for (const screen of ["trust", "login", "odd"]) {
  Deno.test(`a slash command is not typed onto a first screen (${screen})`, async () => {
    await using cm = withStandIn(["--first", screen]);
    const { id } = await cm.json("start", "tui");
    await cm.fails(1, /\/clear was not typed: .* empty prompt/, "keys", id, "/clear");
    assert.deepEqual(cm.logged("dialogKey"), []);
  });
}

Deno.test("a slash command is not typed onto a draft, or into a turn", async () => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui");
  await cm.ok("keys", id, "abc");
  await cm.fails(1, /unsent text/, "keys", id, "/model");
  await cm.ok("keys", id, "CtrlU", "/model", "Enter");
  await cm.ok("wait", id);
  await cm.ok("say", id, "slow");
  await cm.fails(1, /middle of a turn/, "keys", id, "/model");
  assert.deepEqual(cm.logged("turn"), ["/model", "slow"]);
});

Deno.test("no Enter follows a slash command when a dialog has opened in between", async () => {
  await using cm = withStandIn(["--late", "trust"]);
  const { id } = await cm.json("start", "tui");
  await cm.fails(1, /Enter was not pressed/, "keys", id, "/clear");
  assert.deepEqual(cm.logged("dialogKey").join(""), "clear");
});

Deno.test("Ctrl-Z does not reach an agent, in any terminal's encoding", async () => {
  await using cm = withStandIn(["--first", "login"]);
  const { id } = await cm.json("start", "tui");
  await cm.ok("keys", id, "CtrlZ", "x");
  assert.deepEqual(cm.logged("dialogKey"), ["x"]);
  for (const key of ["\x1b[122;5u", "\x1b[122;133:2u", "\x1b[1103::122;5u", "\x1b[122:90;6u", "\x1b[27;5;122~"]) {
    assert.equal(withoutCtrlZ(`a${key}\x1b[122u`), "a\x1b[122u");
  }
  assert.deepEqual(["\x03", "\x1b[99;5u", "\x1b[27;5;99~", "\x1b[99u", "a\x03"].map(isCtrlC), [
    true,
    true,
    true,
    false,
    false,
  ]);
});
