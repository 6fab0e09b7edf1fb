import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { TOOL_NAMES } from "../../lib/core/tool_names.ts";
import { withModel } from "../agent/fixture.ts";
import { until, watched } from "../monitor/fixture.ts";
import { nextOf } from "../run/fixture.ts";
import { killHard } from "../support/processes.ts";
import { BINARY, jsonLines } from "../support/sandbox.ts";
import { call, use, withMcpAgent } from "./fixture.ts";

Deno.test("an agent's command is asked about once, as a command, and the request outlives the daemon", async () => {
  await using cm = withMcpAgent();
  await using agent = await watched(cm);
  const { id } = agent;
  const tools = JSON.parse(await cm.ok("say", id, "tools", "--wait"));
  assert.deepEqual(tools.map(({ name }) => name), TOOL_NAMES);
  assert.match(tools[0].description, /Do not poll/);

  const command = "touch ran; echo hit; sleep 600";
  const turn = cm.ok("say", id, `ask mcp__codemonkey__Monitor\n${call("Monitor", { command })}`, "--wait");
  const { request } = await agent.next("permission.asked");
  assert.partialDeepStrictEqual(request, { kind: "command", tool: "Monitor", command, cwd: cm.project });
  await killHard(cm.daemonPid);
  assert.ok(!cm.exists("ran"));
  await cm.ok("allow", request.id);
  assert.match(await turn, /^allow_once\nStarted mon_1\..*Do not poll/);
  assert.match((await agent.next("message.wake")).text, /1: hit/);
  assert.deepEqual(jsonLines(cm.read(`${cm.home}/audit.jsonl`)).map((line) => [line.command, line.decision]), [[
    command,
    "allow",
  ]]);

  assert.match(await use(cm, id, "MonitorList"), /"id":"mon_1","state":"running"/);
  assert.match(await use(cm, id, "MonitorStop", { id: "mon_1" }), /"state":"stopped"/);
  assert.match(await use(cm, id, "Monitor", { command: "touch x", regex: "(?=a)" }), /^ERROR Cannot use the pattern/);
  assert.match(await use(cm, id, "Monitor", { command: "touch x", before: 201 }), /^ERROR .*before/);
});

Deno.test("nothing starts after a refusal or an abort, or under deny-all, and danger asks in any mode", async () => {
  await using cm = withMcpAgent();
  await using agent = await watched(cm, "--approve-all");
  const danger = { command: "touch ran; rm -rf build" };
  const refused = use(cm, agent.id, "Background", danger);
  const { request } = await agent.next("permission.asked");
  assert.equal(request.risk, "danger");
  await cm.ok("deny", request.id, "--reason", "not today");
  assert.match(await refused, /^ERROR .*not today/);

  await cm.ok("say", agent.id, call("Background", danger));
  await agent.next("permission.asked");
  await cm.ok("abort", agent.id);
  const strict = await cm.json("start", "fake", "--deny-all");
  assert.match(await use(cm, strict.id, "Background", { command: "ls" }), /^ERROR .*not allowed/);
  assert.deepEqual([await cm.json("perms"), await cm.json("jobs"), cm.exists("ran")], [[], [], false]);
});

Deno.test("a read-only session gets no server, and starts nothing by the command line either", async () => {
  await using cm = withMcpAgent();
  const { id } = await cm.json("start", "fake", "--read-only");
  assert.equal(await use(cm, id, "MonitorList"), "no server\n");
  assert.equal(await cm.ok("say", id, `run '${BINARY}' background ${id} -- ls`, "--wait"), "exit 1\n");
  assert.partialDeepStrictEqual(await cm.events(id, "permission.resolved"), [{
    decision: "deny",
    by: "read-only",
  }]);
});

