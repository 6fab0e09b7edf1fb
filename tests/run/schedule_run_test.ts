import assert from "node:assert/strict";
import { FAKE } from "../adapters/acp/fixture.ts";
import { Sandbox } from "../support/sandbox.ts";
import { HANG, script } from "./fixture.ts";

Deno.test("schedule run fires a schedule now, and schedule list says how that ended", async () => {
  await using cm = new Sandbox();
  const add = (prompt) => cm.json("schedule", "add", "0 0 1 1 *", prompt, "--agent", FAKE);
  const [echo, stuck] = [await add("hello"), await add(script(HANG))];
  assert.equal((await cm.json("schedule", "list"))[0].lastOutcome, null);

  const run = (await cm.ok("schedule", "run", echo.id)).trim();
  assert.equal(await cm.ok("queue", "wait", run), "hello\n");
  assert.match(await cm.ok("schedule", "list"), new RegExp(`${run} +completed`));
  assert.equal((await cm.json("schedule", "list"))[0].nextAt, echo.nextAt);

  const { id } = await cm.json("schedule", "run", stuck.id);
  await cm.fails(1, /has not ended/, "schedule", "run", stuck.id);
  await cm.ok("queue", "cancel", id);
  assert.equal((await cm.json("schedule", "list"))[1].lastOutcome.status, "cancelled");
  await cm.fails(3, /no schedule "nope"/, "schedule", "run", "nope");
});
