import assert from "node:assert/strict";
import { dial } from "../../lib/rpc/wire.ts";
import { withFake } from "../adapters/acp/fixture.ts";
import { commandLineOf, descendantsOf, eventually, gone, killHard } from "../support/processes.ts";
import { BINARY } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { installProgram } from "../support/stand_in.ts";
import { asks, LIMITED, script } from "./fixture.ts";

const HELD = [script(asks("touch x")), "--hold"];

/** What the daemon starts gets the login shell's PATH. */
function withQueue(config = {}) {
  const cm = withFake({ queue: { concurrency: 1 }, ...config });
  cm.write(`${cm.userHome}/.profile`, `echo Welcome\nexport PATH=${cm.env.PATH} FROM_LOGIN=yes\n`);
  Deno.symlinkSync(".profile", `${cm.userHome}/.zprofile`);
  return cm;
}

const add = async (cm, ...args) => (await cm.ok("queue", "add", "fake", ...args)).trim();
const runs = async (cm) => JSON.parse(await cm.ok("queue", "list", "--json"));
const statuses = async (cm) => (await runs(cm)).map(({ status }) => status);

async function nextRequest(cm) {
  await eventually(async () => (await cm.json("perms")).length, "a request was pending");
  return (await cm.json("perms"))[0];
}

Deno.test("runs go one at a time, pass their answers on, and run once whatever happens to the daemon", async () => {
  await using cm = withQueue();
  const first = await add(cm, ...HELD);
  const second = await add(cm, "Go on", "--after", first.slice(0, 9));
  const third = await add(cm, script({ heard: true }), { env: { SECRET: "hunter2" } });
  const request = await nextRequest(cm);
  await killHard(cm.daemonPid);
  assert.deepEqual(await statuses(cm), ["running", "waiting", "waiting"]);
  assert.equal((await cm.exec(["grep", "-rl", "hunter2", cm.home])).stdout, "");
  await cm.ok("allow", request.id);
  assert.match(await cm.ok("queue", "wait", second), /^Go on\n[^]*allow_once/);
  const { env } = JSON.parse(await cm.ok("queue", "wait", third));
  assert.deepEqual([env.SECRET, env.FROM_LOGIN], ["hunter2", undefined]);
  await cm.ok("restart-daemon");
  assert.deepEqual(await statuses(cm), ["completed", "completed", "completed"]);
  assert.equal((await cm.json("history")).length, 3);

  const fresh = await add(cm, script({ heard: true }), "--approve-all", { env: { MINE: "yes" } });
  assert.equal(JSON.parse(await cm.ok("queue", "wait", fresh)).env.MINE, "yes");
});

Deno.test("a run that fails, is cancelled or dies is not run again, and what follows it is skipped", async () => {
  await using cm = withQueue();
  const limited = await add(cm, script(LIMITED));
  const follower = await add(cm, "Go on", "--after", limited);
  await cm.fails(6, /Rate limit/, "queue", "wait", limited);
  await cm.fails(1, /skipped/, "queue", "wait", follower);

  const [running, waiting, doomed] = [await add(cm, ...HELD), await add(cm, "never"), await add(cm, ...HELD)];
  await nextRequest(cm);
  for (const id of [waiting, running]) assert.match(await cm.ok("queue", "cancel", id), /cancelled/);
  const { hostPid } = await cm.json("status", (await nextRequest(cm)).sessionId);
  await killHard(cm.daemonPid, (await runs(cm)).at(-1).pid);
  await gone(hostPid);
  await cm.fails(1, /not run again/, "queue", "wait", doomed);
  assert.deepEqual(await statuses(cm), ["limit", "skipped", "cancelled", "cancelled", "failed"]);

  await cm.fails(3, /no run "run_x"/, "queue", "add", "fake", "hi", "--after", "run_x");
  await cm.fails(2, /Unknown agent/, "queue", "add", "clod", "hi");
  const { id } = await cm.shell(`${BINARY} queue add fake hi --approve-all; echo "code $?"`);
  await cm.ok("wait", id, "--text", "code 1");
});

Deno.test("stop-daemon cancels what runs, and keeps what waits for the next daemon", async () => {
  await using cm = withQueue();
  await add(cm, ...HELD);
  const waiting = await add(cm, "later");
  await nextRequest(cm);
  await cm.ok("stop-daemon");
  assert.ok(!cm.exists(`${cm.home}/daemon.pid`));
  assert.equal(await cm.ok("queue", "wait", waiting), "later\n");
  assert.deepEqual(await statuses(cm), ["cancelled", "completed"]);
});

function envHolderOf(cm) {
  return descendantsOf(cm.daemonPid).find((pid) => commandLineOf(pid).includes("__keep")) ?? 0;
}

Deno.test("one environment holder serves only the daemon, and keeps environments only while runs wait", async () => {
  using _ = realServices();
  await using cm = withQueue();
  await add(cm, ...HELD);
  const request = await nextRequest(cm);
  assert.equal(await envHolderOf(cm), 0);
  const ids = [];
  for (const KEY of ["one", "two"]) ids.push(await add(cm, script({ heard: true }), { env: { KEY } }));
  {
    using stranger = await dial(`${cm.home}/run/keeper.sock`);
    await assert.rejects(stranger.call("get", { run: ids[0] }), /is refused/);
  }
  await killHard(await envHolderOf(cm));
  ids.push(await add(cm, script({ heard: true }), { env: { KEY: "three" } }));
  const envHolder = await envHolderOf(cm);
  await cm.ok("restart-daemon");
  await killHard(cm.daemonPid);
  await cm.ok("allow", request.id);
  const keys = [];
  for (const id of ids) keys.push(JSON.parse(await cm.ok("queue", "wait", id)).env.KEY);
  assert.deepEqual(keys, ["one", "two", "three"]);
  await gone(envHolder);
});

