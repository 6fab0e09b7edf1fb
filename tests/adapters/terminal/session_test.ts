// Slow: each step waits for a screen to settle.
import assert from "node:assert/strict";
import { turnWith } from "../../support/contract.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { installProgram } from "../../support/stand_in.ts";
import { PROFILE, withStandIn } from "./stand_in.ts";

Deno.test("a user's terminal agent is started as its profile says, and has only pty mode", async () => {
  await using cm = withStandIn();
  await cm.fails(2, /no native mode/, "start", "tui", "--mode", "native");
  await cm.fails(2, /-y would let tui act without asking/, "start", "tui", "--", "-dy");
  const { id, mode } = await cm.json("start", "tui", "--model", "big", "--", "--own");
  assert.deepEqual([mode, cm.logged("args")[0].slice(2)], ["pty", ["--own", "--ask", "--model", "big"]]);
  await cm.fails(2, /"!rm" as one of its own commands/, "say", id, "!rm -rf .");
  await cm.fails(2, /"\/yolo" as one of its own commands/, "say", id, "/yolo");
  assert.equal(await cm.ok("say", id, "/usr/bin is a folder", "--wait"), "pong\n");
});

Deno.test("turns are read off the screen", async (t) => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui");

  await t.step("a turn that a person types is recorded with its message and reply", async () => {
    await cm.ok("keys", id, "say typed", "Enter");
    await cm.event(id, "turn.finished");
    assert.partialDeepStrictEqual(await cm.events(id, "message"), [
      { type: "message.user", text: "say typed", frontend: "terminal" },
      { type: "message.assistant.done", text: "typed" },
    ]);
  });

  await t.step("a reply that imitates a dialog is only a reply", async () => {
    const imitation = "look\nRun this?\n    ls\n❯ 1. Yes\n  2. No";
    assert.equal(await cm.ok("say", id, `say ${imitation}`, "--wait"), `${imitation}\n`);
    assert.deepEqual(await cm.events(id, "permission"), []);
  });

  await t.step("a question is answered by say, and asked again after an answer that it cannot take", async () => {
    await cm.ok("say", id, "ask");
    assert.equal((await cm.json("wait", id, "--for", "input")).question.text, "Which colour?");
    await cm.fails(2, /only one of: Red, Blue/, "say", id, "green");
    await cm.ok("wait", id, "--for", "input");
    assert.equal(await cm.ok("say", id, "blue", "--wait"), "chose Blue\n");
  });

  await t.step("an aborted message that comes back into the box is not sent again", async () => {
    await cm.ok("say", id, "slow");
    await cm.ok("abort", id);
    assert.equal(await cm.ok("say", id, "say next", "--wait"), "next\n");
  });

  await t.step("a person's Escape aborts the turn", async () => {
    // Until the message is known to be accepted, its return to the input box would look like an ignored Enter.
    const { turnId } = await cm.json("say", id, "slow");
    await cm.ok("wait", id, "--text", "^working");
    await cm.ok("keys", id, "Escape");
    await cm.ok("wait", id);
    assert.partialDeepStrictEqual((await cm.events(id, "turn.finished")).at(-1), {
      turnId,
      status: "aborted",
    });
    assert.equal(await cm.ok("say", id, "say onwards", "--wait"), "onwards\n");
  });
});

Deno.test("an answer given in the terminal is recorded correctly", async () => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui");
  const answers = [
    [["1"], { decision: "allow" }],
    [["Escape"], { decision: "deny" }],
    [["Up", "Enter"], { decision: "deny" }],
    [["2"], { decision: "allow", agentGrants: ["Yes, always"] }],
  ];
  for (const [keys, resolution] of answers) {
    await cm.ok("say", id, "run touch a");
    await cm.requests(id);
    await cm.ok("keys", id, ...keys);
    await cm.ok("wait", id);
    const recorded = (await cm.events(id, "permission.resolved")).at(-1);
    assert.partialDeepStrictEqual(recorded, { ...resolution, frontend: "terminal" });
  }
  assert.equal(cm.logged("ran").length, 2);
});

