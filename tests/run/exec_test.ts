import assert from "node:assert/strict";
import { behaving, FAKE, permission, withFake } from "../adapters/acp/fixture.ts";
import { IS_LINUX } from "../support/platform.ts";
import { descendantsOf, eventually, gone, isAlive, killHard } from "../support/processes.ts";
import { BINARY, jsonLines } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";
import { UserTerminal } from "../support/user_terminal.ts";
import { asks, HANG, LIMITED, nextOf, script, streamed, tool } from "./fixture.ts";

const WORK = script({ say: "Let me look." }, tool("read", "a.txt", "completed"), { say: "It is \x1b[2Jfine." });

Deno.test("a run prints in each format, is recorded, and leaves nothing behind", async () => {
  await using cm = withFake();
  assert.deepEqual(await cm.run("exec", "fake", WORK), {
    code: 0,
    stdout: "Let me look.\n\nIt is \\x1b[2Jfine.\n",
    stderr: "The agent did this without asking: a.txt\n",
  });
  assert.equal(await cm.ok("exec", "fake", WORK, "--format", "quiet", "--output", "out.md"), "It is \\x1b[2Jfine.\n");
  assert.equal(cm.read("out.md"), "It is \x1b[2Jfine.\n");

  const { result, events } = await streamed(cm, "exec", "fake", WORK);
  assert.partialDeepStrictEqual(result, {
    type: "result",
    status: "completed",
    text: "It is \x1b[2Jfine.",
    agent: "fake",
  });
  assert.deepEqual([result.denied, result.usage.input, result.durationMs > 0], [[], 0, true]);
  assert.deepEqual(events, await cm.events(result.sessionId));
  assert.ok(![events[0].hostPid, events.find(({ pid }) => pid).pid].some(isAlive));
  assert.deepEqual([...Deno.readDirSync(`${cm.home}/run`)], []);
  assert.deepEqual([(await cm.json("history")).length, await cm.json("list")], [3, []]);
  assert.equal(await cm.ok("say", result.sessionId, "again", "--wait", "--format=quiet"), "again\n");
  const turn = await streamed(cm, "say", result.sessionId, WORK, "--wait");
  assert.partialDeepStrictEqual(turn.result, { type: "result", status: "completed", text: "It is \x1b[2Jfine." });
  assert.deepEqual([turn.events[0].type, turn.events.at(-1).type], ["message.user", "turn.finished"]);
});

Deno.test("the agent, the prompt and the format come from wherever they were given", async () => {
  await using cm = withFake({ defaultAgent: "fake", format: "json" });
  const agentOf = async (...args) => jsonLines(await cm.ok("exec", ...args)).at(-1).agent;
  assert.equal(await agentOf("hi"), "fake");
  assert.equal(await agentOf("hi", "--agent", FAKE), "deno");
  assert.equal(
    JSON.parse((await cm.run("exec", "hi", { env: { CODEMONKEY_AGENT: "codex" } })).stdout).error.data.exitCode,
    7,
  );
  assert.equal(JSON.parse((await cm.run("exec", "--nonsense")).stdout).error.data.exitCode, 2);
  assert.equal(await cm.ok("exec", "-", "--format", "text", { stdin: "\ufeffone\r\ntwo\r\n" }), "one\ntwo\n");
  assert.equal(await cm.ok("exec", "--prompt=-v?", "--format", "quiet"), "-v?\n");
  Deno.mkdirSync(cm.path("sub"));
  const heard = JSON.parse(
    await cm.ok("exec", script({ heard: true }), "--cwd", "sub", "--format", "quiet", "--", "-x"),
  );
  assert.deepEqual([heard.env.PWD, heard.args], [cm.path("sub"), ["-x"]]);

  cm.configure({});
  cm.write(`${cm.root}/bin/kiro-cli`, `#!/bin/sh\nexec ${FAKE}\n`, 0o755);
  assert.equal(await agentOf("hi", "--json"), "kiro-cli");
});

