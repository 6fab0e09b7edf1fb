// Slow: it waits for the timeouts that detect a stopped process.
import assert from "node:assert/strict";
import { parseActivity } from "../../lib/os/process/processes.ts";
import { withFake } from "../adapters/acp/fixture.ts";
import { HANG, nextOf, script } from "../run/fixture.ts";
import { commandLineOf, descendantsOf, eventually, gone, isAlive, parentOf } from "../support/processes.ts";
import { ROOT, SYSTEM_PATH } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";
import { installProgram } from "../support/stand_in.ts";

const WORKTREE = ["--sandbox", "worktree"];
const BUSY = script({ say: "working" }, HANG);

async function inRepository() {
  const cm = withFake({ killGraceMs: 200 });
  await cm.initRepository();
  return cm;
}

/** Leaves work in the session's tree. Returns a check that it was saved, and that no process is left. */
async function atWork(cm, id) {
  const { dir, hostPid, branch } = await cm.json("status", id);
  cm.write(`${dir}/work.txt`, "precious\n");
  const guardian = parentOf(hostPid);
  const pids = [guardian, ...descendantsOf(guardian)];
  const assertClearedUp = async () => {
    assert.equal(await cm.git("show", `${branch}:work.txt`), "precious");
    await gone(...pids);
  };
  return { hostPid, guardian, assertClearedUp };
}

/** Runs the daemon from source. It and its hosts busy-loop forever once they get SIGUSR2. */
async function startSpinnable(cm) {
  const program = `${cm.root}/program`;
  Deno.mkdirSync(program);
  await cm.exec(["cp", "-R", ...["lib", "adapters", "deno.json"].map((part) => `${ROOT}/${part}`), program]);
  Deno.symlinkSync(`${ROOT}/node_modules`, `${program}/node_modules`);
  const spin = `Deno.addSignalListener("SIGUSR2", () => {
    Deno.writeTextFileSync("${cm.root}/spinning", "");
    while (true);
  });\n`;
  cm.write(`${program}/main.ts`, spin + cm.read(`${ROOT}/main.ts`));
  const run = [Deno.execPath(), "run", "-A", "--no-lock", "--node-modules-dir=manual", `${program}/main.ts`];
  assert.equal((await cm.exec([...run, "list"])).code, 0);
  return async (pid) => {
    Deno.kill(pid, "SIGUSR2");
    await eventually(() => cm.exists(`${cm.root}/spinning`), "it was spinning");
    Deno.removeSync(`${cm.root}/spinning`);
  };
}

/** Installs a `git` that never finishes the next snapshot, and creates `checkpoint` when it gets there. */
function holdUpNextCheckpoint(cm) {
  const holdUp = `[ -n "$GIT_INDEX_FILE" ] && mkdir ${cm.root}/checkpoint 2>/dev/null && exec sleep 600`;
  installProgram(cm, "git", `PATH=${SYSTEM_PATH}\n${holdUp}\nexec git "$@"`);
}

for (const [how, flags, code] of [["its time limit", ["--timeout", "8"], 4], ["SIGTERM", [], 130]]) {
  Deno.test(`exec ends at ${how} while its host and the daemon are stopped`, async () => {
    using _ = realProcesses();
    await using cm = await inRepository();
    await using run = cm.follow("exec", "fake", BUSY, "--json", ...WORKTREE, ...flags);
    const { sessionId } = await nextOf(run, "session.ready");
    const { hostPid, guardian, assertClearedUp } = await atWork(cm, sessionId);
    for (const pid of [hostPid, guardian, cm.daemonPid]) Deno.kill(pid, "SIGSTOP");
    if (how === "SIGTERM") run.child.kill("SIGTERM");
    assert.equal((await run.child.status).code, code);
    await assertClearedUp();
  });
}

Deno.test("say, kill and stop-daemon go on with a host that was stopped", async () => {
  using _ = realProcesses();
  await using cm = await inRepository();
  for (const command of ["kill", "stop-daemon"]) {
    const { id } = await cm.json("start", "fake", ...WORKTREE);
    const { hostPid, assertClearedUp } = await atWork(cm, id);
    if (command === "kill") {
      Deno.kill(hostPid, "SIGSTOP");
      assert.equal(await cm.ok("say", id, "awake", "--wait"), "awake\n");
    }
    for (const pid of [hostPid, cm.daemonPid]) Deno.kill(pid, "SIGSTOP");
    await cm.ok(command, ...command === "kill" ? [id] : []);
    await assertClearedUp();
  }
});

Deno.test("queue cancel ends a run whose process, host and environment holder are all stopped", async () => {
  using _ = realProcesses();
  await using cm = await inRepository();
  const add = async (...words) => (await cm.ok("queue", "add", "fake", ...words)).trim();
  const first = await add(BUSY, ...WORKTREE);
  const second = await add("hi", "--after", first);
  await eventually(async () => (await cm.json("list"))[0]?.state === "busy", "the run had begun");
  const { assertClearedUp } = await atWork(cm, (await cm.json("list"))[0].id);
  const services = descendantsOf(cm.daemonPid).filter((pid) => /__(run|keep|host)\b/.test(commandLineOf(pid)));
  for (const pid of services) Deno.kill(pid, "SIGSTOP");
  assert.match(await cm.ok("queue", "cancel", first), /cancelled/);
  assert.match((await cm.run("queue", "wait", second)).stderr, /skipped/);
  await assertClearedUp();
  await gone(...services);
});

Deno.test("a host or a daemon in a busy loop is killed, but not while work is being saved", async () => {
  using _ = realProcesses();
  await using cm = await inRepository();
  const spin = await startSpinnable(cm);
  const [saving, hung] = [await cm.json("start", "fake"), await cm.json("start", "fake", ...WORKTREE)];
  const { assertClearedUp } = await atWork(cm, hung.id);
  const folder = Deno.openSync(cm.sessionFile(saving.id, ""));
  folder.lockSync(true);
  await spin(saving.hostPid);
  const spared = cm.json("kill", saving.id);

  // A turn's checkpoint locks the session's folder too, but is not a save.
  holdUpNextCheckpoint(cm);
  const saying = cm.run("say", hung.id, "hi");
  await eventually(() => cm.exists(`${cm.root}/checkpoint`), "the checkpoint had begun");
  await spin(hung.hostPid);
  assert.partialDeepStrictEqual(await cm.json("kill", hung.id), { state: "exited" });
  assert.match(await cm.ok("logs", hung.id), /stopped answering/);
  await Promise.all([assertClearedUp(), saying]);

  assert.ok(isAlive(saving.hostPid));
  folder.close();
  assert.equal((await spared).state, "exited");

  await using run = cm.follow("exec", "fake", BUSY, "--json", "--timeout", "10");
  await spin((await nextOf(run, "session.created")).hostPid);
  assert.equal((await run.child.status).code, 4);

  // A save that a live host makes is no reason to spare the daemon.
  const [live, daemon] = [await cm.json("start", "fake"), cm.daemonPid];
  using liveFolder = Deno.openSync(cm.sessionFile(live.id, ""));
  liveFolder.lockSync(true);
  await spin(daemon);
  assert.deepEqual((await cm.json("list")).map(({ id }) => id), [live.id]);
  assert.ok(!isAlive(daemon));
});

Deno.test("macOS's ps output shows a stopped process and its CPU time", () => {
  assert.deepEqual(parseActivity("  501   501 Ts   12:03.25\n"), {
    parent: 501,
    group: 501,
    stopped: true,
    running: false,
    cpuMs: 723_250,
  });
  assert.equal(parseActivity("  501   501 Z     0:00.00\n"), undefined);
});
