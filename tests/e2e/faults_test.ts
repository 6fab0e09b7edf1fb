import assert from "node:assert/strict";
import { IS_LINUX } from "../support/platform.ts";
import { eventually, gone, isAlive, killHard, parentOf } from "../support/processes.ts";
import { jsonLines, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { startStandIn } from "../support/stand_in.ts";

/** Starts an agent that ignores catchable signals, with grandchildren that try to get away. Returns all their pids. */
async function startStubborn(cm) {
  const escape = "use POSIX; fork and exit; setsid; print qq($$\\n); close STDOUT; sleep 600";
  cm.write(
    "stubborn",
    `trap '' TERM HUP
    sh -c 'sleep 600 & echo $! >> pids; echo $$ >> pids; echo child; wait' &
    perl -e '${escape}' | cat >> pids
    ${IS_LINUX ? `env -i perl -e '${escape}' | cat >> pids` : ""}
    echo $$ >> pids; echo ready; wait`,
  );
  const session = await cm.json("start", "shell", "--", "sh", "stubborn");
  await cm.ok("wait", session.id, "--text", "(?s)child.*ready|ready.*child");
  const pids = cm.read("pids").trim().split("\n").map(Number);
  assert.ok(pids.length >= 4 && pids.every(isAlive));
  return { ...session, pids };
}

const QUICK = { config: { killGraceMs: 200 } };

Deno.test("kill leaves no process of an agent that ignores SIGTERM, also after the daemon was killed", async () => {
  using _ = realServices();
  await using cm = new Sandbox(QUICK);
  const { id, pids } = await startStubborn(cm);
  await killHard(cm.daemonPid);
  assert.equal((await cm.json("kill", id)).signal, "SIGKILL");
  assert.deepEqual(pids.filter(isAlive), []);
});

Deno.test("kill gives the agent time to clean up", async () => {
  await using cm = new Sandbox({ config: { killGraceMs: 60_000 } });
  const { id } = await cm.shell("trap 'sleep 0.3 && echo saved > state; exit 0' TERM; echo ready; sleep 600 & wait");
  await cm.ok("wait", id, "--text", "ready");
  assert.equal((await cm.json("kill", id)).exitCode, 0);
  assert.equal(cm.read("state"), "saved\n");
});

Deno.test("a killed host takes its agent with it, with no daemon to help, and leaves an orphaned session", async () => {
  using _ = realServices();
  await using cm = new Sandbox(QUICK);
  const { id, hostPid, pids } = await startStubborn(cm);
  await eventually(() => cm.read(cm.sessionFile(id, "screen.txt")).includes("ready"), "the screen was saved");
  await killHard(cm.daemonPid, hostPid);
  await gone(...pids);
  assert.deepEqual(await cm.json("list"), []);
  assert.partialDeepStrictEqual(await cm.json("history"), [{ id, state: "orphaned" }]);
  assert.match(await cm.ok("history"), /^⚠ +cm_/m);
  assert.match(await cm.ok("screen", id), /ready/);
  assert.equal((await cm.json("kill", id)).state, "orphaned");
});

Deno.test("when the guardian is killed with the host, the daemon ends the agent", async () => {
  using _ = realServices();
  await using cm = new Sandbox(QUICK);
  const { id, pid, hostPid } = await cm.shell("trap '' TERM HUP; echo ready; sleep 600");
  await cm.ok("wait", id, "--text", "ready");
  await killHard(parentOf(hostPid), hostPid);
  assert.equal((await cm.json("wait", id, "--for", "exit")).state, "orphaned");
  assert.ok(!isAlive(pid));
});

Deno.test("a killed host's requests and turns are closed, and cannot be approved later", async () => {
  await using cm = new Sandbox();
  const { id, pid, hostPid } = await startStandIn(cm);
  const reply = cm.run("say", id, "write a.txt", "--wait");
  const [request] = await cm.requests(id);
  await cm.ok("say", id, "say later");
  await killHard(hostPid);

  assert.partialDeepStrictEqual(await cm.json("allow", request.id), { alreadyHandled: true, decision: "cancelled" });
  assert.partialDeepStrictEqual(await cm.json("status", id), { state: "orphaned", pending: 0, queued: 0 });
  assert.equal((await reply).code, 1);
  assert.ok(!isAlive(pid) && !cm.exists("a.txt"));
  assert.equal((await cm.events(id, "message.user")).at(-1).text, "say later");
});

Deno.test("what an agent leaves running ends with it", async () => {
  using _ = realServices();
  await using cm = new Sandbox(QUICK);
  const { id } = await cm.shell("trap '' HUP; sleep 600 & echo $! > pid");
  assert.equal((await cm.json("wait", id, "--for", "exit")).exitCode, 0);
  assert.ok(!isAlive(Number(cm.read("pid"))));
});

for (const meta of ["points at another program", "is empty"]) {
  Deno.test(`a power cut orphans the session and gets no other process signalled, when meta.json ${meta}`, async () => {
    using _ = realServices();
    await using cm = new Sandbox();
    const { id, pid, hostPid } = await cm.shell("echo before the cut; exec cat");
    await cm.ok("wait", id, "--text", "before");
    await killHard(cm.daemonPid, parentOf(hostPid), hostPid, pid);

    const foreign = new Deno.Command("sleep", { args: ["600"], detached: true }).spawn();
    cm.defer(() => (foreign.kill(), foreign.status));
    const file = (name) => cm.sessionFile(id, name);
    const repoint = (text) => text.replace(/("(hostPid|pid)": ?)\d+/g, `$1${foreign.pid}`);
    const whole = repoint(cm.read(file("events.jsonl")));
    cm.write(`${cm.home}/daemon.pid`, `${foreign.pid}\n`);
    cm.write(file("meta.json"), meta === "is empty" ? "" : repoint(cm.read(file("meta.json"))));
    cm.write(file("events.jsonl"), `${whole}{"seq":99,"ts":"20\0\0\0`);
    cm.write(file("stream.cast"), `${cm.read(file("stream.cast"))}[1.5,"o","hal`);
    assert.ok(cm.exists(`${cm.home}/daemon.sock`));

    assert.partialDeepStrictEqual(await cm.json("history"), [{ id, state: "orphaned", agent: "shell" }]);
    await cm.ok("kill", id);
    await cm.ok("stop-daemon");
    assert.ok(isAlive(foreign.pid));
    assert.ok(cm.read(file("events.jsonl")).startsWith(whole));
    const events = jsonLines(cm.read(file("events.jsonl")));
    assert.partialDeepStrictEqual(events.at(-1), { seq: events.length, type: "session.state", state: "orphaned" });
    assert.match(jsonLines(cm.read(file("stream.cast")))[1][2], /before/);
  });
}

Deno.test("a session from a newer format is refused, and does not hide the others", async () => {
  await using cm = new Sandbox();
  const [newer, other] = [await cm.shell("true"), await cm.shell("true")];
  await cm.ok("stop-daemon");
  cm.write(cm.sessionFile(newer.id, "meta.json"), '{"format": 99}');
  await cm.fails(1, /format 99.*Upgrade/, "status", newer.id);
  assert.deepEqual((await cm.json("history")).map(({ id }) => id), [other.id]);
});
