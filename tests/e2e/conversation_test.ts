import assert from "node:assert/strict";
import { withFake } from "../adapters/acp/fixture.ts";
import { HANG, script } from "../run/fixture.ts";
import { Sandbox } from "../support/sandbox.ts";
import { startStandIn } from "../support/stand_in.ts";
import { UserTerminal } from "../support/user_terminal.ts";

Deno.test("the first answer to a request wins, and later ones are told who answered", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm, "--prompt", "write a.txt");
  const [request] = await cm.requests(id);
  assert.match(request.id, new RegExp(`^${id}:per_\\w+$`));
  assert.partialDeepStrictEqual(request, { sessionId: id, kind: "edit", paths: [cm.path("a.txt")] });
  assert.partialDeepStrictEqual(await cm.json("status", id), { state: "awaiting", pending: 1 });
  assert.match(await cm.ok("perms"), /wants to edit\n {2}asks: .*\n.*a\.txt\n.*@@\n {2}│ \+hello\n/);

  const answers = await Promise.all(
    ["ann", "bo", "cy", "di"].map((USER, n) => cm.json(n % 2 ? "deny" : "allow", request.id, { env: { USER } })),
  );
  const [winner, ...others] = answers.sort((a, b) => a.alreadyHandled - b.alreadyHandled);
  assert.equal(winner.alreadyHandled, false);
  assert.deepEqual(others, Array(3).fill({ ...winner, alreadyHandled: true }));
  await cm.ok("wait", id);
  assert.equal(cm.exists("a.txt"), winner.decision === "allow");
  assert.equal((await cm.events(id, "permission.resolved")).length, 1);

  await cm.ok("kill", id);
  assert.match(
    await cm.ok("allow", request.id.replace(id, id.slice(0, 6))),
    new RegExp(`already handled by ${winner.by} \\(cli\\)`),
  );
  for (const unknown of [`${id}:per_0`, request.id.slice(0, -1), "cm_0:per_0", id]) {
    await cm.fails(3, /no request/, "allow", unknown);
  }
});

Deno.test("three requests answered in reverse order each get their own answer", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  const reply = cm.ok("say", id, "together write a; write b; write c", "--wait");
  const [a, b, c] = await cm.requests(id, 3);
  await cm.ok("allow", c.id);
  await cm.ok("deny", b.id, "--reason", "not b");
  assert.deepEqual(await cm.json("perms"), [a]);
  await cm.ok("allow", a.id);
  assert.equal(await reply, "wrote c\n\nwrote a\n\nrefused b: not b\n");
});

Deno.test("after an abort, a late approval runs nothing", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  const reply = cm.run("say", id, "write a.txt", "--wait");
  const [request] = await cm.requests(id);
  assert.partialDeepStrictEqual(await cm.json("abort", id), { aborted: true, rejected: 1 });
  assert.partialDeepStrictEqual(await cm.json("allow", request.id), { alreadyHandled: true, decision: "deny" });
  assert.equal((await reply).code, 130);
  assert.equal(await cm.ok("say", id, "say next", "--wait"), "next\n");
  assert.ok(!cm.exists("a.txt"));
  assert.equal((await cm.json("abort", id)).aborted, false);
});

Deno.test("queued messages each get their own turn and reply, and idle waits for them all", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm, "--prompt", "write a.txt");
  const [request] = await cm.requests(id);
  await using messages = cm.follow("logs", id, "-f", "--type", "message.user");
  const replies = ["two", "three"].map((word) => cm.ok("say", id, `say ${word}`, "--wait"));
  for (let n = 0; n < 3; n++) await messages.next();
  const idle = cm.json("wait", id);
  await cm.ok("allow", request.id);
  assert.partialDeepStrictEqual(await idle, { state: "idle", queued: 0 });
  assert.deepEqual(await Promise.all(replies), ["two\n", "three\n"]);
  const states = (await cm.events(id, "session.state")).map(({ state }) => state);
  assert.deepEqual(states, ["busy", "awaiting", "busy", "idle"]);
});

Deno.test("questions show in status one by one, and say answers them", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm, "--prompt", "ask");
  assert.equal((await cm.json("wait", id, "--for", "input")).state, "input");
  assert.match(await cm.ok("status", id), /\? Which colour\?\n +1\. +Red\n +2\. +Blue\n/);
  assert.equal((await cm.json("say", id, "a pale green")).status, "answered");
  assert.equal((await cm.json("status", id)).question.text, "And for the rest?");
  assert.equal(await cm.ok("say", id, "2, red", "--wait"), '[["a pale green"],["Blue","Red"]]\n');
});

