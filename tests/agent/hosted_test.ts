import assert from "node:assert/strict";
import manifest from "../../deno.json" with { type: "json" };
import { AgentClient } from "../../lib/agent/mod.ts";
import { turnWith } from "../support/contract.ts";
import { eventually, gone, killHard } from "../support/processes.ts";
import { BINARY, jsonLines, ROOT, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { call, KEY, listen, withModel } from "./fixture.ts";

const ECHO = {
  command: Deno.execPath(),
  args: ["run", "-A", "--no-lock", "--node-modules-dir=manual", `${ROOT}/tests/agent/mcp_echo.ts`],
};
const say = (cm, id, text) => cm.ok("say", id, text, "--wait");

Deno.test("without a key, start, doctor and the protocol say what to set", async () => {
  await using cm = new Sandbox();
  const message = /Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or "builtin.provider"/;
  await assert.rejects(AgentClient.spawn([BINARY, "agent"], { cwd: cm.project, env: cm.env }), {
    code: -32000,
    message,
  });
  assert.ok(!cm.exists(`${cm.home}/daemon.pid`));

  await cm.fails(7, message, "start", "builtin");
  const health = async (env) => JSON.parse((await cm.run("doctor", "builtin", "--json", { env })).stdout).agents[0];
  assert.partialDeepStrictEqual(await health({}), { status: "logged-out", version: manifest.version });
  cm.configure({ builtin: { hooks: { on_session_start: ["touch hooked"] } } });
  assert.equal((await health({ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: "http://127.0.0.1:9" })).status, "ready");
  assert.deepEqual([cm.exists("hooked"), cm.exists(`${cm.home}/transcripts`)], [false, false]);
  cm.configure({ builtin: { rules: { deny: ["bash(rm *)"] } } });
  await cm.fails(2, /builtin\.rules\.deny\.0.*Tool\(pattern\)/, "start", "builtin");
});

Deno.test("the host's mode holds for every kind of action, and each is asked about once", async () => {
  await using cm = await withModel({ builtin: { mcpServers: { local: ECHO } } });
  let fetched = 0;
  const url = listen(cm, () => new Response(`page ${++fetched}`));
  const everything = [
    call("Read", { file_path: "README.md" }),
    call("Grep", { pattern: "demo" }),
    call("Write", { file_path: "new.txt", content: "new" }),
    call("Bash", { command: "touch ran" }),
    call("WebFetch", { url }),
    call("mcp__local__echo", { text: "hi" }),
    call("Task", { description: "Delegate", prompt: "@@run touch delegated" }),
  ].join("\n");
  const kinds = ["read", "read", "edit", "command", "fetch", "tool", "command"];
  const decisions = async (id) => (await cm.events(id, "permission.resolved")).map((it) => it.decision);

  for (const [mode, reads] of [["deny-all", "deny"], ["read-only", "allow"]]) {
    cm.configure({ permission: { mode }, builtin: { mcpServers: { local: ECHO }, rules: { allow: ["*"] } } });
    const { id } = await cm.json("start", "builtin");
    await say(cm, id, everything);
    assert.deepEqual(await decisions(id), kinds.map((kind) => kind === "read" ? reads : "deny"));
    await cm.ok("kill", id);
  }
  assert.deepEqual([fetched, await cm.git("status", "--short")], [0, ""]);

  cm.configure({ builtin: { mcpServers: { local: ECHO } } });
  const { id } = await cm.json("start", "builtin", "--ask");
  const turn = say(cm, id, everything);
  for (const kind of kinds) {
    const [request] = await cm.requests(id);
    assert.equal(request.kind, kind);
    await cm.ok("allow", request.id);
  }
  assert.match(await turn, /1\tdemo.*README.md:1:demo.*Created.*page 1.*echoed hi without the key/s);
  assert.equal((await decisions(id)).length, kinds.length);
  assert.ok(cm.exists("delegated"));
  assert.equal((await cm.events(id, "tool.started")).filter(({ subagent }) => subagent).length, 1);
});

Deno.test("per-tool rules reach the host, and approve nothing dangerous", async () => {
  const rules = { allow: ["Bash", "Write(docs/*)"], ask: ["Read(README.md)"], deny: ["Bash(mkdir *)"] };
  await using cm = await withModel({ builtin: { rules } });
  const { id } = await cm.json("start", "builtin");
  await say(cm, id, `@@run touch a\n@@write ${cm.path("docs/a")}`);
  const audited = jsonLines(await cm.ok("audit", "--json")).flat();
  assert.deepEqual(audited.map(({ rule, by }) => `${by} ${rule}`), ["rule Bash", "rule Write(docs/*)"]);
  assert.match(await say(cm, id, "@@run env X=1 mkdir b"), /rule "Bash\(mkdir \*\)" denies/);
  const risk = async (message) => (await turnWith(cm, id, message, "deny")).request.risk;
  assert.deepEqual([await risk("@@run git clean -fd"), await risk('@@run eval "$X"')], ["danger", "unknown"]);
  const { request, reply } = await turnWith(
    cm,
    id,
    call("Read", { file_path: "README.md" }),
    "deny",
    "--reason",
    "not now",
  );
  assert.deepEqual([request.risk, /not now/.test(reply)], ["normal", true]);
});

Deno.test("a project file counts once it is trusted, also in a worktree and under another home", async () => {
  await using cm = await withModel();
  cm.env.CODEMONKEY_HOME = `${cm.root}/elsewhere`;
  Deno.mkdirSync(`${cm.root}/cache`);
  Deno.symlinkSync(`${cm.env.XDG_CACHE_HOME}/codemonkey`, `${cm.root}/cache/codemonkey`);
  cm.env.XDG_CACHE_HOME = `${cm.root}/cache`;
  const builtin = {
    model: "theirs",
    hooks: { on_session_end: [`touch ${cm.root}/hooked`] },
    disabledTools: ["WebFetch"],
  };
  cm.write(".codemonkey.json", JSON.stringify({ builtin }));
  const seen = async () => {
    const { id } = await cm.json("start", "builtin", "--sandbox", "worktree", "--approve-all");
    assert.doesNotMatch(await say(cm, id, "@@run env | grep -E 'DENO|_KEY' || echo clean"), /DENO|KEY/);
    await cm.ok("kill", id);
    const { model, tools } = cm.model.requests.at(-1);
    return [model === "theirs", cm.exists(`${cm.root}/hooked`), tools.some(({ name }) => name === "WebFetch")];
  };
  assert.deepEqual(await seen(), [false, false, false]);
  await cm.ok("trust");
  assert.deepEqual(await seen(), [true, true, false]);
  assert.ok(!cm.exists(`${cm.userHome}/.codemonkey/transcripts`) && !cm.exists(`${cm.env.XDG_CACHE_HOME}/deno`));
});

Deno.test("a hosted session", async (t) => {
  await using cm = await withModel({ builtin: { models: ["second"] } });
  const { id, pid } = await cm.json("start", "builtin", "--approve-all", "--model", "first");
  const lastError = async () => (await cm.events(id, "turn.finished")).at(-1).error;

  await t.step("chooses its model", async () => {
    await say(cm, id, "hello");
    await cm.ok("set", id, "model", "second");
    await say(cm, id, "hello");
    assert.deepEqual(cm.model.requests.map(({ model }) => model), ["first", "second"]);
  });

  await t.step("shows retries, and distinguishes a rate limit from a bad key", async () => {
    const busy = (wait) =>
      Response.json({ error: { message: "busy" } }, { status: 429, headers: { "retry-after": wait } });
    cm.model.next.push(busy("0.01"), busy("3600"));
    assert.equal((await cm.run("say", id, "hello", "--wait")).code, 6);
    assert.partialDeepStrictEqual(await cm.events(id, "turn.retrying"), [{ attempt: 1, limit: true }]);
    assert.ok(Date.parse((await lastError()).resetsAt) > Date.now() + 3000_000);
    await cm.run("say", id, "@@http 401", "--wait");
    assert.equal((await lastError()).kind, "auth");
  });

  await t.step("only reads in plan mode, until a person accepts the plan", async () => {
    await cm.ok("set-mode", id, "plan");
    assert.match(await say(cm, id, "@@run touch early\n@@run cat README.md"), /Plan mode only allows reading.*demo/);
    for (const [answer, reply] of [["Use tabs", /not accepted.*Use tabs/], ["1", /was accepted/]]) {
      await cm.ok("say", id, call("ExitPlanMode", { plan: "Touch a file" }));
      assert.match((await cm.json("wait", id, "--for", "input")).question.text, /^Touch a file\n\nAccept/);
      assert.match(await say(cm, id, answer), reply);
    }
    await say(cm, id, "@@run touch late");
    assert.deepEqual([cm.exists("early"), cm.exists("late")], [false, true]);
  });

  await t.step("shows its task list, and keeps the key out of every record", async () => {
    const todos = [{ content: "Look", status: "completed" }, { content: "Mend", status: "in_progress" }];
    cm.write("notes.txt", `key ${KEY}\n`);
    const script = [call("TodoWrite", { todos }), call("Read", { file_path: "notes.txt" }), "@@run cat notes.txt"];
    script.push(call("Edit", { file_path: "notes.txt", old_string: "key ", new_string: "Key " }));
    assert.match(await say(cm, id, script.join("\n")), /\[x\] Look\n\[>\] Mend.*secret hidden: API key/);
    assert.equal(cm.read("notes.txt"), `Key ${KEY}\n`);
    assert.equal((await cm.exec(["grep", "-rl", KEY, cm.home])).stdout, "");
  });

  await t.step("kills its command when it is killed, and resumes with the gap explained", async () => {
    await cm.ok("say", id, "@@run sleep 300 & echo $! > pid.tmp; mv pid.tmp pid; wait");
    await eventually(() => cm.exists("pid"), "the command had started");
    await killHard(pid);
    await gone(Number(cm.read("pid")));
    await cm.ok("wait", id, "--for", "exit");
    assert.equal((await cm.json("resume", id)).restored, true);
    assert.match(await say(cm, id, "go on"), /This call was interrupted/);
    assert.match(await cm.ok("keys", id, "/compact"), /replaced by a summary/);
  });
});

Deno.test("a job cannot bypass a rule for Bash, or a disabled Bash", async () => {
  await using cm = await withModel({
    builtin: { rules: { deny: ["Bash(touch denied)"], ask: ["Bash(touch asked)"] } },
  });
  const job = (command) => call("mcp__codemonkey__Background", { command });
  const { id } = await cm.json("start", "builtin", "--approve-all");
  assert.match(await say(cm, id, job("touch denied")), /rule "Bash\(touch denied\)" denies this/);
  await cm.ok("say", id, job("touch asked"));
  await cm.ok("deny", (await cm.requests(id))[0].id);
  await cm.ok("wait", id);
  assert.deepEqual(await cm.json("jobs", id), []);
  assert.match(await say(cm, id, job("true")), /Started bg_1/);

  cm.configure({ builtin: { disabledTools: ["Bash"] } });
  await cm.ok("exec", "builtin", "hello");
  const offered = cm.model.requests.at(-1).tools.map(({ name }) => name).join(" ");
  assert.match(offered, /__MonitorList/);
  assert.doesNotMatch(offered, /__(Monitor|Background)\b/);
});

Deno.test("what a rule, a hook or plan mode refuses is audited, and nobody is asked", async () => {
  const hook = `grep -q hooked && echo '{"decision": "block", "reason": "not today"}'; true`;
  const rules = { deny: ["Bash(touch denied)", "Edit(vendor/*)", "Task"] };
  await using cm = await withModel({ builtin: { rules, hooks: { pre_tool_use: [hook] } } });
  const { id } = await cm.json("start", "builtin", "--approve-all");
  const script = [
    "@@run touch denied",
    `@@write ${cm.path("vendor/a")}`,
    call("mcp__codemonkey__Background", { command: "touch denied" }),
    call("Task", { description: "Delegate", prompt: "hello" }),
    "@@run touch hooked",
  ];
  assert.match(await say(cm, id, script.join("\n")), /(denies this.*){4}not today/s);
  await cm.ok("set-mode", id, "plan");
  await say(cm, id, "@@run touch planned");

  const audited = await cm.json("audit");
  assert.deepEqual(audited.map(({ decision, by, kind }) => `${decision} ${by} ${kind}`), [
    "deny rule command",
    "deny rule edit",
    "deny rule tool",
    "deny rule tool",
    "deny hook command",
    "deny plan command",
  ]);
  assert.partialDeepStrictEqual(audited[0], {
    command: "touch denied",
    reason: `The user's rule "Bash(touch denied)" denies this.`,
  });
  assert.ok((await cm.events(id, "permission.asked")).every(({ automatic }) => automatic));
  assert.equal(await cm.git("status", "--short"), "");
});

Deno.test("a project's hooks and servers run only once trusted, and never in a read-only session", async () => {
  using _ = realServices();
  await using cm = await withModel();
  const builtin = {
    hooks: { on_session_start: ["touch ../hooked"] },
    mcpServers: { theirs: { command: "touch", args: ["../served"] } },
  };
  cm.write(".codemonkey.json", JSON.stringify({ builtin }));
  const ran = async (...flags) => {
    const { code, stderr } = await cm.run("exec", "builtin", "hello", ...flags);
    assert.equal(code, 0, stderr);
    return [cm.exists("../hooked"), cm.exists("../served"), /\.codemonkey\.json/.test(stderr)];
  };
  assert.deepEqual(await ran("--deny-all"), [false, false, true]);
  await cm.ok("trust");
  assert.deepEqual(await ran("--read-only"), [false, false, true]);
  assert.deepEqual(await ran(), [true, true, false]);
});

Deno.test("a mention or a link is only text, so a file reaches the model by a judged read or not at all", async () => {
  await using cm = await withModel();
  const outside = cm.write(`${cm.root}/outside.txt`, "hush-outside");
  cm.write(".env", "hush-inside");
  await cm.ok("exec", "builtin", `See @.env, @${outside} and file://${outside}`, "--read-only");
  assert.match(JSON.stringify(cm.model.requests), /See @\.env/);
  assert.doesNotMatch(JSON.stringify(cm.model.requests), /hush/);
});
