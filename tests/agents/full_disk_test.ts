// Here, and not among the end-to-end tests, because only this suite has a mount namespace of its own.
import assert from "node:assert/strict";
import { FAKE } from "../adapters/acp/fixture.ts";
import { asks, nextOf, script } from "../run/fixture.ts";
import { eventually, gone, isAlive, killHard } from "../support/processes.ts";
import { jsonLines, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { launchBrowser, openPage } from "../web/browser.ts";
import { newLink, withAgent } from "../web/device.ts";

async function mount(cm: Sandbox, dir: string, ...args: string[]) {
  assert.equal((await cm.exec(["mount", ...args, dir])).code, 0);
  cm.defer(() => cm.exec(["umount", "--lazy", dir]));
}

async function smallDisk(cm: Sandbox) {
  Deno.mkdirSync(cm.env.CODEMONKEY_HOME = `${cm.root}/disk`);
  await mount(cm, cm.home, "-t", "tmpfs", "-o", "size=1m,mode=700", "tmpfs");
  return cm.home;
}

const fill = (cm: Sandbox) => cm.exec(["sh", "-c", `cat /dev/zero >> ${cm.home}/fill`]);
const makeRoom = (cm: Sandbox) => Deno.removeSync(`${cm.home}/fill`);

const WAITS = /has ended, but the disk is full/;
const ANSWER = "y".repeat(10_000);

const ASKS_THEN_ANSWERS = ["--agent", FAKE, script(asks("touch x"), { say: ANSWER }), "--hold"];

/** A refusal needs no disk space, so the agent goes on to its answer. */
async function fillMidTurn(cm: Sandbox) {
  await eventually(async () => (await cm.json("perms")).length, "a request was pending");
  const [request] = await cm.json("perms");
  await fill(cm);
  await cm.ok("deny", request.id);
}

Deno.test("on a full disk a session keeps running and reports the loss, and closes once there is space", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const disk = await smallDisk(cm);
  const { id, pid, hostPid } = await cm.shell("echo ready; read go; seq 300000; echo done; cat");
  cm.write(`${disk}/spare`, "x".repeat(100_000));
  await cm.ok("keys", id, "Enter");
  await cm.ok("wait", id, "--text", "^done");

  await fill(cm);
  await cm.ok("say", id, "x".repeat(10_000));
  await cm.fails(1, /Cannot write .*events\.jsonl.*Free some disk space/, "say", id, "more");
  await cm.fails(1, WAITS, "kill", id);
  assert.ok(!isAlive(pid));
  await killHard(cm.daemonPid);
  for (const command of [["wait", id, "--for", "exit"], ["resume", id], ["say", id, "more"]]) {
    await cm.fails(1, WAITS, ...command);
  }
  assert.match(await cm.ok("status", id), WAITS);
  await cm.fails(1, new RegExp(`daemon has stopped.*disk is full.*${id}`), "stop-daemon");

  Deno.removeSync(`${disk}/spare`);
  await gone(hostPid);
  const events = await cm.events(id);
  assert.deepEqual(events.map(({ seq }) => seq), events.map((_, index) => index + 1));
  assert.ok(events.some(({ text }) => text === "x".repeat(10_000)));
  const errors = events.filter(({ type }) => type === "session.error");
  assert.ok(errors.some(({ message }) => /Output is missing from .*stream\.cast/.test(message)));
  assert.partialDeepStrictEqual(events.at(-1), { type: "session.exited", reason: "killed" });
  assert.equal((await cm.json("status", id)).state, "exited");
  assert.match(cm.read(cm.sessionFile(id, "stream.cast")), /ready/);
  assert.match(await cm.ok("screen", id), /xxx/);
});

