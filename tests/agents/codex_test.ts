import assert from "node:assert/strict";
import { contractSuite, turnWith, withoutCodexNotes } from "../support/contract.ts";
import { isAlive } from "../support/processes.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { ROOT } from "../support/sandbox.ts";

const tool = (name, input = {}) => `@@tool ${name} ${JSON.stringify(input).replaceAll("@", "\\u0040")}`;
const patch = (...lines) => tool("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n"));
const configOf = (cm) => `${cm.userHome}/.codex/config.toml`;
const addConfig = (cm, ...lines) => cm.write(configOf(cm), `${cm.read(configOf(cm))}${lines.join("\n")}\n`);
/** What codex itself has on record for the latest turn. */
async function turnContext(cm) {
  const { stdout } = await cm.exec(["grep", "-rh", '"type":"turn_context"', `${cm.userHome}/.codex/sessions`]);
  return JSON.parse(stdout.trim().split("\n").at(-1)).payload;
}

contractSuite("codex", ["native", "hybrid"]);

Deno.test("codex asks, whatever its own config allows", async (t) => {
  await using cm = await withRealAgents();
  const args = JSON.stringify(["run", "-A", "--no-config", `${ROOT}/tests/adapters/codex/mcp_server.ts`]);
  addConfig(
    cm,
    'approval_policy = "never"',
    'sandbox_mode = "danger-full-access"',
    `mcp_servers.t = { command = "${Deno.execPath()}", args = ${args}, required = true, tools.peek.approval_mode = "approve" }`,
  );
  const rules =
    'prefix_rule(pattern=["touch"], decision="allow")\nprefix_rule(pattern=["mkdir"], decision="forbidden")\n';
  cm.write(`${cm.userHome}/.codex/rules/default.rules`, rules);
  const config = cm.read(configOf(cm));
  const { id } = await cm.json("start", "codex");

  await t.step("a command that a rule allows is held, and the reason for a refusal reaches the model", async () => {
    const turn = cm.ok("say", id, "@@run touch ruled.txt", "--wait");
    const [request] = await cm.requests(id);
    assert.partialDeepStrictEqual(request, { command: "touch ruled.txt", cwd: cm.project });
    await cm.ok("deny", request.id, "--reason", "not on Fridays");
    await turn;
    assert.ok(!cm.exists("ruled.txt"));
    assert.match(await cm.ok("say", id, "@@recall not on Fridays", "--wait"), /remembered/);
  });

  await t.step("a command that a rule forbids stays forbidden", async () => {
    assert.match(await cm.ok("say", id, "@@run mkdir no", "--wait"), /policy forbids/);
  });

  await t.step("a command comes with its own folder and quoting, and gets no terminal to type into", async () => {
    const cmd = `echo "it's" \\$HOME \`echo !\` > q.txt`;
    const { request } = await turnWith(cm, id, tool("exec_command", { cmd, workdir: cm.root }), "allow");
    assert.deepEqual([request.command, request.cwd, cm.read(`${cm.root}/q.txt`)], [cmd, cm.root, "it's $HOME !\n"]);
    assert.doesNotMatch(await cm.ok("say", id, tool("exec_command", { cmd: "sh", tty: true }), "--wait"), /session ID/);
  });

  await t.step("a move names both ends, and a patch sent as a command is still an edit", async () => {
    const move = patch("*** Update File: README.md", "*** Move to: docs.md", "@@", "-demo", "+moved");
    const { request } = await turnWith(cm, id, move, "allow");
    assert.deepEqual(request.paths, [cm.path("README.md"), cm.path("docs.md")]);
    assert.match(request.diff, /\+\+\+ \S+docs\.md\n@@.*\n-demo\n\+moved\n$/);
    const cmd = "apply_patch <<'END'\n*** Begin Patch\n*** Delete File: docs.md\n*** End Patch\nEND";
    const second = await turnWith(cm, id, tool("exec_command", { cmd }), "deny");
    assert.partialDeepStrictEqual(second.request, { kind: "edit", paths: [cm.path("docs.md")] });
    assert.match(second.request.diff, /-moved/);
  });

  await t.step("an MCP tool that the config approves is held, and a server's form becomes questions", async () => {
    const { request, reply } = await turnWith(cm, id, tool("mcp__t.peek", { a: 1 }), "allow");
    assert.partialDeepStrictEqual(request, { kind: "tool", tool: "mcp__t__peek", command: '{"a":1}' });
    assert.match(reply, /peeked/);
    await cm.ok("say", id, tool("mcp__t.survey"));
    await cm.ok("allow", (await cm.requests(id))[0].id);
    await cm.ok("wait", id, "--for", "input");
    await cm.ok("say", id, "3");
    assert.match(await cm.ok("say", id, "yes", "--wait"), /"count\\?":3,\\?"sure\\?":true/);
  });

  await t.step("a review's commands are held, and a review can be interrupted", async () => {
    await cm.ok("keys", id, "/review @@run touch reviewed.txt");
    const [request] = await cm.requests(id);
    assert.partialDeepStrictEqual(request, { kind: "command", command: "touch reviewed.txt", cwd: cm.project });
    await cm.ok("abort", id);
    assert.ok(!cm.exists("reviewed.txt"));
    await cm.ok("keys", id, "/review @@run touch reviewed.txt");
    await cm.ok("allow", (await cm.requests(id))[0].id);
    await cm.ok("wait", id);
    assert.ok(cm.exists("reviewed.txt"));
  });

  await t.step("an abort ends the command that is running", async () => {
    await cm.ok("say", id, `@@run mkfifo ${cm.root}/pid`);
    await cm.ok("allow", (await cm.requests(id))[0].id);
    await cm.ok("wait", id);
    await cm.ok("say", id, `@@run exec 3> ${cm.root}/pid; echo $$ >&3; exec sleep 500`);
    await cm.ok("allow", (await cm.requests(id))[0].id);
    await using pipe = await Deno.open(`${cm.root}/pid`);
    const first = new Uint8Array(32);
    const pid = parseInt(new TextDecoder().decode(first.subarray(0, await pipe.read(first))));
    assert.ok(isAlive(pid));
    await cm.ok("abort", id);
    assert.equal(await pipe.read(first), null);
  });

  await t.step("a subagent's command is held", async () => {
    await cm.ok("say", id, tool("multi_agent_v1.spawn_agent", { message: "@@run touch sub.txt" }));
    assert.equal((await cm.requests(id))[0].command, "touch sub.txt");
    await cm.ok("abort", id);
    assert.deepEqual([await cm.json("perms", id), cm.exists("sub.txt")], [[], false]);
  });

  await t.step("it still asks after a resume, and its config is as it was", async () => {
    await cm.ok("kill", id);
    await cm.ok("resume", id);
    await turnWith(cm, id, "@@run touch again.txt", "deny");
    assert.deepEqual([cm.exists("again.txt"), cm.read(configOf(cm))], [false, config]);
  });
});

