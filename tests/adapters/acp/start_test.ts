import assert from "node:assert/strict";
import { installProgram } from "../../support/stand_in.ts";
import { behaving, FAKE, perform, permission, reply, settle, withFake } from "./fixture.ts";

function greeting(more) {
  return { initialize: { result: { protocolVersion: 1, ...more } } };
}

const LOGIN = greeting({ authMethods: [{ id: "browser", name: "" }, { id: "my-key", name: "" }] });

async function health(cm, agent, ...rest) {
  return JSON.parse((await cm.run("--json", "doctor", agent, ...rest)).stdout).agents[0];
}

Deno.test("a credential picks the method to authenticate with, and reaches the agent", async () => {
  await using cm = withFake();
  const locked = { answers: LOGIN, needsAuth: true };
  const { id } = await cm.json("start", "fake", behaving(locked, { CODEMONKEY_AUTH_MY_KEY: "s3" }));
  const [{ heard, env }] = await perform(cm, id, { heard: true });
  assert.deepEqual([heard[1], env.MY_KEY], [{ method: "authenticate", params: { methodId: "my-key" } }, "s3"]);

  await cm.fails(7, /not logged in: Authentication required/, "start", "fake", behaving(locked));
  assert.equal((await health(cm, "fake", behaving(locked))).status, "logged-out");
  assert.partialDeepStrictEqual(await health(cm, "fake"), { status: "ready", version: "1.2.3" });
  await cm.ok("start", "fake", behaving({ answers: LOGIN }));
});

Deno.test("with authPolicy fail, an agent does not start without a credential", async () => {
  await using cm = withFake({ authPolicy: "fail" });
  await cm.fails(7, /CODEMONKEY_AUTH_BROWSER, CODEMONKEY_AUTH_MY_KEY/, "start", "fake", behaving({ answers: LOGIN }));
  await cm.ok("start", "fake");
});

Deno.test("gemini is never sent authenticate, even as a user-defined agent", async () => {
  await using cm = withFake();
  const answers = greeting({ agentInfo: { name: "gemini-cli" }, authMethods: [{ id: "gemini-api-key", name: "" }] });
  const { id } = await cm.json("start", "fake", behaving({ answers }, { GEMINI_API_KEY: "k" }));
  const [{ heard }] = await perform(cm, id, { heard: true });
  assert.deepEqual(heard.map(({ method }) => method), ["initialize", "session/new"]);
});

Deno.test("a program that does not speak the protocol fails to start, or is reported as hung", async () => {
  await using cm = withFake();
  await cm.fails(1, /exit 2.*usage: nope/, "start", "--agent", "echo garbage; echo usage: nope >&2; exit 2 #");
  await cm.fails(7, /not found/, "start", "--agent", "no-such-program");
  await cm.fails(1, /connection closed/, "start", "--agent", "exec >&-; sleep 600 #");
  await cm.fails(1, /speaks version 2/, "start", "fake", behaving({ answers: greeting({ protocolVersion: 2 }) }));
  await cm.fails(
    1,
    /does not follow the protocol/,
    "start",
    "fake",
    behaving({ answers: { "session/new": { result: null } } }),
  );
  const silent = behaving({ before: { initialize: [{ until: "cancel" }] } });
  assert.equal((await health(cm, "fake", "--timeout", 1, silent)).status, "hung");
});

Deno.test("a request while the agent starts is refused rather than left to block the start", async () => {
  await using cm = withFake();
  const write = { call: "fs/write_text_file", params: { path: cm.path("early"), content: "" } };
  await cm.ok("start", "fake", behaving({ before: { "session/new": [write, permission({ title: "x" })] } }));
  assert.ok(!cm.exists("early"));
});

Deno.test("history adds the agent's own conversations, where it lists them", async () => {
  await using cm = withFake();
  const answers = {
    ...greeting({ agentCapabilities: { sessionCapabilities: { list: {} } } }),
    "session/list": { result: { sessions: [{ sessionId: "s1", cwd: "/p", title: "Old" }, 7], nextCursor: "again" } },
  };
  const found = await cm.json("history", "--agent", "fake", behaving({ answers }));
  assert.deepEqual(found.map(({ id, title }) => [id, title]), [["s1", "Old"]]);
  assert.deepEqual(await cm.json("history", "--agent", "fake"), []);
});

Deno.test("kiro-cli, on a stand-in", async () => {
  await using cm = withFake();
  installProgram(cm, "kiro-cli", "echo 'error: You are not logged in, please log in with kiro-cli login' >&2; exit 1");
  await cm.fails(7, /fix: kiro-cli login/, "start", "kiro-cli");
  await cm.fails(2, /without asking/, "start", "kiro-cli", "--", "--trust-all-tools");

  installProgram(cm, "kiro-cli", `exec ${FAKE} "$@"`);
  const listing = { notify: "_kiro.dev/commands/available", params: { commands: [{ name: "/usage" }] } };
  const { id } = await cm.json("start", "kiro-cli", behaving({ before: { "session/new": [listing] } }));
  assert.deepEqual((await perform(cm, id, { heard: true }))[0].args, ["acp"]);
  assert.match(await cm.ok("keys", id, "/usage"), /\/usage/);
});

Deno.test("cursor-agent, on a stand-in named agent", async () => {
  await using cm = withFake();
  installProgram(cm, "agent", `exec ${FAKE} "$@"`);
  await cm.fails(2, /without asking/, "start", "cursor", "--", "--force");
  const answers = greeting({ authMethods: [{ id: "cursor_login", name: "" }] });
  const environment = behaving({ answers }, { CODEMONKEY_AUTH_CURSOR_LOGIN: "k" });
  const { id, agent } = await cm.json("start", "cursor", "--approve-all", "--", "--trust", environment);
  const [{ heard, args, env }] = await perform(cm, id, { heard: true });
  assert.deepEqual([agent, args, env.CURSOR_API_KEY, heard.length], ["cursor-agent", ["--trust", "acp"], "k", 2]);

  const questions = [{ id: "q", prompt: "Which?", options: [{ id: "r", label: "Red" }, { id: "b", label: "Blue" }] }];
  const ask = { call: "cursor/ask_question", params: { questions } };
  const plan = { call: "cursor/create_plan", params: { plan: "Do it" } };
  const turn = perform(cm, id, ask, ask, plan, permission({ kind: "execute", title: "`ls`" }));
  for (const answer of ["2", "Green", "yes"]) await reply(cm, id, answer);
  assert.partialDeepStrictEqual(await settle(cm, id, "deny"), { command: "ls", incomplete: true });
  assert.deepEqual((await turn).slice(0, 3).map(({ outcome }) => outcome), [
    { outcome: "answered", answers: [{ questionId: "q", selectedOptionIds: ["b"] }] },
    { outcome: "skipped", reason: "Which? Green" },
    { outcome: "accepted" },
  ]);
});

Deno.test("a turn that qwen starts by itself is recorded as a turn", async () => {
  await using cm = withFake();
  const own = [{ call: "_qwencode/start_turn" }, { say: "news" }, { notify: "_qwencode/end_turn" }];
  const modes = { currentModeId: "a", availableModes: [{ id: "a", name: "" }] };
  const answers = { "session/new": { result: { sessionId: "fake-1", modes } } };
  const { id } = await cm.json("start", "fake", behaving({ answers, before: { "session/set_mode": own } }));
  await cm.ok("set-mode", id, "a");
  assert.partialDeepStrictEqual(await cm.events(id, "turn"), [{}, { status: "completed" }]);
});
