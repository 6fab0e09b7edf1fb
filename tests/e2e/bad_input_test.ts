import assert from "node:assert/strict";
import { eventually, isAlive } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";
import { installProgram } from "../support/stand_in.ts";

function assertNothingMade(cm) {
  for (const folder of ["sessions", "run"]) assert.deepEqual([...Deno.readDirSync(`${cm.home}/${folder}`)], []);
}

Deno.test("a start that cannot work names the cause and the fix, and makes nothing", async () => {
  await using cm = new Sandbox();
  await cm.fails(2, /Unknown agent "opencod".*opencode, /, "start", "opencod");
  await cm.fails(7, /Cannot find the program "opencode". Install/, "start", "opencode");
  await cm.fails(7, /Cannot find the program "no-such"/, "start", "shell", "--", "no-such");
  await cm.fails(7, /chmod \+x/, "start", "shell", "--", cm.write("script", ""), "x");
  await cm.fails(2, /no directory .*missing/, "start", "shell", "--dir", "missing");
  await cm.fails(2, /no directory .*file/, "start", "shell", "--dir", cm.write("file", ""));
  await cm.fails(2, /shell has no native mode.*pty/, "start", "shell", "--mode", "native");
  await cm.fails(2, /does not support choosing a model/, "start", "shell", "--model", "m");
  await cm.fails(2, /"a\\x1bb" cannot be a name/, "start", "shell", "--name", "a\x1bb");
  await cm.fails(2, /message is empty/, "start", "shell", "--prompt", " ");
  await cm.fails(2, /--auto would let opencode act without asking/, "start", "opencode", "--", "--auto");
  await cm.fails(2, /--hostname is not allowed/, "start", "opencode", "--", "--hostname=0.0.0.0");
  assertNothingMade(cm);
});

for (const mode of ["native", "pty"]) {
  Deno.test(`an agent that dies while starting fails the start with its stderr, in ${mode} mode`, async () => {
    await using cm = new Sandbox();
    installProgram(
      cm,
      "opencode",
      "sleep 600 & echo $! > child; printf 'loading\\n\\033[31mno licence\\033[0m' >&2; exit 9",
    );
    await cm.fails(
      1,
      /opencode ended while starting \(exit 9\): loading \| no licence\n/,
      "start",
      "opencode",
      "--mode",
      mode,
    );
    assertNothingMade(cm);
    assert.ok(!isAlive(Number(cm.read("child"))));
  });
}

Deno.test("a session can be killed while it is starting", async () => {
  await using cm = new Sandbox();
  installProgram(cm, "opencode", "echo $$ > pid; exec sleep 600");
  const start = cm.fails(130, /killed before it was ready/, "start", "opencode", "--name", "slow");
  await eventually(() => cm.exists("pid"), "the agent had started");
  assert.equal((await cm.json("status", "slow")).state, "starting");
  assert.equal((await cm.json("kill", "slow")).state, "exited");
  await start;
  assert.ok(!isAlive(Number(cm.read("pid"))));
});

Deno.test("commands work from a directory that has been deleted, and start does not guess another", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const fromNowhere = (...args) =>
    cm.exec(["sh", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "sh", BINARY, ...args]);
  assert.equal((await fromNowhere("start", "shell", "--dir", cm.project, "--", "cat")).code, 0);
  assert.equal(JSON.parse((await fromNowhere("list", "--json")).stdout).length, 1);
  const { code, stderr } = await fromNowhere("start", "shell");
  assert.equal(code, 2);
  assert.match(stderr, /current directory has been deleted/);
});

