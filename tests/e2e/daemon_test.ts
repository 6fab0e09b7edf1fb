import assert from "node:assert/strict";
import { dial } from "../../lib/rpc/wire.ts";
import { linesOf } from "../support/lines.ts";
import { eventually, gone, isAlive, killHard, residentMegabytes } from "../support/processes.ts";
import { BINARY, jsonLines, Sandbox } from "../support/sandbox.ts";
import { realProcesses, realServices } from "../support/simulation/mod.ts";
import { startStandIn } from "../support/stand_in.ts";

Deno.test("twenty commands at once, with no daemon running, all succeed on one daemon", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const results = await Promise.all(
    Array.from({ length: 20 }, (_, n) => n % 4 ? cm.run("list") : cm.run("start", "shell", "--", "cat")),
  );
  assert.deepEqual(results.map(({ code, stderr }) => [code, stderr]), Array(20).fill([0, ""]));
  assert.equal(cm.read(`${cm.home}/daemon.log`).match(/listens on/g).length, 1);
  assert.equal((await cm.json("list")).length, 5);
});

Deno.test("a killed daemon loses no request, no reply and no event", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  await using follower = cm.follow("logs", id, "--follow", "--json");
  const reply = cm.ok("say", id, "write a.txt", "--wait");
  const [request] = await cm.requests(id);

  await killHard(cm.daemonPid);
  assert.deepEqual(await cm.json("perms"), [request]);
  await killHard(cm.daemonPid);
  await cm.ok("allow", request.id);
  assert.equal(await reply, "wrote a.txt\n");
  assert.equal(cm.read("a.txt"), "hello\n");

  await cm.ok("kill", id);
  const seen = jsonLines((await follower.rest()).join("\n"));
  assert.deepEqual(seen, jsonLines(cm.read(cm.sessionFile(id, "events.jsonl"))));
  assert.deepEqual(seen.map(({ seq }) => seq), seen.map((_, index) => index + 1));
  assert.equal((await follower.child.status).code, 0);
});

Deno.test("a call during which the daemon dies takes effect once", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  // The keys call lasts until the screen settles, and the program kills the daemon in the middle of it.
  const { id } = await cm.shell(`read line; kill -9 $(cat '${cm.home}/daemon.pid'); cat > more`);
  const before = cm.daemonPid;
  assert.equal(await cm.ok("keys", id, "once", "Enter"), "once\n");
  assert.notEqual(cm.daemonPid, before);
  await cm.ok("keys", id, "CtrlD");
  await cm.ok("wait", id, "--for", "exit");
  assert.equal(cm.read("more"), "");
});

Deno.test("a call that is repeated after its host has died does not reach the next host's agent", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const { id, hostPid } = await startStandIn(cm);
  using daemon = await dial(`${cm.home}/daemon.sock`);
  const actor = { by: "tester", frontend: "cli" };
  const say = () =>
    daemon.call("say", { session: id, text: "write a.txt", callId: "say", actor, env: cm.env, umask: 0o22 });
  const allow = () => daemon.call("decide", { request: id, decision: "allow", callId: "allow", actor });
  await say();
  await cm.requests(id);
  await allow();
  await cm.ok("wait", id);
  await killHard(hostPid);
  await cm.ok("wait", id, "--for", "exit");

  await assert.rejects(say(), /was not done again/);
  assert.equal((await cm.events(id, "message.user")).length, 1);
  await cm.ok("say", id, "write b.txt");
  const pending = await cm.requests(id);
  await assert.rejects(allow(), (error) => error.is("noSuchRequest"));
  assert.deepEqual(await cm.json("perms"), pending);
});

Deno.test("restart-daemon leaves sessions running, and stop-daemon ends them first", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  assert.deepEqual(await cm.json("stop-daemon"), { stopped: false, ended: 0 });
  const session = await cm.shell("cat");
  const first = cm.daemonPid;
  const { pid, sessions } = await cm.json("restart-daemon");
  assert.deepEqual([pid === first, sessions], [false, 1]);
  assert.equal(await cm.ok("say", session.id, "still here", "--wait"), "still here\n");

  await killHard(pid);
  assert.deepEqual(await cm.json("stop-daemon"), { stopped: true, ended: 1 });
  assert.ok(!isAlive(session.pid) && !isAlive(session.hostPid));
  assert.ok(!cm.exists(`${cm.home}/daemon.sock`) && !cm.exists(`${cm.home}/daemon.pid`));
  assert.deepEqual([...Deno.readDirSync(`${cm.home}/run`)], []);
  assert.equal((await cm.json("status", session.id)).state, "exited");
});

