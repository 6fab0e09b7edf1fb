import assert from "node:assert/strict";
import { jsonLines } from "../../support/sandbox.ts";
import { behaving, CANCELLED, FAKE, NO, ONCE, perform, permission, reply, settle, withFake } from "./fixture.ts";

Deno.test("an agent given as a shell line replies, and each request is allowed once or refused", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "--agent", FAKE);
  assert.equal(await cm.ok("say", id, "你好", "--wait"), "你好\n");

  const path = cm.write("a.txt", "old\n");
  const edit = permission({ kind: "edit", content: [{ type: "diff", path, oldText: null, newText: "new\n" }] });
  const turn = perform(cm, id, edit, edit);
  const request = await settle(cm, id, "allow");
  assert.partialDeepStrictEqual(request, { kind: "edit", paths: [path] });
  assert.match(request.diff, /^-old\n\+new$/m);
  await settle(cm, id, "deny");
  assert.deepEqual(await turn, [ONCE, NO]);
});

Deno.test("a turn's tools, tokens and failures become events", async (t) => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  const failing = (step) => cm.run("say", id, JSON.stringify([step]), "--wait");

  await t.step("tools, files and usage", async () => {
    const call = { toolCallId: "c", title: "Edit", kind: "edit", locations: [{ path: cm.path("a") }] };
    await perform(
      cm,
      id,
      { update: { sessionUpdate: "tool_call", ...call } },
      { update: { sessionUpdate: "tool_call_update", toolCallId: "c", status: "completed" } },
      { update: { sessionUpdate: "usage_update", used: 1, size: 2, cost: { amount: 0.5, currency: "USD" } } },
      { result: { stopReason: "end_turn", usage: { inputTokens: 10, outputTokens: 2, cachedReadTokens: 4 } } },
    );
    assert.partialDeepStrictEqual(await cm.events(id, "tool"), [{ kind: "edit" }, { ok: true }]);
    assert.partialDeepStrictEqual(await cm.events(id, "file"), [{ path: cm.path("a") }]);
    assert.partialDeepStrictEqual((await cm.json("status", id)).usage, { input: 6, cached: 4, output: 2, cost: 0.5 });
  });

  await t.step("errors are told apart", async () => {
    const error = (details) => ({ error: { code: -32603, message: "Internal error", data: { details } } });
    assert.equal((await failing(error("429 slow down"))).code, 6);
    assert.equal((await failing(error("401 bad key"))).code, 7);
    assert.match((await failing({ result: { stopReason: "max_tokens" } })).stderr, /token limit/);
  });

  await t.step("garbage, a huge line and unknown messages are ignored", async () => {
    const answers = await perform(
      cm,
      id,
      { print: 'banner\n42\nnull\n[]\n{"level":"info"}\n{"jsonrpc":"2.0"}\n{"jsonrpc":"2.0","id":999,"result":1}\n' },
      { print: "xxxxxxxxxx", times: 7_000_000 },
      { print: "\n" },
      { update: { sessionUpdate: "novelty" } },
      { update: { sessionUpdate: "agent_message_chunk" } },
      { notify: "vendor/news" },
      { call: "vendor/request" },
      { call: "session/request_permission", params: { toolCall: 1 } },
    );
    assert.deepEqual(answers, [{ error: '"Method not found": vendor/request' }, { error: "Invalid params" }]);
  });

  await t.step("a request that offers only 'allow always' is refused", async () => {
    const always = [{ optionId: "a", name: "a", kind: "allow_always" }];
    assert.deepEqual(await perform(cm, id, permission({ title: "x" }, always)), [CANCELLED]);
  });

  await t.step("an abort cancels the turn, what is pending, and what is asked afterwards", async () => {
    const write = { call: "fs/write_text_file", params: { path: cm.path("late"), content: "" } };
    const turn = cm.run("say", id, JSON.stringify([permission({ title: "x" }), { until: "cancel" }, write]), "--wait");
    await cm.requests(id);
    await cm.ok("abort", id);
    const { code, stdout } = await turn;
    assert.deepEqual([code, jsonLines(stdout)], [130, [CANCELLED, { error: "Request cancelled" }]]);
    assert.ok(!cm.exists("late"));
  });

  await t.step("a request that the agent withdraws is no longer pending", async () => {
    await using other = withFake();
    const { id } = await other.json("start", "fake");
    const withdraw = { notify: "$/cancel_request", params: { requestId: 0 } };
    await perform(other, id, { ...permission({ title: "x" }), detach: true }, withdraw);
    assert.partialDeepStrictEqual(await other.events(id, "permission.resolved"), [{ decision: "cancelled" }]);
  });

  await t.step("the agent's death ends the session, and its stderr is recorded", async () => {
    const { code, stdout } = await cm.run("say", id, JSON.stringify([{ say: "bye" }, { exit: 3 }]), "--wait");
    assert.deepEqual([code, stdout], [1, "bye\n"]);
    assert.equal((await cm.json("wait", id, "--for", "exit")).exitCode, 3);
  });
});