Deno.test("where our server does not run, the agent works, and a tool by our name is asked about", async () => {
  await using cm = withMcpAgent();
  for (const env of [{ REJECTS_MCP: "1" }, { IGNORES_MCP: "1" }, {}]) {
    if (!Object.keys(env).length) cm.write(".codemonkey.json", '{"mcp": {"inject": false}}');
    await using agent = await watched(cm, { env });
    assert.equal(await use(cm, agent.id, "MonitorList"), "no server\n");
    await cm.ok("say", agent.id, "ask mcp__codemonkey__Monitor");
    assert.equal((await agent.next("permission.asked")).request.tool, "mcp__codemonkey__Monitor");
    await cm.ok("kill", agent.id);
  }
});

Deno.test("an agent that cannot wait for a person is notified of the outcome, also after a resume", async () => {
  await using cm = withMcpAgent();
  const { id } = await cm.json("start", "fake");
  await cm.ok("kill", id);
  await cm.ok("resume", id, { env: { PATIENCE_MS: "1500" } });
  await using events = cm.follow("logs", id, "--follow", "--json");
  assert.match(await use(cm, id, "Background", { command: "touch ran; sleep 600" }), /still waits/);
  await cm.ok("allow", (await cm.requests(id))[0].id);
  assert.match((await nextOf(events, "message.wake")).text, /<tool-result id="Background"[^]*Started bg_1/);
});

Deno.test("a run lasts until its job has woken the agent, and waiting is not a stall", async () => {
  await using cm = withMcpAgent();
  const prompt = [
    call("Background", { command: "sleep 3; echo built" }),
    call("Monitor", { command: "sleep 600", triggerTurn: false }),
  ].join("\n");
  const events = jsonLines(await cm.ok("exec", "fake", "--json", "--approve-all", "--idle-timeout", 2, prompt));
  assert.partialDeepStrictEqual(events.at(-1), { status: "completed", text: "heard" });
  assert.match(
    events.find(({ type }) => type === "message.assistant.done").text,
    /ends only when your jobs have ended/,
  );
  assert.deepEqual(events.filter(({ type }) => type === "monitor.exited").map(({ reason }) => reason), [
    "exited",
    "session",
  ]);

  await using run = cm.follow(
    "exec",
    "fake",
    "--json",
    "--approve-all",
    call("Background", { command: until("never") }),
  );
  await cm.ok("kill", (await nextOf(run, "turn.finished")).sessionId);
  assert.equal(JSON.parse((await run.rest()).at(-1)).status, "interrupted");
});

Deno.test("the built-in agent starts a job after one request, and is woken by its end", async () => {
  await using cm = await withModel();
  const { id } = await cm.json("start", "builtin");
  await using events = cm.follow("logs", id, "--follow", "--json");
  await cm.ok("say", id, '@@mcp Background {"command": "touch ran"}');
  const { request } = await nextOf(events, "permission.asked");
  assert.equal(request.command, "touch ran");
  await cm.ok("allow", request.id);
  assert.match((await nextOf(events, "message.wake")).text, /id="bg_1".* exitCode="0"/);
});

Deno.test("codemonkey mcp serves the session that it runs in, and outside one gives the reason", async () => {
  await using cm = withMcpAgent();
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: BINARY, args: ["mcp"], env: cm.env, cwd: cm.project }));
  const { isError, content } = await client.callTool({ name: "Background", arguments: { command: "touch ran" } });
  await client.close();
  assert.ok(isError);
  assert.match(content[0].text, /only for an agent that CodeMonkey hosts/);

  const clientInfo = { name: "sh", version: "1" };
  const lines = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { id: 2, method: "tools/call", params: { name: "Background", arguments: { command: "ls" } } },
  ];
  cm.write("calls", lines.map((line) => `${JSON.stringify({ jsonrpc: "2.0", ...line })}\n`).join(""));
  const { id } = await cm.shell(`cat calls - | env -u CODEMONKEY_HOSTED_BY '${BINARY}' mcp`);
  await cm.ok("wait", id, "--text", "Started bg_1");
});
