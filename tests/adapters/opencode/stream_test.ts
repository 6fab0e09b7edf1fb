import assert from "node:assert/strict";
import { Sandbox } from "../../support/sandbox.ts";
import { startStandIn } from "../../support/stand_in.ts";

Deno.test("text that was written while opencode's event stream was broken is still in the reply, once", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  assert.match(await cm.ok("say", id, "say before\ndrop\nsay meanwhile", "--wait"), /^before\s+meanwhile\n$/);
  assert.equal((await cm.events(id, "message.assistant.done")).length, 2);
});
