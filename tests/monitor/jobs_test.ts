import assert from "node:assert/strict";
import { MAX_LOG_BYTES } from "../../lib/monitor/job_log.ts";
import { withFake } from "../adapters/acp/fixture.ts";
import { asks, HANG, script } from "../run/fixture.ts";
import { IS_LINUX } from "../support/platform.ts";
import { eventually, gone, isAlive, killHard, residentMegabytes } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { until, watched } from "./fixture.ts";

Deno.test("a match and the exit each wake the agent, across a daemon's death, and people see no envelope", async () => {
  await using cm = withFake();
  await using agent = await watched(cm, { env: { DB_PASSWORD: "correct horse" } });
  const command = `echo one; echo two; echo "Error: $DB_PASSWORD in $PWD"; echo four; echo five; ${until("go")}; ` +
    "seq 9; sleep 0.1; echo bad >&2; exit 3";
  const flags = ["--regex", "^error", "--regex-flags", "i", "--before", 1, "--after", 1, "--label", "build"];
  const job = await cm.json("monitor", agent.id, ...flags, "--", command);
  assert.partialDeepStrictEqual(job, { id: "mon_1", kind: "monitor", state: "running", label: "build" });
  const { text } = await agent.next("message.assistant.done");
  assert.ok(text.includes(`<window>\n2- two\n3: Error: ******** in ${cm.project}\n4- four\n</window>`), text);
  assert.match(await cm.ok("summary", agent.id), /Jobs +mon_1 \(build\)/);

  await killHard(cm.daemonPid);
  cm.write("go", "");
  const end = (await agent.next("message.assistant.done")).text;
  assert.match(end, /<monitor id="mon_1" at="[^"]+" event="exit" label="build" reason="exited" exitCode="3" log="/);
  assert.ok(end.includes("<last-lines>\n3\n4\n5\n6\n7\n8\n9\n[stderr] bad\n</last-lines>") && end.includes(job.log));
  assert.match(cm.read(job.log), /^\[stdout\] one\n[^]*\[stdout\] 9\n\[stderr\] bad\n$/);
  const shown = await cm.ok("logs", agent.id, "--type", "monitor,message.wake,message.user");
  assert.match(shown, /│ 3: Error[^]*mon_1 \(build\) +exit 3/);
  assert.doesNotMatch(shown, /<monitor|untrusted|message\.user/);
  assert.match(await cm.ok("jobs"), /mon_1 +cm_\w+ +exit 3 .*\[build\]/);
});

Deno.test("notifications wait for a busy agent, answer no question, and arrive as one message", async () => {
  await using cm = withFake();
  await using agent = await watched(cm);
  const requestedSchema = { type: "object", properties: { colour: { type: "string" } } };
  const question = { call: "elicitation/create", params: { mode: "form", message: "Which?", requestedSchema } };
  await cm.ok("say", agent.id, script(question, HANG));
  await agent.next("input.needed");
  for (const word of ["first", "second"]) {
    await cm.ok("background", agent.id, "--", "echo", word);
    await agent.next("monitor.exited");
  }
  assert.equal((await cm.json("status", agent.id)).state, "input");
  await cm.ok("say", agent.id, "red");
  await cm.ok("say", agent.id, "mine goes first");
  await cm.ok("abort", agent.id);
  assert.equal((await agent.next("message.assistant.done")).text.includes("red"), true);
  assert.equal((await agent.next("message.assistant.done")).text, "mine goes first");
  assert.partialDeepStrictEqual(await agent.next("message.wake"), { sources: ["bg_1", "bg_2"], steered: false });
});

Deno.test("a monitor with --no-trigger-turn wakes the agent with its end, and not with its matches", async () => {
  await using cm = withFake();
  await using agent = await watched(cm);
  await cm.ok("monitor", agent.id, "--no-trigger-turn", "--", `echo quiet; ${until("go")}; exit 3`);
  await agent.next("monitor.matched");
  cm.write("go", "");
  const { text } = await agent.next("message.wake");
  assert.match(text, /event="exit" reason="exited" exitCode="3"/);
  assert.doesNotMatch(text, /<window>/);
});

Deno.test("a shell session only records", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "shell");
  assert.equal((await cm.json("monitor", id, "--", "echo touch typed")).triggerTurn, false);
  await eventually(async () => (await cm.json("jobs", id))[0].state === "exited", "the job had ended");
  await cm.ok("say", id, "true", "--wait");
  const types = (await cm.events(id, "monitor,message.wake")).map(({ type }) => type);
  assert.deepEqual(types, ["monitor.started", "monitor.matched", "monitor.exited"]);
  assert.ok(!cm.exists("typed"));
});

Deno.test("a stop ends the whole group, by force if need be, and so does the shell's own end", async () => {
  await using cm = withFake({ killGraceMs: 300 });
  await using agent = await watched(cm);
  await cm.ok("monitor", agent.id, "--", "trap '' TERM; sleep 600 & echo $!; wait");
  const stubborn = Number((await agent.next("monitor.matched")).windows[0].lines[0]);
  assert.partialDeepStrictEqual(await cm.json("jobs", "stop", agent.id, "mon_1"), {
    state: "stopped",
    signal: "SIGKILL",
  });
  await gone(stubborn);
  await agent.next("monitor.exited");
  assert.match((await agent.next("message.wake")).text, /reason="stopped" signal="SIGKILL"/);

  await cm.ok("background", agent.id, "--", "sleep 600 & echo $!");
  await gone(Number((await agent.next("monitor.exited")).lastLines[0]));
  await cm.fails(3, /has no job "bg_7"/, "jobs", "stop", agent.id, "bg_7");
});