Deno.test("a resumed conversation's history is not recorded twice, and a lost one is reported", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  await cm.ok("say", id, "first", "--wait");
  await cm.ok("kill", id);
  const history = [{ say: "first" }, { update: { sessionUpdate: "tool_call", toolCallId: "old", title: "Old" } }];
  assert.equal((await cm.json("resume", id, behaving({ before: { "session/load": history } }))).restored, true);
  assert.equal(await cm.ok("say", id, "second", "--wait"), "second\n");
  assert.deepEqual((await cm.events(id, "message.assistant.done")).map(({ text }) => text), [
    "first",
    "second",
  ]);
  assert.deepEqual(await cm.events(id, "tool"), []);

  await cm.ok("kill", id);
  const answers = { "session/load": { error: { code: -32002, message: "Resource not found" } } };
  assert.equal((await cm.json("resume", id, behaving({ answers }))).restored, false);
});

Deno.test("attachments and slash commands depend on the capabilities that the agent declares", async () => {
  await using cm = withFake();
  const initialize = { result: { protocolVersion: 1, agentCapabilities: { promptCapabilities: { audio: true } } } };
  const availableCommands = [{ name: "compact", description: "" }, { name: "yolo", description: "" }];
  const before = { "session/new": [{ update: { sessionUpdate: "available_commands_update", availableCommands } }] };
  const { id } = await cm.json("start", "fake", behaving({ answers: { initialize }, before }));

  const sound = cm.write("a.wav", "RIFF\0\0\0\0WAVEfmt ");
  assert.match(await cm.ok("say", id, "hear", "--audio", sound, "--wait"), /^hear audio\/wav/);
  await cm.fails(2, /does not accept image/, "say", id, "see", "--image", cm.write("a.gif", "GIF89a\0\0\0\0\0\0"));
  assert.match(await cm.ok("keys", id, "/compact"), /\/compact/);
  await cm.fails(2, /supports: \/compact\./, "keys", id, "/theme");
  await cm.fails(2, /without asking/, "keys", id, "/yolo");
  await cm.fails(2, /without asking/, "say", id, "/yolo", "--wait");
});

Deno.test("a form becomes questions, each repeated until its answer is valid", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  const properties = {
    colour: { type: "string", oneOf: [{ const: "r", title: "Red" }, { const: "b", title: "Blue" }] },
    sizes: { type: "array", items: { type: "string", enum: ["S", "M", "L"] } },
    count: { type: "integer" },
  };
  const params = { mode: "form", message: "Order", requestedSchema: { properties } };
  const turn = perform(cm, id, { call: "elicitation/create", params });
  for (const answer of ["2", "S, 3", "many", "4"]) await reply(cm, id, answer);
  assert.deepEqual(await turn, [{ action: "accept", content: { colour: "b", sizes: ["S", "L"], count: 4 } }]);
});

Deno.test("a resume tries the original conversation, and then its replacement", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  await cm.ok("say", id, "hello", "--wait");
  await cm.ok("kill", id);
  const answers = { "session/new": { result: { sessionId: "fake-2" } } };
  assert.equal((await cm.json("resume", id, behaving({ answers, lost: ["fake-1"] }))).restored, false);
  await cm.ok("say", id, "hello", "--wait");
  await cm.ok("kill", id);
  await cm.ok("resume", id, behaving({ lost: ["fake-1"] }));
  const [{ heard }] = await perform(cm, id, { heard: true });
  const opened = heard.slice(1).map(({ method, params }) => `${method} ${params.sessionId}`);
  assert.deepEqual([opened[0], opened.at(-1)], ["session/load fake-1", "session/load fake-2"]);
});

Deno.test("an answer comes back byte for byte, and a truncated one is a failure", async () => {
  await using cm = withFake();
  const exec = (...script) => cm.run("exec", "fake", JSON.stringify(script));
  const aside = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "aside" } };
  const subagent = { update: { ...aside, _meta: { parentToolCallId: "c" } } };
  const piece = "0123456789".repeat(10_000);
  const { stdout } = await exec({ say: piece, times: 30 }, subagent, { say: "\ud83d" }, { say: "\ude00" });
  assert.ok(stdout === `${piece.repeat(30)}😀\n`, `${stdout.length} characters, ending in ${stdout.slice(-9)}`);

  assert.equal((await exec({ say: "a" }, { result: { stopReason: "length" } })).code, 1);
  const overlong = [{ print: '{"sessionUpdate":"agent_message_chunk"' }, { print: piece, times: 700 }, { print: "\n" }];
  assert.match((await exec({ say: "a" }, ...overlong)).stderr, /too long to read/);
});

Deno.test("tokens without a price have no cost", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  await perform(cm, id, { result: { stopReason: "end_turn", usage: { inputTokens: 10, outputTokens: 2 } } });
  assert.partialDeepStrictEqual((await cm.json("status", id)).usage, { input: 10, cost: null });
});