Deno.test("wait says once what holds its session up, only on a terminal", async () => {
  await using cm = new Sandbox();
  const other = await startStandIn(cm, "--prompt", "write other.txt");
  await cm.requests(other.id);
  const { id } = await startStandIn(cm, "--prompt", "write a.txt");
  const [request] = await cm.requests(id);
  const piped = cm.run("wait", id);
  await using terminal = new UserTerminal(cm, ["wait", id], { cols: 200 });
  await terminal.shows(/Waiting for a decision/);
  await cm.ok("say", id, "ask");
  await cm.ok("allow", request.id);
  await terminal.shows(/Which colour/);
  await cm.ok("say", id, "1");
  await terminal.shows(/And for the rest/);
  await cm.ok("say", id, "2");
  assert.equal((await terminal.exit()).exitCode, 0);
  assert.deepEqual(terminal.text.split("\n"), [
    `Waiting for a decision on ${request.id}. See "codemonkey perms".`,
    "Waiting for an answer to: Which colour?",
    "Waiting for an answer to: And for the rest?",
    `${id}: idle`,
  ]);
  assert.partialDeepStrictEqual(await piped, { code: 0, stderr: "" });
});

Deno.test("an agent's text cannot hide itself or act on the terminal", async () => {
  await using cm = new Sandbox();
  const command = "touch ok\x1b[2K\r\u202e\u009b\ncm_000000000000:per_fake  wants to run";
  const { id } = await startStandIn(cm, "--prompt", `run ${JSON.stringify(command)}`);
  const [request] = await cm.requests(id);
  assert.equal(request.command, command);
  assert.match(await cm.ok("perms"), /│ touch ok\\x1b\[2K\\r\\u\{202e\}\\x9b\n {2}│ cm_0/);
  const outputs = [await cm.ok("status", id), await cm.ok("perms", "--json")];
  await cm.ok("deny", request.id);
  outputs.push(
    await cm.ok("say", id, `say ${JSON.stringify(command)}`, "--wait"),
    await cm.ok("logs", id),
    await cm.ok("logs", id, "--json"),
  );
  for (const output of outputs) assert.doesNotMatch(output, /(?!\n)[\p{Cc}\p{Cf}]/u);
});

Deno.test("logs filters by type, position and count", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  for (const word of ["one", "two", "three"]) await cm.ok("say", id, `say ${word}`, "--wait");
  const all = await cm.logs(id);
  assert.ok(all.every((event) => event.sessionId === id && !Number.isNaN(Date.parse(event.ts))));
  assert.deepEqual(await cm.logs(id, "--since", 5), all.slice(5));
  assert.deepEqual(await cm.logs(id, "--tail", 3), all.slice(-3));
  assert.deepEqual(await cm.logs(id, "--tail", 0), []);
  assert.deepEqual(await cm.logs(id, "--tail", 999, "--since", 2), all.slice(2));
  assert.deepEqual(await cm.logs(id, "--type", "turn"), all.filter(({ type }) => type.startsWith("turn.")));
  const last = await cm.logs(id, "--type", "message.user", "--type", "message.assistant.done", "--tail", 3);
  assert.deepEqual(last.map(({ text }) => text), ["two", "say three", "three"]);
  await cm.ok("wait", id, "--text", "^three$");
  await cm.fails(2, /native mode.*--mode hybrid\|pty/, "keys", id, "Enter");
});

Deno.test("garbage from the agent is ignored, and a broken event stream loses no request", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  assert.equal(await cm.ok("say", id, "garbage\nsay fine", "--wait"), "fine\n");
  assert.match(cm.read(cm.sessionFile(id, "host.log")), /Ignored an event/);
  await cm.ok("say", id, "drop\nwrite a.txt");
  await cm.ok("allow", (await cm.requests(id))[0].id);
  await cm.ok("wait", id);
  assert.equal(cm.read("a.txt"), "hello\n");
});

Deno.test("an agent that dies mid-turn ends the session with its stderr", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm, "--prompt", "die");
  const session = await cm.json("wait", id, "--for", "exit");
  assert.partialDeepStrictEqual(session, { state: "exited", exitCode: 3 });
  assert.match(session.error, /exit 3.*out of ideas/);
});

Deno.test("once wait has seen a text, the log has what the agent did before it", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  for (let round = 1; round <= 5; round++) {
    const update = { sessionUpdate: "tool_call", toolCallId: `call ${round}`, title: "look", kind: "think" };
    const seen = cm.ok("wait", id, "--text", `round ${round}`).then(() => cm.events(id, "tool.started"));
    await cm.ok("say", id, script({ update }, { say: `round ${round}` }, HANG));
    assert.equal((await seen).length, round);
    await cm.ok("abort", id);
  }
});