Deno.test("files go with the prompt, and bad input is refused before an agent starts", async () => {
  await using cm = withFake();
  cm.write("a.gif", "GIF89a");
  const seeing = behaving({
    answers: {
      initialize: { result: { protocolVersion: 1, agentCapabilities: { promptCapabilities: { image: true } } } },
    },
  });
  assert.equal(await cm.ok("exec", "fake", "see", "--image", "a.gif", seeing), "see image/gif\n");
  await cm.fails(2, /image/, "exec", "fake", "see", "--image", "a.gif");
  await cm.fails(2, /missing\.png/, "exec", "fake", "see", "--image", "missing.png");
  await cm.fails(2, /Give a prompt/, "exec");
  await cm.fails(2, /dash/, "exec", "fake", "hi", "--model=--yolo");
  await cm.fails(2, /"fake" is an agent/, "exec", "fake");
  await cm.fails(2, /empty/, "exec", "fake", "-");
  await cm.fails(2, /plain program/, "exec", "shell", "false");
  await cm.fails(2, /Unknown agent "clod"/, "exec", "fake", "hi", "--fallback", "clod");
  await cm.fails(2, /no\/out\.md/, "exec", "fake", "hi", "--output", "no/out.md");
  await cm.fails(2, /--dir, --cwd/, "exec", "fake", "hi", "--dir", ".", "--cwd", ".");
  assert.equal((await cm.json("history")).length, 1);
});

Deno.test("each way of failing has its exit code, and a last line that is both result and error", async () => {
  await using cm = withFake();
  const cases = [
    [1, "failed", /broke/, script({ say: "half" }, { error: { code: -32603, message: "It broke" } })],
    [1, "failed", /exit 3/, script({ exit: 3 })],
    [4, "timeout", /run's timeout/, script(HANG), "--timeout", 2],
    [5, "refused", /touch x/, script(asks("touch x"))],
    [6, "limit", /Rate limit/, script(LIMITED)],
    [7, "unavailable", /Authentication/, script({ error: { code: -32000, message: "Authentication required" } })],
  ];
  for (const [exitCode, status, message, ...args] of cases) {
    const { code, stdout, stderr } = await cm.run("exec", "fake", ...args, "--json-strict");
    const result = jsonLines(stdout).at(-1);
    assert.deepEqual([code, stderr], [exitCode, ""]);
    assert.partialDeepStrictEqual(result, {
      type: "result",
      status,
      jsonrpc: "2.0",
      id: null,
      error: { data: { exitCode } },
    });
    assert.match(result.error.message, message);
  }
  const { code, stdout, stderr } = await cm.run("exec", "codex", "hi", "--json-strict");
  assert.deepEqual([code, Object.keys(JSON.parse(stdout)), stderr], [7, ["jsonrpc", "id", "error"], ""]);
  await cm.fails(3, /cm_000000000000/, "say", "cm_000000000000", "hi", "--wait");
  assert.deepEqual(await cm.json("list"), []);
});

Deno.test("an unattended run refuses a request, and fails unless its mode is meant to refuse it", async () => {
  await using cm = withFake();
  const danger = await streamed(cm, "exec", "fake", script(asks("touch x"), asks("rm -rf ~", "c2")), "--approve-all");
  assert.equal(danger.code, 5);
  assert.deepEqual(danger.result.denied.map(({ command, by }) => [command, by]), [["rm -rf ~", "unattended"]]);
  assert.deepEqual((await cm.json("audit")).map(({ decision }) => decision), ["allow", "deny"]);
  for (const mode of ["deny-all", "read-only"]) {
    const { code, result } = await streamed(cm, "exec", "fake", script(asks("touch x")), `--${mode}`);
    assert.deepEqual([code, result.denied.map(({ by }) => by)], [0, [mode]]);
  }
  const form = {
    mode: "form",
    message: "Which?",
    requestedSchema: { type: "object", properties: { pick: { type: "string" } } },
  };
  const question = await streamed(cm, "exec", "fake", script({ call: "elicitation/create", params: form }));
  assert.deepEqual([question.code, question.result.denied[0].kind], [5, "question"]);
});

Deno.test("a held run shows in the list, outlives the daemon, and goes on when someone answers", async () => {
  await using cm = withFake();
  await using run = cm.follow("exec", "fake", script(asks("touch x")), "--hold", "--json");
  const { request } = await nextOf(run, "permission.asked");
  await killHard(cm.daemonPid);
  assert.deepEqual((await cm.json("list")).map(({ state }) => state), ["awaiting"]);
  await cm.ok("allow", request.id);
  assert.match((await nextOf(run, "result")).text, /allow_once/);
  assert.equal((await run.child.status).code, 0);
});

Deno.test("however exec is ended, the turn is cancelled and no process is left", async () => {
  using _ = realProcesses();
  await using cm = withFake();
  const sleeper = { call: "terminal/create", params: { command: "sleep", args: ["600"] } };
  for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"]) {
    await using run = cm.follow("exec", "fake", script(sleeper, HANG), "--approve-all", "--json");
    const { sessionId } = await nextOf(run, "message.assistant.delta");
    const { hostPid } = await cm.json("status", sessionId);
    const processes = [hostPid, ...descendantsOf(hostPid)];
    assert.ok(processes.length >= 3);
    if (signal === "SIGKILL") await killHard(cm.daemonPid);
    run.child.kill(signal);
    if (signal === "SIGKILL") await gone(...processes);
    else {
      assert.deepEqual([(await nextOf(run, "result")).status, (await run.child.status).code], ["interrupted", 130]);
      assert.ok(!processes.some(isAlive));
    }
    assert.equal((await cm.events(sessionId, "turn.finished"))[0].status, "aborted");
  }
});