Deno.test("a worktree whose repository is on the full disk too is saved once there is disk space", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const disk = await smallDisk(cm);
  await cm.initRepository();
  await cm.git("clone", "-q", ".", `${disk}/repo`);
  const words = ["--dir", `${disk}/repo`, "--sandbox", "worktree", "--", "echo work > new; echo ready; cat"];
  const { id, branch } = await cm.json("start", "shell", ...words);
  await cm.ok("wait", id, "--text", "ready");
  await fill(cm);
  await cm.fails(1, WAITS, "kill", id);
  makeRoom(cm);
  assert.partialDeepStrictEqual(await cm.json("kill", id), { state: "exited", saved: { status: "removed" } });
  assert.equal(await cm.git("-C", `${disk}/repo`, "show", `${branch}:new`), "work");
});

Deno.test("exec on a disk that fills says so and exits, and its answer is recorded later", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await smallDisk(cm);
  await using running = cm.follow("exec", ...ASKS_THEN_ANSWERS, "--json");
  await fillMidTurn(cm);
  const result = JSON.parse((await running.rest()).at(-1));
  assert.match(result.error.message, WAITS);
  assert.equal((await running.child.status).code, 1);
  makeRoom(cm);
  await cm.ok("wait", result.sessionId, "--for", "exit");
  assert.ok((await cm.events(result.sessionId, "message.assistant.done")).at(-1).text.endsWith(ANSWER));
  assert.partialDeepStrictEqual(await cm.json("audit"), [{ decision: "deny" }]);
});

Deno.test("an unattended run does not wait for a person when its approval cannot be recorded", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await smallDisk(cm);
  await cm.exec(["mkfifo", "gate"]);
  const gate = [{ call: "terminal/create", params: { command: "cat gate" } }, { call: "terminal/wait_for_exit" }];
  const prompt = script(...gate, { say: ANSWER }, asks("touch x", "c2"));
  await using running = cm.follow("exec", "--agent", FAKE, prompt, "--approve-all", "--json");
  const { sessionId } = await nextOf(running, "permission.resolved");
  await fill(cm);
  await cm.exec(["sh", "-c", ": > gate"]);
  assert.match(JSON.parse((await running.rest()).at(-1)).error.message, WAITS);
  makeRoom(cm);
  await cm.ok("wait", sessionId, "--for", "exit");
  const answers = await cm.events(sessionId, "permission.resolved");
  assert.deepEqual(answers.map(({ decision }) => decision), ["allow", "deny"]);
});

Deno.test("a queued run waits for disk space, but cancelling one does not", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await smallDisk(cm);
  const add = async () => {
    const run = (await cm.ok("queue", "add", ...ASKS_THEN_ANSWERS)).trim();
    await fillMidTurn(cm);
    await eventually(async () => WAITS.test((await cm.json("list"))[0]?.error), "its session waited for room");
    return run;
  };
  const patient = await add();
  makeRoom(cm);
  assert.ok((await cm.ok("queue", "wait", patient)).endsWith(`${ANSWER}\n`));

  const cancelled = await add();
  await cm.fails(1, /being stopped, but the disk is full/, "queue", "cancel", cancelled);
  await cm.fails(1, /daemon has stopped/, "stop-daemon");
  makeRoom(cm);
  assert.equal(JSON.parse((await cm.run("queue", "wait", cancelled, "--json")).stdout).status, "cancelled");
});

Deno.test("on a full disk nothing is approved without its audit line, and a new daemon still starts", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await smallDisk(cm);
  const { id } = await cm.json("start", "--agent", FAKE, "--prompt", script(asks("touch x")));
  const [request] = await cm.requests(id);
  await killHard(cm.daemonPid);
  Deno.removeSync(`${cm.home}/daemon.pid`);
  await fill(cm);
  await cm.fails(1, /Cannot write .*audit\.jsonl.*Free some disk space/, "allow", request.id);
  assert.deepEqual(await cm.json("perms"), [request]);
  await cm.fails(1, /Free some disk space/, "start", "shell", "--", "cat");

  makeRoom(cm);
  await cm.ok("allow", request.id);
  await cm.ok("wait", id, "--text", "allow_once");
  assert.partialDeepStrictEqual(await cm.json("audit"), [{ requestId: request.id, decision: "allow" }]);
  assert.deepEqual([...Deno.readDirSync(`${cm.home}/sessions`)].map(({ name }) => name), [id]);
});

