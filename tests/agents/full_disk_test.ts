// Here, and not among the end-to-end tests, because only this suite has a mount namespace of its own.
import assert from "node:assert/strict";
import { FAKE } from "../adapters/acp/fixture.ts";
import { asks, nextOf, script } from "../run/fixture.ts";
import { gone, killHard } from "../support/processes.ts";
import { jsonLines, Sandbox } from "../support/sandbox.ts";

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

Deno.test("on a full disk a session lives on and reports the loss, and ending it deletes nothing", async () => {
  await using cm = new Sandbox();
  const disk = await smallDisk(cm);
  const { id, pid } = await cm.shell("echo ready; read go; seq 300000; echo done; cat");
  cm.write(`${disk}/spare`, "x".repeat(100_000));
  await cm.ok("keys", id, "Enter");
  await cm.ok("wait", id, "--text", "^done");
  assert.match((await cm.events(id, "--type", "session.error"))[0].message, /Output is missing from .*stream\.cast/);

  await fill(cm);
  await cm.ok("say", id, "x".repeat(10_000));
  await cm.fails(1, /Cannot write .*events\.jsonl.*Free some disk space/, "say", id, "more");
  await cm.ok("kill", id);
  await gone(pid);
  assert.deepEqual((await cm.json("history")).map((session) => session.id), [id]);

  Deno.removeSync(`${disk}/spare`);
  assert.equal((await cm.json("status", id)).state, "orphaned");
  assert.match(cm.read(cm.sessionFile(id, "events.jsonl")), /"state":"orphaned"\}\n$/);
  assert.match(cm.read(cm.sessionFile(id, "stream.cast")), /ready/);
});

Deno.test("on a full disk nothing is approved without its audit line, and a new daemon still starts", async () => {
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

Deno.test("a subscriber misses none of the events that had to wait for room", async () => {
  await using cm = new Sandbox();
  await smallDisk(cm);
  const { id } = await cm.json("start", "--agent", FAKE);
  await using follower = cm.follow("logs", id, "--follow", "--json");
  const first = await nextOf(follower, "session.ready");
  await fill(cm);
  await cm.ok("say", id, "x".repeat(10_000));
  makeRoom(cm);
  await cm.ok("kill", id);
  assert.deepEqual(jsonLines((await follower.rest()).join("\n")), await cm.events(id, "--since", first.seq));
});

Deno.test("work in a worktree is saved when the home's disk is full", async () => {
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

Deno.test("a read-only home is refused at once with the way out, which works", async () => {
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
