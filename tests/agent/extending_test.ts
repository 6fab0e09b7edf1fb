import { McpServer } from "@modelcontextprotocol/server";
import assert from "node:assert/strict";
import * as z from "zod";
import { AgentClient, serve } from "../../lib/agent/mod.ts";
import { HOOK_EVENTS } from "../../lib/config/builtin.ts";
import { eventually, gone, killHard } from "../support/processes.ts";
import { BINARY, jsonLines, ROOT } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { call, KEY, withModel } from "./fixture.ts";

const facts = (...facts) => ({ text: `\`\`\`json\n${JSON.stringify({ facts })}\n\`\`\`` });

Deno.test("hooks see each event, and can rewrite a prompt, block, and send the agent back to work", async () => {
  const audit = Object.fromEntries(HOOK_EVENTS.map((event) => [event, ["cat >> ../audit.jsonl"]]));
  await using cm = await withModel({ builtin: { hooks: audit } });
  const objections = [{ decision: "block", reason: "@@say checked" }];
  const agent = await cm.agent({
    hooks: {
      on_session_start: [`echo '{"context": "On branch main"}'`],
      on_user_prompt_submit: [
        ({ prompt }) => prompt === "no" ? { decision: "block", reason: "Not that" } : { prompt: `@@run ${prompt}` },
      ],
      on_stop: [() => objections.pop()],
    },
  });
  assert.partialDeepStrictEqual(await agent.run("echo '$(hi)'"), { text: "checked", turns: 3 });
  assert.partialDeepStrictEqual(await agent.run("no"), { text: "Not that", stopReason: "blocked" });
  await agent.close();
  const [start, submit, before, after, ...rest] = jsonLines(cm.read(`${cm.root}/audit.jsonl`));
  assert.deepEqual([start, submit, before, after, rest[0], rest.at(-1)].map(({ event }) => event), HOOK_EVENTS);
  assert.partialDeepStrictEqual(after, { session_id: agent.id, tool_name: "Bash", tool_output: "$(hi)\n" });
  assert.match(JSON.stringify(cm.model.requests[0].messages), /On branch main/);
});

Deno.test("a pre_tool_use hook that objects or fails in any way blocks the tool", async () => {
  await using cm = await withModel();
  const guards = [
    [`echo '{"decision": "deny", "reason": "Frozen"}'`, /Frozen/],
    ["echo Broken >&2; exit 1", /exit code 1. Broken/],
    ["echo fine", /not JSON/],
    [`echo '{"decision": "nope"}'`, /decision/],
    ["sleep 300", /no answer within/, 50],
    [() => new Promise(() => {}), /no answer within/, 50],
    [() => Promise.reject(new Error("Thrown")), /Thrown/],
  ];
  for (const [hook, reason, hookTimeoutMs] of guards) {
    const { use } = await cm.agent({ hooks: { pre_tool_use: [hook] }, hookTimeoutMs });
    assert.match((await use("Write", { file_path: "a", content: "long ".repeat(100_000) })).output, reason);
  }
  assert.ok(!cm.exists("a"));
});

Deno.test("dead MCP servers do not stop a live one, whose tools are checked and kept current", async () => {
  await using cm = await withModel();
  const server = new McpServer({ name: "sums", version: "1" });
  const answer = (text) => ({ content: [{ type: "text", text: `${text}` }] });
  server.registerTool("add.up", { inputSchema: z.object({ a: z.number() }) }, ({ a }) => answer(a + 1));
  const agent = await cm.agent({
    mcpServers: {
      missing: { command: "no-such-program" },
      dies: { command: "sh", args: ["-c", "echo Broken >&2"] },
      wrong: { url: `${cm.model.url}/mcp`, command: "sh" },
      sums: { server },
    },
  });
  assert.equal((await agent.use("mcp__sums__add_up", { a: 1 })).output, "2");
  assert.match((await agent.use("mcp__sums__add_up", { a: "1" })).output, /not valid.*must be number/s);
  const warnings = agent.ofType("warning").map(({ message }) => message).sort();
  assert.match(warnings.join("\n"), /^.*"dies".*Broken\n.*"missing".*\n.*"wrong".*either.*$/);
  server.registerTool("later", {}, () => answer("here"));
  await eventually(async () => (await agent.use("mcp__sums__later")).ok, "the new tool was offered");
});

Deno.test("memory is learnt, recalled, consolidated and forgotten, and holds no secret", async () => {
  await using cm = await withModel();
  const session = async (memory, ...answers) => {
    cm.model.requests.length = 0;
    const agent = await cm.agent({ memory });
    await agent.run("@@run cat README.md");
    cm.model.next.push(...answers);
    await agent.close();
    return cm.model.requests;
  };
  const remembered = async () => (await cm.json("memory", "list")).map(({ text }) => text).sort();
  assert.equal((await session(false)).length, 2);
  assert.match((await cm.run("memory", "list")).stderr, /Memory is off/);

  const [, , learning] = await session(true, facts("Tests run with make.", `It is ${KEY}.`, "Use password=hunter2."));
  assert.doesNotMatch(JSON.stringify(learning.messages), /tool result/);
  assert.deepEqual(await remembered(), ["Tests run with make."]);
  const many = (from) => facts(...Array.from({ length: 10 }, (_, index) => `Fact ${from + index}.`));
  assert.match((await session(true, many(0)))[0].system[0].text, /- Tests run with make\./);
  await session(true, many(10), facts("Tests run with make.", "Many facts."));
  assert.deepEqual(await remembered(), ["Many facts.", "Tests run with make."]);

  const [{ id }] = await cm.json("memory", "list");
  await cm.fails(3, /does not match exactly one memory/, "memory", "forget", id, "nonesuch");
  await cm.fails(2, /--all/, "memory", "forget");
  assert.equal(await cm.ok("memory", "forget", id.slice(0, 6)), "Forgot 1 fact.\n");
  assert.equal((await cm.json("memory", "forget", "--all")).length, 1);
  assert.deepEqual([await remembered(), cm.exists(`${cm.home}/daemon.pid`)], [[], false]);
});