Deno.test("jobs end with their session, however that ends, stay listed, and keep their ids", async () => {
  using _ = realServices();
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  const first = await cm.json("background", id, "--", "sleep 600");
  await cm.ok("kill", id);
  assert.ok(!isAlive(first.pid));
  await cm.fails(1, /has ended/, "background", id, "--", "true");

  const { hostPid } = await cm.json("resume", id);
  const second = await cm.json("background", id, "--", "sleep 600");
  await killHard(hostPid);
  await gone(second.pid);
  await cm.ok("wait", id, "--for", "exit");
  assert.deepEqual((await cm.json("jobs", id)).map(({ id, state }) => [id, state]), [["bg_2", "lost"], [
    "bg_1",
    "session",
  ]]);
  assert.deepEqual([await cm.json("jobs"), await cm.events(id, "message.wake")], [[], []]);
});

Deno.test("an invalid job is refused with the reason", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  const refusals = [
    [/RE2/, "--regex", "(a)\\1"],
    [/longer than 1000/, "--regex", "a".repeat(1001)],
    [/repeats too much/, "--regex", "(a?b?c?){1000}"],
    [/not valid regex flags/, "--regex", "a", "--regex-flags", "x"],
    [/before must be 0 to 200, not 201/, "--before", 201],
    [/must be 0 to 60, not 61/, "--debounce-seconds", 61],
  ];
  for (const [reason, ...flags] of refusals) await cm.fails(2, reason, "monitor", id, ...flags, "--", "true");
  await cm.fails(2, /needs a command/, "background", id);
  await cm.fails(3, /nope/, "background", "nope", "--", "true");
  await Promise.all(Array.from({ length: 16 }, () => cm.ok("background", id, "--", "sleep 600")));
  await cm.fails(1, /16 jobs are running/, "background", id, "--", "true");
});

Deno.test("floods leave memory flat and the host answering, and say what was left out", async () => {
  using _ = realServices();
  await using cm = withFake();
  await using agent = await watched(cm);
  const { log } = await cm.json("background", agent.id, "--", "head -c 300000000 /dev/zero | tr '\\0' x");
  assert.ok((await agent.next("monitor.exited")).droppedBytes > 2e8);
  assert.match((await agent.next("message.wake")).text, /x… \[\d+ more characters\][^]*log lacks the first \d+ bytes/);
  for (const part of [log, `${log}.1`]) assert.ok(Deno.statSync(part).size < MAX_LOG_BYTES + 1e5);
  assert.match(cm.read(log).slice(0, 300), /bytes before that were dropped/);

  await cm.ok("monitor", agent.id, "--regex", "(a+)+b|y$", "--", "yes", `${"a".repeat(50)}y`);
  assert.match((await agent.next("message.wake")).text, /\d+ more matching lines were left out/);
  await cm.ok("say", agent.id, script(asks("touch x")));
  await cm.ok("allow", (await agent.next("permission.asked")).request.id);
  assert.equal((await cm.json("jobs", "stop", agent.id, "mon_1")).signal, "SIGTERM");
  assert.ok(residentMegabytes(agent.hostPid) < 200);
});

Deno.test("from inside a session the commands pass its policy, and reach no other session", async () => {
  await using cm = withFake();
  const other = await cm.json("start", "fake");
  const own = `'${BINARY}' background "$CODEMONKEY_HOSTED_BY" --`;
  const forged = `CODEMONKEY_HOSTED_BY=${other.id} '${BINARY}' background ${other.id} -- touch foreign`;
  const { id } = await cm.shell(`${forged}; ${own} touch refused; ${own} touch approved; echo over; cat`);
  for (const [file, answer] of [["refused", "deny"], ["approved", "allow"]]) {
    const [request] = await cm.requests(id);
    assert.partialDeepStrictEqual(request, { kind: "command", tool: "Background", command: `touch ${file}` });
    await cm.ok(answer, request.id);
  }
  await cm.ok("wait", id, "--text", "only that session[^$]*not approved[^$]*bg_1[^$]*over");
  await eventually(() => cm.exists("approved"), "the approved job had run");
  assert.ok(!cm.exists("refused") && !cm.exists("foreign"));
});

Deno.test("a terminal, a job and an agent that a signal ends each report its name", async () => {
  await using cm = withFake();
  const signals = [["USR1", "SIGUSR1"], ...IS_LINUX ? [["35", "SIGRTMIN+1"]] : []];
  for (const [signal, name] of signals) {
    const { id } = await cm.shell(`kill -${signal} $$`);
    assert.equal((await cm.json("wait", id, "--for", "exit")).signal, name);

    const line = `exec 3<&0; fake-acp <&3 & until [ -e end-${signal} ]; do sleep 0.05; done; kill -${signal} $$; :`;
    const agent = await cm.json("start", "--agent", line);
    await cm.ok("background", agent.id, "--", `kill -${signal} $$`);
    await eventually(async () => (await cm.json("jobs", agent.id))[0].signal === name, "the job's end was recorded");
    cm.write(`end-${signal}`, "");
    assert.equal((await cm.json("wait", agent.id, "--for", "exit")).signal, name);
  }
});

Deno.test("a job does not inherit its session's terminal", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("cat");
  const listTerminals = "fd=0; while [ $fd -lt 1000 ]; do [ -t $fd ] && echo $fd; fd=$((fd + 1)); done; echo done";
  const { log } = await cm.json("background", id, "--", listTerminals);
  await cm.event(id, "monitor.exited");
  assert.equal(cm.read(log), "[stdout] done\n");
});