Deno.test("the daemon runs in the foreground with its log visible, and only once", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  await using daemon = cm.follow("daemon");
  assert.match(await daemon.next(), /listens on .*daemon\.sock/);
  await cm.fails(1, new RegExp(`already running \\(pid ${daemon.child.pid}\\)`), "daemon");
  const { id } = await cm.shell("cat");
  assert.match(await daemon.next(), new RegExp(`Starting ${id}`));
  daemon.child.kill("SIGINT");
  assert.equal((await daemon.child.status).code, 0);
  assert.equal((await cm.json("status", id)).state, "idle");
});

Deno.test("the socket starts with a protocol version, and answers bad calls with JSON-RPC errors", async () => {
  await using cm = new Sandbox();
  await cm.ok("list");
  const conn = await Deno.connect({ transport: "unix", path: `${cm.home}/daemon.sock` });
  const calls = [
    "{",
    "null",
    '{"id":1,"method":"toString"}',
    '{"id":2,"method":"status","params":{"session":7}}',
    '{"id":3,"method":"list"}',
  ];
  await conn.write(new TextEncoder().encode(`${calls.join("\n")}\n`));
  await conn.closeWrite();
  const [hello, ...answers] = (await Array.fromAsync(linesOf(conn.readable))).map((line) => JSON.parse(line));
  assert.partialDeepStrictEqual(hello, { method: "hello", params: { protocol: 1, pid: cm.daemonPid } });
  assert.deepEqual(answers.map(({ error, result }) => error?.code ?? result), [-32700, -32601, -32601, -32602, []]);
});

Deno.test("subscribers that never read cost no memory, with 100,000 events", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  await cm.ok("say", id, "flood 100000");
  await cm.ok("wait", id);
  const events = await cm.events(id);
  assert.ok(events.length > 100_000 && events.every(({ seq }, index) => seq === index + 1));
  const before = residentMegabytes(cm.daemonPid);

  // Each asks for the start of the log a thousand times: 250 MB of answers, if all were produced.
  const call = JSON.stringify({ id: 1, method: "events", params: { session: id, after: 0 } });
  for (let n = 0; n < 4; n++) {
    const conn = await Deno.connect({ transport: "unix", path: `${cm.home}/daemon.sock` });
    cm.defer(() => conn.close());
    await conn.write(new TextEncoder().encode(`${call}\n`.repeat(1000)));
  }
  await using stuck = cm.follow("logs", id, "--follow", "--json");
  assert.equal(JSON.parse(await stuck.next()).seq, 1);
  await cm.ok("say", id, "flood 20000");
  await cm.ok("wait", id);
  assert.equal((await cm.json("list"))[0].state, "idle");
  assert.ok(residentMegabytes(cm.daemonPid) < before + 60);
  assert.deepEqual((await cm.logs(id, "--since", 54_321, "--type", "message.assistant.delta"))[0], events[54_321]);
});

Deno.test("a stopped host does not hold up the others", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const [stopped, other] = [await cm.shell("cat"), await cm.shell("cat")];
  Deno.kill(stopped.hostPid, "SIGSTOP");
  try {
    await cm.ok("restart-daemon");
    assert.deepEqual((await cm.json("list")).map(({ id }) => id), [stopped.id, other.id]);
  } finally {
    Deno.kill(stopped.hostPid, "SIGCONT");
  }
  assert.equal(await cm.ok("say", stopped.id, "awake", "--wait"), "awake\n");
});

Deno.test("a daemon that a session started outlives that session, with the sessions below it", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const starter = await cm.shell(`kill -9 $(cat '${cm.home}/daemon.pid'); '${BINARY}' list > listed; touch done; cat`);
  await eventually(() => cm.exists("done"), "the session had run a command");
  const daemon = cm.daemonPid;
  const other = await cm.shell("cat");
  await cm.ok("kill", starter.id);
  await gone(starter.pid);
  assert.ok(isAlive(daemon) && isAlive(other.pid));
});