Deno.test("bad usage gets one line and exit code 2", async () => {
  await using cm = new Sandbox();
  await cm.fails(2, /Unknown command "lst". Did you mean "list"/, "lst");
  await cm.fails(2, /--nope.*"codemonkey list --help"/, "list", "--nope");
  await cm.fails(2, /id/, "status");
  await cm.fails(2, /stray/, "start", "shell", "hello", "stray");
  await cm.fails(2, /seconds, not "soon"/, "wait", "x", "--timeout", "soon");
  await cm.fails(2, /whole number/, "logs", "x", "--tail", "1.5");
  await cm.fails(2, /event type/, "logs", "x", "--type", "tools");
  await cm.fails(2, /Did you mean --approve-edits\?/, "start", "shell", "--aprove-edits");
  await cm.fails(2, /"frobnicate"\. See/, "frobnicate");
  await cm.fails(2, /Did you mean "list"\? See "codemonkey queue --help"/, "queue", "lst");
  const mistakes = [
    [/未知选项 --folow。是不是想用 --follow？/, "logs", "x", "--folow"],
    [/未知选项 -z。/, "list", "-z"],
    [/--tail 需要一个值。/, "logs", "x", "--tail"],
    [/--tail 只能给出一次。/, "logs", "x", "--tail", "1", "--tail", "2"],
    [/--idle-timeout 的值应为 0 到/, "start", "shell", "--idle-timeout", "soon"],
    [/--for 的值应为 idle, /, "wait", "x", "--for", "ever"],
    [/缺少 <id>。/, "status"],
    [/多了一个参数“there”。/, "say", "x", "hi", "there"],
  ];
  for (const mistake of mistakes) await cm.fails(2, ...mistake, { env: { LANG: "zh_CN.UTF-8" } });
  await cm.fails(2, /longer than 1 MiB/, "say", "x", "-", { stdin: new Uint8Array(3_000_000) });
  await cm.fails(2, /not a folder that belongs to you/, "list", { env: { CODEMONKEY_HOME: cm.write("file", "") } });
});

Deno.test("with --json every error is one JSON-RPC object on stdout", async () => {
  await using cm = new Sandbox();
  const cases = [[["lst"], "usage", 2], [["status", "x"], "not_found", 3], [
    ["start", "opencode"],
    "agent_unavailable",
    7,
  ]];
  for (const [args, kind, exitCode] of cases) {
    const { code, stdout, stderr } = await cm.run(...args, "--json", { env: { LANG: "zh_CN.UTF-8" } });
    const { error, ...envelope } = JSON.parse(stdout);
    assert.deepEqual([code, stderr, envelope, error.data], [exitCode, "", { jsonrpc: "2.0", id: null }, {
      kind,
      exitCode,
    }]);
    assert.ok(Number.isInteger(error.code));
    assert.match(error.message, /^[ -~]+$/, "JSON stays English");
  }
});

Deno.test("--version, --help and adapters work in both forms", async () => {
  await using cm = new Sandbox();
  const { version } = await cm.json("--version");
  assert.match(version, /^\d+\.\d+\.\d+$/);
  assert.equal(await cm.ok("-V"), `${version}\n`);
  assert.match(await cm.ok("help", "--all"), /restart-daemon +Restart/);
  assert.match((await cm.json("help", "start")).help, /--prompt/);
  assert.ok(!cm.exists(cm.home), "asking for help starts nothing");
  const opencode = (await cm.json("adapters")).find(({ name }) => name === "opencode");
  assert.partialDeepStrictEqual(opencode, {
    path: null,
    defaultMode: "hybrid",
    modes: { native: { terminal: false, approvals: true } },
  });
  assert.match(await cm.ok("adapters"), /opencode +not installed\n.*MODE.*\n +hybrid \(default\) +yes/);
});

Deno.test("a closed pipe is no error, and Ctrl-C ends a wait with 130 and leaves the session", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const { id } = await cm.json("start", "shell", { env: { SHELL: "/bin/bash" } });
  const closed = cm.spawn([BINARY, "logs", id]);
  await closed.stdout.cancel();
  assert.deepEqual([await new Response(closed.stderr).text(), (await closed.status).code], ["", 0]);

  await using saying = cm.follow("say", id, "echo beg''un; sleep 600", "--wait", "--json");
  await cm.ok("wait", id, "--text", "begun");
  saying.child.kill("SIGINT");
  assert.equal(JSON.parse((await saying.rest()).at(-1)).error.data.kind, "interrupted");
  assert.equal((await saying.child.status).code, 130);
  assert.equal((await cm.json("status", id)).state, "busy");
});