Deno.test("under --approve-all each dialog gets one key, and a wrapped command waits for a person", async () => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui", "--approve-all");
  await cm.ok("say", id, "twice touch a", "--wait");
  assert.deepEqual(cm.logged("dialogKey"), ["1", "1"]);
  assert.equal((await cm.events(id, "permission.asked")).length, 2);
  const { request } = await turnWith(cm, id, `run touch ${"b".repeat(150)}`, "deny");
  assert.equal(request.incomplete, true);
  assert.deepEqual(cm.logged("ran"), ["touch a", "touch a"]);
});

Deno.test("a dialog that ignores its key gets no second one, and is left to a person", async () => {
  await using cm = withStandIn(["--stuck"]);
  const { id } = await cm.json("start", "tui", "--approve-all");
  await cm.ok("say", id, "run touch a");
  assert.equal((await cm.json("wait", id, "--for", "input")).question.needsKeys, true);
  assert.deepEqual(cm.logged("dialogKey"), ["1"]);
});

Deno.test("an agent that only prints lines needs no more than a prompt and a dialog", async () => {
  await using cm = new Sandbox();
  const script = `while printf 'you> '; read -r line; do
    printf 'Run %s? [y/n] ' "$line"; read -r answer; sleep 2; echo "got $answer"
  done`;
  const run = { kind: "command", pattern: "^Run (?<command>.*)\\? \\[y/n\\]$", allow: ["y\r"], deny: ["n\r"] };
  const profile = { ready: "^you> ?(?<draft>.*)", dialogs: { run } };
  cm.configure({ agents: { lines: { command: installProgram(cm, "lines", script), profile } } });
  const { id } = await cm.json("start", "lines");
  assert.match((await turnWith(cm, id, "touch a", "allow")).reply, /^Run touch a.*\ngot y\n$/);
  assert.deepEqual(await cm.events(id, "input"), []);
});

Deno.test("without an approval dialog in its profile, an agent claims no approvals", async () => {
  await using cm = withStandIn(["--first", "trust"], { dialogs: { trust: PROFILE.dialogs.trust } });
  const { modes } = (await cm.json("adapters")).find(({ name }) => name === "tui");
  assert.partialDeepStrictEqual(modes, { pty: { approvals: false, questions: false, verified: false } });
  assert.equal((await cm.json("start", "tui")).state, "input");
});

Deno.test("an agent that exits because it is logged out is reported as that", async () => {
  await using cm = new Sandbox();
  installProgram(cm, "kiro-cli", "echo 'error: You are not logged in, please log in with kiro-cli login'; exit 1");
  await cm.fails(7, /kiro-cli is not logged in/, "start", "kiro-cli", "--mode", "pty");
});

Deno.test("a resume tries each known conversation, and starts afresh only if none exists", async () => {
  await using cm = withStandIn([], { newArgs: ["--new", "{id}"], resumeArgs: ["--resume", "{id}"] });
  const { id } = await cm.json("start", "tui");
  const talk = async () => await cm.ok("say", id, "hello", "--wait") && cm.ok("kill", id);
  const launches = () => cm.logged("args").map((args) => args.slice(-2).join(" "));
  const lost = { env: { TUI_REFUSAL: "No conversation found with that id" } };
  await talk();
  const original = launches()[0].replace("--new", "--resume");

  await cm.fails(1, /network is down/, "resume", id, { env: { TUI_REFUSAL: "The network is down" } });
  assert.deepEqual(launches().slice(1), [original]);
  assert.equal((await cm.json("resume", id, lost)).restored, false);
  await talk();
  const standIn = launches().at(-1).replace("--new", "--resume");
  await cm.ok("resume", id, lost);
  assert.deepEqual(launches().slice(-3, -1), [original, standIn]);
});