Deno.test("a killed agent's command dies with it, and the next session learns from its conversation", async () => {
  using _ = realServices();
  await using cm = await withModel({ builtin: { memory: true }, config: { permission: { mode: "approve-all" } } });
  await using client = await AgentClient.spawn([BINARY, "agent"], cm.options);
  const run = assert.rejects(client.run("@@run sleep 300 & echo $PPID $! > pid.tmp; mv pid.tmp pid; wait"));
  await eventually(() => cm.exists("pid"), "the command had started");
  const [agentPid, sleepPid] = cm.read("pid").split(" ").map(Number);
  await killHard(agentPid);
  await Promise.all([run, gone(sleepPid)]);
  cm.model.next.push(facts("Builds are slow."));
  await (await cm.agent()).run("hello");
  assert.match(cm.model.requests.at(-1).system[0].text, /Builds are slow/);
});

const TRANSPORTS = {
  "in this process": (cm, options) => AgentClient.inProcess({ cwd: cm.project, ...options }, cm.options),
  "over stdio": (cm, options) => AgentClient.spawn([BINARY, "agent"], { ...cm.options, ...options }),
};
for (const [name, connect] of Object.entries(TRANSPORTS)) {
  Deno.test(`the client drives the server ${name}`, async () => {
    await using cm = await withModel();
    const [asked, events] = [[], []];
    const approve = ({ call, needsPerson }) => asked.push(call.title) && { allow: !needsPerson, reason: "too risky" };
    await using client = await connect(cm, { approve, ask: ({ options }) => [options[1].label] });
    const job = call("Task", { description: "Job", prompt: "@@say done", run_in_background: true });
    const script = `@@run cat README.md\n@@run touch a\n@@run git clean -fd\n@@ask\n${job}`;
    assert.equal((await client.run(script, { onStream: (event) => events.push(event) })).stopReason, "end_turn");
    assert.deepEqual(asked, ["touch a", "git clean -fd"]);
    assert.match(events.map(({ output }) => output).join(), /demo.*too risky.*Blue/s);
    assert.partialDeepStrictEqual(events, [{ type: "subagent.finished", text: "done" }]);

    const cancel = new AbortController();
    const cancelled = await client.run("@@slow 100", { signal: cancel.signal, onStream: () => cancel.abort() });
    assert.equal(cancelled.stopReason, "cancelled");
    await assert.rejects(client.run("@@limit"), { name: "ModelError", kind: "limit" });
    await client.close();
    await using again = await connect(cm, { resume: client.id });
    assert.partialDeepStrictEqual(await again.run("@@recall touch a"), { text: "remembered", turns: 1 });
  });
}

Deno.test("the manual's example runs as it is shown", async () => {
  await using cm = await withModel();
  assert.ok(cm.read(`${ROOT}/docs/embedding.md`).includes(cm.read(`${ROOT}/examples/embed.ts`)));
  const deno = [Deno.execPath(), "run", "-A", "--no-lock", "--node-modules-dir=manual"];
  const { stdout, stderr } = await cm.exec([
    ...deno,
    `${ROOT}/examples/embed.ts`,
    `${call("mcp__clock__now")}\n@@run touch a`,
  ]);
  assert.equal(stderr, "[mcp__clock__now]\n[Bash]\n");
  assert.match(stdout, /^DONE: 20\S+Z \| Permission was denied.*\n\(end_turn after 2 turns\)\n$/);
});

Deno.test("facts are not merged into one that is too long to keep", async () => {
  await using cm = await withModel({ builtin: { memory: true } });
  const many = (from) => facts(...Array.from({ length: 10 }, (_, index) => `Fact ${from + index}.`));
  for (const answers of [[many(0)], [many(10), facts("Fact 0.", "All the others. ".repeat(40))]]) {
    await using agent = await cm.agent();
    await agent.run("hello");
    cm.model.next.push(...answers);
  }
  assert.equal((await cm.json("memory", "list")).length, 20);
});

Deno.test("an already aborted signal stops a client's run, and a server", async () => {
  await using cm = await withModel();
  const signal = AbortSignal.abort();
  await using client = await AgentClient.inProcess({ cwd: cm.project }, cm.options);
  assert.equal((await client.run("hello", { signal })).stopReason, "cancelled");
  await serve({ readable: new ReadableStream(), writable: new WritableStream() }, { ...cm.options, signal });
});