Deno.test("a hang-up ends exec, unless it runs under nohup", async () => {
  using _ = realProcesses();
  await using cm = withFake();
  for (const [prefix, code] of [[[], 129], [["nohup"], 0]]) {
    const name = `ends-with-${code}`;
    // The prompt comes late, because Deno takes over SIGHUP half a second after it starts.
    const late = `mkfifo ${name}; { sleep 1; printf %s "$0"; } >${name} & exec "$@" <${name}`;
    const exec = [...prefix, BINARY, "exec", "fake", "-", "--hold", "--name", name];
    const run = cm.spawn(["sh", "-c", late, script(asks("touch x")), ...exec]);
    await eventually(async () => (await cm.json("perms")).length, "it had asked");
    run.kill("SIGHUP");
    if (code === 0) await cm.ok("allow", (await cm.requests(name))[0].id);
    assert.equal((await run.output()).code, code);
    await eventually(async () => !(await cm.json("list")).length, "its session had ended");
  }
});

Deno.test("an agent that never starts is abandoned on Ctrl-C, or at the time limit", async () => {
  await using cm = withFake();
  const silent = ["exec", "hi", "--agent", "mkdir -p began; sleep 600; :"];
  const watcher = Deno.watchFs(cm.project);
  await using run = cm.follow(...silent);
  for await (const _ of watcher) break;
  run.child.kill("SIGINT");
  assert.equal((await run.child.status).code, 130);
  assert.deepEqual(await cm.json("list"), []);
  await cm.fails(4, /run's timeout/, ...silent, "--timeout", 1);
});

Deno.test("a detached run prints its id and ends by itself, and a closed pipe changes no exit code", async () => {
  await using cm = withFake();
  const id = (await cm.ok("exec", "fake", script(asks("touch x")), "--detach", "--hold", "--output", "out")).trim();
  await cm.ok("allow", (await cm.requests(id))[0].id);
  assert.match(await cm.ok("queue", "wait", id), /allow_once/);
  assert.match(cm.read("out"), /allow_once/);
  await cm.fails(7, /codex/, "exec", "codex", "hi", "--detach", "--output", "out");
  assert.equal(cm.read("out"), "");
  await cm.fails(6, /Rate limit/, "queue", "wait", (await cm.json("exec", "fake", script(LIMITED), "--detach")).id);

  const line = '{ "$0" exec fake "$1" --json; echo $? >code; } | true';
  await cm.exec(["sh", "-c", line, BINARY, script({ say: "a" }, asks("touch x"))]);
  assert.equal(cm.read("code"), "5\n");
});

Deno.test("neither a stdin that never ends nor a stdout that is never read holds a run for ever", async () => {
  await using cm = withFake();
  await cm.exec(["mkfifo", "pipe"]);
  const open = await cm.exec(["sh", "-c", '"$0" exec fake - --timeout 1 <>pipe', BINARY]);
  assert.deepEqual([open.code, /stdin had not ended/.test(open.stderr)], [4, true]);
  if (IS_LINUX) {
    const full = await cm.exec(["sh", "-c", '"$0" exec fake hi --json-strict >/dev/full', BINARY]);
    assert.deepEqual([full.code, full.stderr], [1, ""]);
  }

  const long = script({ say: "x".repeat(100_000) }, asks("touch x"));
  const unread = cm.spawn(["sh", "-c", 'exec "$0" exec fake "$1" --hold --name unread 1<>pipe', BINARY, long]);
  await eventually(async () => (await cm.json("perms")).length, "it had asked");
  unread.kill("SIGTERM");
  assert.equal((await unread.output()).code, 130);
  assert.deepEqual(await cm.json("list"), []);
});

Deno.test("on a terminal a person allows, refuses or cancels, once or always", async () => {
  await using cm = withFake();
  const commands = ["touch a", "touch b", "touch b", "touch c", "touch d", "touch d", "rm -rf ~"];
  await using terminal = new UserTerminal(cm, [
    "exec",
    "fake",
    script(...commands.map((one, at) => asks(one, `c${at}`))),
  ], { rows: 200 });
  for (const [command, key] of [["touch a", "y"], ["touch b", "a"], ["touch c", "n"], ["touch d", "r"]]) {
    await terminal.shows(new RegExp(`│ ${command}\ny allow once · a allow always.*\nType .*:$`));
    await terminal.press(key, "Enter");
  }
  await terminal.shows(/DANGER[^]*│ rm -rf ~\ny allow once · n reject once.*\nType .*:$/);
  await terminal.press("a", "Enter");
  await terminal.shows(/: a\nType y, n, r, c, then Enter:$/);
  await terminal.press("c", "Enter");
  assert.equal((await terminal.exit()).exitCode, 130);
  assert.deepEqual((await cm.json("audit")).map(({ decision, by }) => `${decision} ${by}`), [
    "allow tester",
    "allow tester",
    "allow grant",
    "deny tester",
    "deny tester",
    "deny refused-always",
    "deny codemonkey",
  ]);
});

Deno.test("a prompt from a pipe still asks on the terminal, and a job in the background never does", async () => {
  await using cm = withFake();
  const prompt = script(permission({ kind: "execute", rawInput: { command: "touch a" } }));
  const line = 'echo "$1" | "$0" exec fake -; echo "piped $?"; set -m; "$0" exec fake "$1" & wait $!; echo "job $?"';
  await using terminal = new UserTerminal(cm, [], { rows: 100, command: ["/bin/sh", "-c", line, BINARY, prompt] });
  await terminal.shows(/then Enter:$/);
  await terminal.press("n", "Enter");
  await terminal.shows(/piped 0[^]*job 5/);
});

Deno.test("a host started alongside the daemon exits, and leaves nothing, if it is never given a session", async () => {
  using _ = realProcesses();
  await using cm = withFake();
  await cm.fails(2, /Unknown agent/, "exec", "clod", "hi");
  await gone(...descendantsOf(cm.daemonPid));
  assert.deepEqual([[...Deno.readDirSync(`${cm.home}/run`)], await cm.json("history")], [[], []]);
  assert.doesNotMatch(cm.read(`${cm.home}/daemon.log`), /error/i);
});

Deno.test("a folder given for a file is refused in the reader's language", async () => {
  await using cm = withFake({ language: "zh" });
  await cm.fails(2, /它是目录/, "exec", "fake", "hi", "--output", ".");
  await cm.fails(2, /它不是普通文件/, "exec", "fake", "hi", "--image", ".");
});