Deno.test("codex's settings, commands and failures", async (t) => {
  await using cm = await withRealAgents();
  const { id, agentSessionId } = await cm.json("start", "codex", "--model", "first");

  await t.step("the model, the effort and the mode are codex's from the next turn on", async () => {
    await cm.ok("say", id, "@@say one", "--wait");
    assert.equal((await turnContext(cm)).model, "first");
    await cm.ok("set", id, "model", "gpt-5.5");
    await cm.ok("set", id, "effort", "high");
    await cm.ok("set-mode", id, "plan");
    await cm.ok("say", id, "@@say two", "--wait");
    assert.partialDeepStrictEqual(await turnContext(cm), {
      model: "gpt-5.5",
      effort: "high",
      collaboration_mode: { mode: "plan" },
      sandbox_policy: { type: "danger-full-access" },
    });
    await cm.ok("set-mode", id, "default");
    await cm.fails(2, /low, medium/, "set", id, "effort", "heroic");
    await cm.fails(2, /without asking/, "set-mode", id, "never");
  });

  await t.step("/compact is a turn, and a command that needs the terminal is refused", async () => {
    await cm.ok("keys", id, "/compact");
    assert.equal((await cm.events(id, "--type", "tool.finished")).at(-1).tool, "contextCompaction");
    await cm.fails(2, /--mode hybrid.*compact, review/, "keys", id, "/theme");
  });

  await t.step("a usage limit says when it lifts, and a refused key is a missing login", async () => {
    const { usage } = await cm.json("status", id);
    assert.equal((await cm.run("say", id, "@@limit", "--wait")).code, 6);
    const { error } = (await cm.events(id, "--type", "turn.finished")).at(-1);
    assert.ok(Math.abs(Date.parse(error.resetsAt) - Date.now() - 3600_000) < 600_000, error.resetsAt);
    assert.equal((await cm.run("say", id, "@@http 401", "--wait")).code, 7);
    assert.deepEqual((await cm.json("status", id)).usage, usage);
  });

  await t.step("its conversations are listed, and one can be taken up", async () => {
    await cm.ok("kill", id);
    assert.match(await cm.ok("history", "--agent", "codex", "--json"), new RegExp(agentSessionId));
    assert.equal((await cm.json("start", "codex", "--", "resume", agentSessionId)).agentSessionId, agentSessionId);
  });

  await t.step("retries are reported", async () => {
    const { id } = await cm.json("start", "codex", "--", "-c", "model_providers.mock.stream_max_retries=1");
    await cm.run("say", id, "@@http 500", "--wait");
    assert.partialDeepStrictEqual(await cm.events(id, "--type", "turn.retrying"), [{ attempt: 1, limit: false }]);
  });

  await t.step("without a login it does not start, and doctor says so", async () => {
    const env = { OPENAI_API_KEY: undefined };
    await cm.fails(7, /not logged in.*OPENAI_API_KEY/, "start", "codex", { env });
    await cm.fails(7, /not logged in/, "start", "codex", "--", "-c", "model_provider=openai", { env });
    assert.match((await cm.run("doctor", "codex", { env })).stdout, /set OPENAI_API_KEY/);
  });

  await t.step("with hooks turned off the session warns, and refuses a review", async () => {
    cm.write(configOf(cm), cm.read(configOf(cm)).replace("plugins = false", "plugins = false, hooks = false"));
    const { id } = await cm.json("start", "codex");
    assert.match((await cm.events(id, "--type", "session.error"))[0].message, /turns hooks off/);
    assert.match((await cm.run("keys", id, "/review")).stderr, /without asking/);
  });
});

