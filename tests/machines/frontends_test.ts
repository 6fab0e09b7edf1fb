// The frontends that live in the daemon, and notifications, reach another machine's sessions too.
import assert from "node:assert/strict";
import { withModel } from "../agent/fixture.ts";
import { hasButtons, STAND_INS, TURN_DONE, withBot } from "../support/bot_sandbox.ts";
import { eventually } from "../support/processes.ts";
import { stallOverview } from "../support/stalled_overview.ts";
import { prefixFor, withMachine } from "./fixture.ts";

Deno.test("a chat steers and approves a session on another machine", async () => {
  await using far = await withModel();
  await using chat = await STAND_INS.telegram.start();
  await using cm = await withBot("telegram", chat);
  await chat.online();
  await cm.ok("machine", "add", "big", "--command", prefixFor(far));
  const { id } = await cm.json("start", "builtin", "--on", "big", "--dir", far.project);
  await chat.say(`/use ${id}`);
  await chat.next(/builtin@big/);
  await chat.say("@@run touch made");
  await chat.next(hasButtons);
  await chat.say(`/allow ${(await cm.json("perms", id))[0].id}`);
  await chat.next(TURN_DONE);
  assert.ok(far.exists("made"));
});

Deno.test("the end of a run that was queued on another machine is notified here", async () => {
  await using cm = await withMachine();
  const notified = cm.write(`${cm.root}/notified`, "");
  cm.configure({ notify: { command: `echo $CODEMONKEY_NOTIFY >>${notified}` } });
  await cm.ok("queue", "add", "builtin", "--on", "big", "@@say done");
  await eventually(() => cm.read(notified), "the end was notified");
  assert.equal(cm.read(notified), "finished\n");

  {
    using _ = await stallOverview(cm.server);
    await cm.ok("queue", "wait", (await cm.json("queue", "add", "builtin", "--on", "big", "@@say brief")).id);
  }
  await eventually(() => cm.read(notified) === "finished\nfinished\n", "a run that was never listed was notified");
});