Deno.test("a run whose environment is gone pauses, until that comes back or it is given another", async () => {
  await using cm = withQueue();
  await add(cm, ...HELD);
  const ids = [];
  for (const KEY of ["one", "two", "three"]) ids.push(await add(cm, script({ heard: true }), { env: { KEY } }));
  const follower = await add(cm, "Go on", "--after", ids[1]);
  const envHolder = await envHolderOf(cm);
  await cm.ok("stop-daemon");
  await gone(envHolder);
  assert.deepEqual(await statuses(cm), ["cancelled", "paused", "paused", "paused", "waiting"]);
  assert.match((await cm.run("queue", "list")).stderr, /queue resume/);
  for (const id of [ids[1], follower]) await cm.fails(1, new RegExp(`${ids[1]} is paused`), "queue", "wait", id);

  const anotherTerminal = { env: { KEY: "one", TERM: "vt100", SSH_TTY: "/dev/pts/9" } };
  assert.equal(JSON.parse(await cm.ok("queue", "wait", ids[0], anotherTerminal)).env.KEY, "one");
  await cm.ok("queue", "cancel", ids[2]);
  assert.match(await cm.ok("queue", "resume", { env: { KEY: "new" } }), new RegExp(`^${ids[1]}: \\w+\n$`));
  assert.match(await cm.ok("queue", "wait", follower), /"KEY":"new"/);
  assert.deepEqual(await statuses(cm), ["cancelled", "completed", "completed", "cancelled", "completed"]);
});

Deno.test("stop-daemon counts the runs that it ends, and one that is awaited does not bring the daemon back", async () => {
  await using cm = withQueue();
  const running = await add(cm, ...HELD);
  await nextRequest(cm);
  const id = await add(cm, "hi");
  using waiter = await dial(`${cm.home}/daemon.sock`);
  const refused = assert.rejects(waiter.call("queueWait", { run: id }), /stopped before/);
  assert.equal((await cm.json("stop-daemon")).ended, 1);
  await refused;
  assert.match((await cm.run("queue", "wait", running)).stderr, /cancelled while it ran/);
});

Deno.test("queue wait prints the notices from its run's start", async () => {
  await using cm = withQueue();
  const { stderr } = await cm.run("queue", "wait", await add(cm, "hi", "--sandbox", "worktree"));
  assert.match(stderr, /No worktree/);
});

Deno.test("a schedule repeats across a restart, never overlapping itself, until it is removed", async () => {
  await using cm = withQueue({ queue: { concurrency: 5 } });
  await cm.fails(2, /not a schedule.*Sunday\)\.\n/, "schedule", "add", "61 * * * *", "fake", "hi");
  await cm.fails(2, /时间表[^A-Za-z]*$/, "schedule", "add", "* *", "fake", "hi", { env: { LANG: "zh_CN.UTF-8" } });
  await cm.fails(2, /never matches a date/, "schedule", "add", "0 0 30 2 *", "fake", "hi");
  // Only a real process has a time zone of its own.
  const inShanghai = ["env", "TZ=Asia/Shanghai", BINARY, "schedule", "add", "0 9 1 7 *", "fake", "hi", "--json"];
  const yearly = JSON.parse((await cm.exec(inShanghai)).stdout);
  assert.match(yearly.nextAt, /-07-01T01:00:00/);

  const id = (await cm.ok("schedule", "add", "* * * * * *", "fake", ...HELD)).trim();
  const request = await nextRequest(cm);
  await killHard(cm.daemonPid);
  assert.match(await cm.ok("schedule", "list"), new RegExp(`${id} +\\* \\* \\* \\* \\* \\*`));
  await eventually(() => cm.read(`${cm.home}/daemon.log`).includes("has not ended"), "a time was skipped");
  assert.deepEqual(await statuses(cm), ["running"]);
  await cm.ok("allow", request.id);
  assert.notEqual((await nextRequest(cm)).sessionId, request.sessionId);
  await cm.ok("schedule", "remove", id);
  await cm.ok("restart-daemon");
  assert.deepEqual(JSON.parse(await cm.ok("schedule", "list", "--json")).map(({ id }) => id), [yearly.id]);
  await cm.fails(3, /no schedule/, "schedule", "remove", id);
});

Deno.test("a deferred run is refused when its own environment will not find its programs", async () => {
  await using cm = withFake();
  for (const words of [["codex", "hi"], ["fake", "hi", "--fallback", "codex"], ["hi", "--agent", "codex-acp --x"]]) {
    await cm.fails(7, /Cannot find the program "codex/, "queue", "add", ...words);
  }
  const yearly = ["schedule", "add", "@yearly"];
  await cm.fails(7, /login shell.*"fake-acp" is not found/, ...yearly, "fake", "hi");
  await cm.fails(7, /login shell.*"fake-acp" is not found/, ...yearly, "hi", "--agent", "fake-acp");
  const scripted = cm.write("scripted", "#!/usr/bin/env own-node\n", 0o755);
  installProgram(cm, "own-node", "");
  await cm.fails(7, /login shell.*"own-node" is not found/, ...yearly, "fake", "hi", "--agent-bin", scripted);
  assert.deepEqual([await runs(cm), JSON.parse(await cm.ok("schedule", "list", "--json"))], [[], []]);

  for (const name of [".profile", ".zprofile"]) cm.write(`${cm.userHome}/${name}`, `export PATH=${cm.env.PATH}\n`);
  await cm.ok(...yearly, "fake", "hi", "--fallback", "auto");
});
