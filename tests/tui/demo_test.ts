import assert from "node:assert/strict";
import { eventually } from "../support/processes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { ConsoleUser } from "./fixture.ts";

Deno.test("the demo shows the whole loop whatever the config says, and leaves nothing behind", async () => {
  await using cm = new Sandbox();
  const notify = { command: `touch '${cm.path("notified")}'` };
  cm.configure({ permission: { mode: "approve-all" }, sandbox: "worktree", notify });
  await using user = new ConsoleUser(cm, {}, ["demo"]);
  await user.shows(/1 ! demo-edit +2 ! demo-danger[^]*I am a scripted agent[^]*\+ +return `Hello/);
  const [{ dir, agent, permissionMode }] = await cm.json("list");
  assert.deepEqual([agent, permissionMode], ["scripted", "approve-reads"]);
  await user.answer("a", /● Fixed/);
  assert.match(cm.read(`${dir}/greet.js`), /Hello/);

  await user.hit("Tab", /DANGER/);
  await user.answer("n", /left everything as it was/);
  await user.say("again", /DANGER/);
  await user.hit("b", /× Interrupted/);
  assert.ok(cm.exists(`${dir}/build`));
  await user.say("again", /DANGER/);
  await user.answer("y", /● Done/);
  assert.ok(!cm.exists(`${dir}/build`));
  await user.say("hello?", /I only follow a script/);
  // A turn that ends just after the console has closed is notified, as any other would be.
  assert.ok(!cm.exists("notified"));

  await user.press("q");
  assert.equal((await user.exit()).exitCode, 0);
  assert.match(user.text, /^The demo is over/);
  assert.deepEqual([cm.exists(dir), await cm.json("list")], [false, []]);
  assert.doesNotMatch(cm.read(`${cm.home}/grants.json`), /greet/);
  assert.deepEqual((await cm.json("history")).filter(({ unread }) => unread), []);
});

Deno.test("a demo that is killed is cleared up too", async () => {
  await using cm = new Sandbox();
  await using user = new ConsoleUser(cm, {}, ["demo"]);
  await user.shows(/2 ! demo-danger/);
  const [{ dir }] = await cm.json("list");
  Deno.kill(user.pty.pid, "SIGKILL");
  await eventually(() => !cm.exists(dir), "the project was removed");
  assert.deepEqual(await cm.json("list"), []);
});