Deno.test("codex's terminal and its protocol share one conversation", async (t) => {
  await using cm = await withRealAgents();
  const config = cm.read(configOf(cm));
  const { id, agentSessionId } = await cm.json("start", "codex", "--mode", "hybrid");
  const shows = (text) => cm.ok("wait", id, "--text", text, "--timeout", 60);
  const type = async (text) => {
    await cm.ok("keys", id, text);
    await cm.ok("keys", id, "Enter");
  };
  const lastAnswer = async () => (await cm.events(id, "--type", "permission.resolved")).at(-1);

  await t.step("a message typed there is recorded, and so is an approval given there", async () => {
    await type("please @@run touch typed.txt");
    await shows("Yes, proceed");
    assert.doesNotMatch(await cm.ok("screen", id), /don't ask again/);
    await cm.ok("keys", id, "y");
    await cm.ok("wait", id);
    assert.ok(cm.exists("typed.txt"));
    assert.partialDeepStrictEqual(await lastAnswer(), { decision: "allow", frontend: "terminal" });
    assert.partialDeepStrictEqual(await cm.events(id, "--type", "message.user"), [
      { text: "please @@run touch typed.txt", frontend: "terminal" },
    ]);
  });

  await t.step("a refusal given there is recorded", async () => {
    await cm.ok("say", id, "@@run touch refused.txt");
    await shows("\\$ :; touch refused");
    await cm.ok("keys", id, "Escape");
    await cm.ok("wait", id);
    assert.partialDeepStrictEqual(await lastAnswer(), { decision: "deny", frontend: "terminal" });
    assert.ok(!cm.exists("refused.txt"));
  });

  await t.step("a grant left there shows in status", async () => {
    await cm.ok("say", id, `@@write ${cm.path("granted.txt")}`);
    await shows("don't ask again");
    await cm.ok("keys", id, "a");
    await cm.ok("wait", id);
    assert.deepEqual((await cm.json("status", id)).agentGrants, [`edit ${cm.path("granted.txt")}`]);
  });

  await t.step(
    "the session's socket refuses any program but the terminal, and codex's server listens nowhere",
    async () => {
      using client = Deno.createHttpClient({ proxy: { transport: "unix", path: `${cm.home}/run/${id}/tui` } });
      const response = await fetch("http://localhost/", { client });
      assert.deepEqual([response.status, await response.text()], [
        403,
        "This socket is for the session's terminal alone.\n",
      ]);
      assert.equal(Deno.statSync(`${cm.home}/run/${id}`).mode & 0o077, 0);
      assert.doesNotMatch(cm.read(`/proc/${(await cm.json("status", id)).pid}/cmdline`), /--listen/);
    },
  );

  await t.step("a question is answered there", async () => {
    await cm.ok("say", id, "@@ask");
    await shows("Which colour");
    await cm.ok("keys", id, "Enter");
    await shows("DONE: .*Red");
    assert.partialDeepStrictEqual(await cm.events(id, "--type", "input.resolved"), [{ answer: ["Red"] }]);
  });

  await t.step("it cannot turn asking off", async () => {
    await type("/permissions");
    await shows("Ask for approval|Failed to select");
    await cm.ok("keys", id, "Enter");
    await shows("Failed to select permissions");
  });

  await t.step("the session follows it to a new thread, which asks too", async () => {
    await using identified = cm.follow("logs", id, "--follow", "--json", "--type", "session.identified");
    await type("/clear");
    assert.notEqual(JSON.parse(await identified.next()).agentSessionId, agentSessionId);
    await cm.ok("say", id, "@@run touch fresh.txt");
    await shows("\\$ :; touch fresh");
    await cm.ok("allow", (await cm.requests(id))[0].id);
    await cm.ok("wait", id);
    assert.doesNotMatch(await cm.ok("screen", id), /Yes, proceed/);
    assert.ok(cm.exists("fresh.txt"));
    // The terminal makes this note by itself, the first time that it runs anywhere.
    assert.equal(withoutCodexNotes(cm.read(configOf(cm))), withoutCodexNotes(config));
  });

  await t.step("quitting it ends the session", async () => {
    await cm.ok("keys", id, "/quit");
    await cm.run("keys", id, "Enter");
    await cm.ok("wait", id, "--for", "exit", "--timeout", 60);
  });
});

Deno.test("an approved command that reaches beyond codex's workspace runs once", async () => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "codex");
  // codex's sandbox keeps .git read-only.
  await turnWith(cm, id, "@@run echo once >> count.txt && touch .git/mark", "allow");
  assert.deepEqual([cm.read("count.txt"), cm.exists(".git/mark")], ["once\n", true]);
});

Deno.test("history lists a conversation that codex had from a script", async () => {
  await using cm = await withRealAgents();
  assert.equal((await cm.exec(["codex", "exec", "@@say hello"])).code, 0);
  assert.partialDeepStrictEqual(await cm.json("history", "--agent", "codex"), [{
    title: "@@say hello",
    state: "external",
  }]);
});