Deno.test("a daemon that started on a full disk is still known to the hosts, and runs the queue", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await smallDisk(cm);
  await cm.initRepository();
  const { id } = await cm.json("start", "shell", "--sandbox", "worktree", "--", "echo work > new; echo ready; cat");
  await cm.ok("wait", id, "--text", "ready");
  await killHard(cm.daemonPid);
  Deno.removeSync(`${cm.home}/daemon.pid`);
  await fill(cm);
  await cm.ok("list");
  assert.ok(!cm.exists(`${cm.home}/daemon.pid`));

  makeRoom(cm);
  await cm.ok("merge", id);
  assert.equal(cm.read("new"), "work\n");
  const run = (await cm.ok("queue", "add", "--agent", FAKE, "--approve-all", "hello")).trim();
  assert.equal(await cm.ok("queue", "wait", run), "hello\n");
});

Deno.test("a subscriber misses none of the events that had to wait for disk space", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await smallDisk(cm);
  const { id } = await cm.json("start", "--agent", FAKE);
  await using follower = cm.follow("logs", id, "--follow", "--json");
  const first = await nextOf(follower, "session.ready");
  await fill(cm);
  await cm.ok("say", id, "x".repeat(10_000));
  makeRoom(cm);
  await cm.ok("kill", id);
  assert.deepEqual(jsonLines((await follower.rest()).join("\n")), await cm.logs(id, "--since", first.seq));
});

Deno.test("work in a worktree is saved when the home's disk is full", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await smallDisk(cm);
  await cm.initRepository();
  const line = "echo work > new; echo ready; cat";
  const { id, branch } = await cm.json("start", "shell", "--sandbox", "worktree", "--", line);
  await cm.ok("wait", id, "--text", "ready");
  await fill(cm);
  await cm.ok("kill", id);
  assert.equal(await cm.git("show", `${branch}:new`), "work");
});

Deno.test("a read-only home is refused at once, with a suggested fix that works", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await cm.ok("list");
  await cm.ok("stop-daemon");
  await mount(cm, cm.userHome, "--bind", "-o", "ro", cm.userHome);
  const refusal = /Cannot use .*Read-only file system.*Set CODEMONKEY_HOME/;
  await cm.fails(2, refusal, "list");
  await cm.fails(2, refusal, "exec", "--agent", FAKE, "hello", "--detach");
  await cm.fails(2, refusal, "daemon");
  await cm.fails(2, refusal, "list", { env: { CODEMONKEY_HOME: `${cm.userHome}/new` } });
  cm.env.CODEMONKEY_HOME = `${cm.root}/elsewhere`;
  assert.equal(await cm.ok("exec", "--agent", FAKE, "hello"), "hello\n");
});

Deno.test("an answer that the web app could not give on a full disk can be given once there is space", async () => {
  using _ = realServices();
  await using cm = await withAgent();
  await smallDisk(cm);
  cm.reconfigure({});
  const id = await cm.start("--prompt", "@@ask");
  const page = await openPage(await launchBrowser(cm), (await newLink(cm)).href);
  await page.visit(`/sessions/${id}`);
  const blue = page.locator(".option[aria-disabled=false]", { hasText: "Blue" });
  await blue.waitFor();

  await fill(cm);
  // This job's event is too long for what is left of the log's last block.
  await cm.run("background", id, "--", `: ${"x".repeat(5000)}`);
  await blue.click();
  await page.shows("Free some disk space");
  makeRoom(cm);
  await cm.event(id, "monitor.started");
  await blue.click();
  await page.shows("DONE: Which colour? Blue");
});
