// Builds the released commit, leaves work in flight with it, and carries on with the file under test.
import assert from "node:assert/strict";
import { withFake } from "../adapters/acp/fixture.ts";
import { asks, script } from "../run/fixture.ts";
import { eventually } from "../support/processes.ts";
import { buildRelease, hasRelease, RELEASE } from "../support/release.ts";
import { realProcesses } from "../support/simulation/mod.ts";
import { UserTerminal } from "../support/user_terminal.ts";

Deno.test(`what ${RELEASE.version} left running carries on after an upgrade`, { ignore: !hasRelease() }, async () => {
  using _ = realProcesses();
  const oldFile = await buildRelease();
  await using cm = withFake({ queue: { concurrency: 1 } });
  await cm.initRepository();
  const old = async (...args) => {
    const env = { XDG_CACHE_HOME: `${cm.root}/old-cache`, MINE: "kept" };
    const { code, stdout, stderr } = await cm.exec([oldFile, ...args], { env });
    assert.equal(code, 0, stderr);
    return stdout.trim();
  };
  assert.equal(await old("--version"), RELEASE.version);
  const shell = await old("start", "shell", "--", "tr a-z A-Z");
  const prompt = script(asks("make"), { say: "Made." });
  const worker = JSON.parse(await old("start", "fake", "--json", "--sandbox", "worktree", "--prompt", prompt));
  await old("wait", worker.id, "--for", "approval");
  const running = await old("queue", "add", "fake", script(asks("touch x"), { say: "First." }), "--hold");
  const waiting = await old("queue", "add", "fake", script({ heard: true }));
  await old("wait", shell);
  const oldDaemon = cm.daemonPid;

  const [request] = await cm.json("perms", worker.id);
  assert.notEqual(cm.daemonPid, oldDaemon);
  assert.equal((await cm.json("status", worker.id)).hostPid, worker.hostPid);
  await cm.fails(1, /started by an older CodeMonkey/, "policy", "mode", worker.id, "ask");
  await cm.ok("policy", "allow", "just *");
  await cm.ok("allow", request.id);
  await cm.ok("wait", worker.id, "--text", "Made");
  assert.equal(await cm.ok("say", worker.id, "again", "--wait"), "again\n");
  await cm.ok("keys", shell, "hello", "Enter");
  await cm.ok("wait", shell, "--text", "HELLO");
  await using viewer = new UserTerminal(cm, ["attach", shell]);
  await viewer.shows(/HELLO/);

  await cm.ok("background", worker.id, "--", "echo work > new.txt");
  await using jobEnds = cm.follow("logs", worker.id, "--follow", "--type", "monitor.exited");
  await jobEnds.next();
  await cm.ok("kill", worker.id);
  await cm.ok("merge", worker.id);
  assert.equal(cm.read("new.txt"), "work\n");
  assert.equal(await cm.ok("say", worker.id, "resumed", "--wait"), "resumed\n");

  await eventually(async () => (await cm.json("perms")).length, "the run had asked");
  await cm.ok("allow", (await cm.json("perms"))[0].id);
  assert.match(await cm.ok("queue", "wait", running), /First\./);
  assert.equal(JSON.parse(await cm.ok("queue", "wait", waiting)).env.MINE, "kept");
});
