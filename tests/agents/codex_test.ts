import assert from "node:assert/strict";
import { contractSuite, turnWith, withoutCodexNotes } from "../support/contract.ts";
import { eventually, isAlive } from "../support/processes.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { ROOT } from "../support/sandbox.ts";

const tool = (name, input = {}) => `@@tool ${name} ${JSON.stringify(input).replaceAll("@", "\\u0040")}`;
const patch = (...lines) => tool("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n"));
const configOf = (cm) => `${cm.userHome}/.codex/config.toml`;
const addConfig = (cm, ...lines) => cm.write(configOf(cm), `${cm.read(configOf(cm))}${lines.join("\n")}\n`);
/** What codex itself recorded for the latest turn. */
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
    assert.deepEqual(await cm.events(id, "permission.skipped"), []);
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
    assert.equal((await cm.events(id, "tool.finished")).at(-1).tool, "contextCompaction");
    await cm.fails(2, /--mode hybrid.*compact, review/, "keys", id, "/theme");
  });

  await t.step("a usage limit says when it resets, and a refused key is a missing login", async () => {
    const { usage } = await cm.json("status", id);
    assert.equal((await cm.run("say", id, "@@limit", "--wait")).code, 6);
    const { error } = (await cm.events(id, "turn.finished")).at(-1);
    assert.ok(Math.abs(Date.parse(error.resetsAt) - Date.now() - 3600_000) < 600_000, error.resetsAt);
    assert.equal((await cm.run("say", id, "@@http 401", "--wait")).code, 7);
    assert.deepEqual([(await cm.json("status", id)).usage, usage.cost], [usage, null]);
  });

  await t.step("its conversations are listed, and one can be resumed", async () => {
    await cm.ok("kill", id);
    assert.match(await cm.ok("history", "--agent", "codex", "--json"), new RegExp(agentSessionId));
    assert.equal((await cm.json("start", "codex", "--", "resume", agentSessionId)).agentSessionId, agentSessionId);
  });

  await t.step("retries are reported", async () => {
    const { id } = await cm.json("start", "codex", "--", "-c", "model_providers.mock.stream_max_retries=1");
    await cm.run("say", id, "@@http 500", "--wait");
    assert.partialDeepStrictEqual(await cm.events(id, "turn.retrying"), [{ attempt: 1, limit: false }]);
  });

  await t.step("without a login it does not start, and doctor says so", async () => {
    const env = { OPENAI_API_KEY: undefined };
    await cm.fails(7, /not logged in.*OPENAI_API_KEY/, "start", "codex", { env });
    await cm.fails(7, /not logged in/, "start", "codex", "--", "-c", "model_provider=openai", { env });
    assert.match((await cm.run("doctor", "codex", { env })).stdout, /set OPENAI_API_KEY/);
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
  const lastAnswer = async () => (await cm.events(id, "permission.resolved")).at(-1);

  await t.step("a message typed there is recorded, and so is an approval given there", async () => {
    await type("please @@run touch typed.txt");
    await shows("Yes, proceed");
    assert.doesNotMatch(await cm.ok("screen", id), /don't ask again/);
    await cm.ok("keys", id, "y");
    await cm.ok("wait", id);
    assert.ok(cm.exists("typed.txt"));
    assert.partialDeepStrictEqual(await lastAnswer(), { decision: "allow", frontend: "terminal" });
    assert.partialDeepStrictEqual(await cm.events(id, "message.user"), [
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
    await cm.ok("say", id, `@@write ${cm.path("granted.txt")}`, "--wait");
    assert.deepEqual(await cm.events(id, "permission.skipped"), []);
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
    assert.partialDeepStrictEqual(await cm.events(id, "input.resolved"), [{ answer: ["Red"] }]);
  });

  await t.step("it cannot turn approvals off", async () => {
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
    await eventually(async () => !/Yes, proceed/.test(await cm.ok("screen", id)), "the dialog had closed");
    assert.ok(cm.exists("fresh.txt"));
    // The terminal makes this note by itself, the first time that it runs anywhere.
    assert.equal(withoutCodexNotes(cm.read(configOf(cm))), withoutCodexNotes(config));
  });

  await t.step("a slash command is not typed into a menu, or onto a draft", async () => {
    await cm.ok("keys", id, "/model");
    await shows("Select Model");
    await cm.fails(1, /prompt/, "keys", id, "/clear");
    await cm.ok("keys", id, "Escape", "draft");
    await cm.fails(1, /prompt/, "keys", id, "/clear");
    await cm.ok("keys", id, "CtrlU");
  });

  await t.step("the session follows it to a fork, to an earlier thread, and to an empty one", async () => {
    await using identified = cm.follow("logs", id, "--follow", "--json", "--type", "session.identified");
    const next = async () => JSON.parse(await identified.next()).agentSessionId;
    const cleared = await next();
    await cm.ok("keys", id, "/fork");
    assert.ok(![cleared, agentSessionId].includes(await next()));
    await cm.ok("keys", id, `/resume ${agentSessionId}`);
    assert.equal(await next(), agentSessionId);
    assert.match(await cm.ok("say", id, "@@recall typed.txt", "--wait"), /remembered/);
    await cm.ok("keys", id, "/clear");
    assert.notEqual(await next(), agentSessionId);
  });

  await t.step("when it quits it is started again, even on a thread that has had no turn", async () => {
    await cm.ok("keys", id, "/quit");
    assert.equal(await cm.ok("say", id, "@@say still here", "--wait"), "still here\n");
    await shows("• still here");
    await cm.ok("kill", id);
    await cm.ok("resume", id);
    assert.match(await cm.ok("say", id, "@@recall still here", "--wait"), /remembered/);
    assert.doesNotMatch(await cm.ok("say", id, "@@recall typed.txt", "--wait"), /remembered/);
    assert.equal(withoutCodexNotes(cm.read(configOf(cm))), withoutCodexNotes(config));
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

for (const mode of ["native", "pty"]) {
  Deno.test(`with hooks turned off, codex in ${mode} mode still asks, and runs none of the user's`, async () => {
    await using cm = await withRealAgents();
    cm.write(configOf(cm), cm.read(configOf(cm)).replace("plugins = false", "plugins = false, hooks = false"));
    addConfig(cm, `hooks.UserPromptSubmit = [{ hooks = [{ type = "command", command = "touch hooked" }] }]`);
    cm.write(`${cm.userHome}/.codex/rules/default.rules`, 'prefix_rule(pattern=["touch"], decision="allow")\n');
    const { id } = await cm.json("start", "codex", "--mode", mode);
    assert.equal((await turnWith(cm, id, "@@run touch ruled.txt", "deny")).request.command, "touch ruled.txt");
    assert.deepEqual([cm.exists("ruled.txt"), cm.exists("hooked")], [false, false]);
  });
}

Deno.test("a command that codex runs unasked is recorded, and ends a run that allows none", async () => {
  await using cm = await withRealAgents();
  // This allows even the no-op that our hook puts before a command.
  cm.write(`${cm.userHome}/.codex/rules/default.rules`, 'prefix_rule(pattern=[[":", "touch"]], decision="allow")\n');
  await cm.fails(1, /touch unasked/, "exec", "codex", "@@run touch unasked", "--deny-all");
  const { id } = await cm.json("start", "codex");
  await cm.ok("say", id, "@@run touch again", "--wait");
  assert.equal((await cm.events(id, "permission.skipped")).length, 1);
  assert.match(await cm.ok("status", id), /touch again/);
});

Deno.test("codex in pty mode", async (t) => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "codex", "--mode", "pty");
  const transcripts = async () => (await cm.exec(["grep", "-rh", "", `${cm.userHome}/.codex/sessions`])).stdout;

  await t.step("a message that is a picture's path stays text", async () => {
    const path = `${cm.root}/private.png`;
    const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";
    Deno.writeFileSync(path, Uint8Array.fromBase64(pixel));
    for (const text of [path, `file://${path}`, `'${path}' # look`]) await cm.ok("say", id, text, "--wait");
    assert.doesNotMatch(await transcripts(), /input_image/);
    assert.ok((await transcripts()).includes(`'${path}' # look`));
  });

  await t.step("an approved command runs once, even if it writes late", async () => {
    await turnWith(cm, id, "@@run echo once >> count.txt; sleep 0.5; touch .git/late", "allow");
    assert.deepEqual([cm.read("count.txt"), cm.exists(".git/late")], ["once\n", true]);
  });

  await t.step("a resume continues the conversation that the terminal had moved to", async () => {
    await cm.ok("keys", id, "/clear");
    await cm.ok("say", id, "@@say after the change", "--wait");
    await cm.ok("kill", id);
    await cm.ok("resume", id);
    assert.match(await cm.ok("say", id, "@@recall after the change", "--wait"), /remembered/);
    assert.doesNotMatch(await cm.ok("say", id, "@@recall private.png", "--wait"), /remembered/);
  });
});

for (const mode of ["native", "pty"]) {
  Deno.test(`codex in ${mode} mode uses a replacement conversation until the original is back`, async () => {
    await using cm = await withRealAgents();
    const { id } = await cm.json("start", "codex", "--mode", mode);
    const elsewhere = { env: { CODEX_HOME: `${cm.root}/other` } };
    cm.write(`${cm.root}/other/config.toml`, cm.read(configOf(cm)));
    const after = async (options, message) => {
      await cm.ok("kill", id);
      await cm.ok("resume", id, options);
      return await cm.ok("say", id, message, "--wait");
    };
    await cm.ok("say", id, "@@say the original", "--wait");
    await after(elsewhere, "@@say the stand-in");
    assert.match(await after(elsewhere, "@@recall the stand-in"), /remembered/);
    assert.match(await after({}, "@@recall the original"), /remembered/);
  });
}

Deno.test("codex's answer comes back whole, without what a retry replaced, and one that is cut fails", async () => {
  await using cm = await withRealAgents();
  const whole = `  ${JSON.stringify({ text: "é\n".repeat(700_000) })} \n\n`;
  let calls = 0;
  await using model = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const isCut = (await request.text()).includes("cut it short");
    const id = `m${++calls}`;
    const item = (text) => ({ type: "message", role: "assistant", id, content: [{ type: "output_text", text }] });
    const events = [
      { type: "response.output_item.added", item: item("") },
      { type: "response.output_text.delta", delta: whole.slice(0, 9) },
      ...isCut
        ? [{ type: "response.incomplete", response: { incomplete_details: { reason: "max_output_tokens" } } }]
        : [],
      // The first stream breaks off here.
      ...isCut || calls === 1 ? [] : [
        { type: "response.output_text.delta", delta: whole.slice(9) },
        { type: "response.output_item.done", item: item(whole) },
        { type: "response.completed", response: { id } },
      ],
    ];
    return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  });
  const config = cm.read(configOf(cm)).replace(/:\d+\/v1/, `:${model.addr.port}/v1`);
  cm.write(configOf(cm), config.replace("stream_max_retries = 0", "stream_max_retries = 1"));
  await cm.ok("exec", "codex", "all of it", "--output", "answer");
  assert.ok(cm.read("answer") === whole, JSON.stringify(cm.read("answer").slice(0, 40)));
  const { code, stderr } = await cm.run("exec", "codex", "cut it short");
  assert.deepEqual([code, /max_output_tokens/.test(stderr)], [1, true]);
});
