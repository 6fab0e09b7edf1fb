// Scenarios that have broken other products that drive a terminal agent.
// Slow: each scenario waits for a screen to settle.
import assert from "node:assert/strict";
import { withStandIn } from "./stand_in.ts";

const TWELVE_LINES = Array.from({ length: 12 }, (_, index) => `line ${index}`).join("\n");

Deno.test("a message that arrives while a dialog is open waits, and no byte reaches the dialog", async () => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui");
  await cm.ok("say", id, "run touch a");
  const [request] = await cm.requests(id);
  assert.partialDeepStrictEqual(request, { kind: "command", command: "touch a", cwd: cm.project });
  assert.equal((await cm.json("say", id, "say later")).status, "queued");
  assert.deepEqual(cm.logged("dialogKey"), []);
  await cm.ok("deny", request.id);
  await cm.ok("wait", id);
  assert.deepEqual(cm.logged("dialogKey"), ["\x1b"]);
  assert.deepEqual([cm.logged("turn"), cm.logged("ran")], [["run touch a", "say later"], []]);
});

Deno.test("a 4 KB prompt for an agent that takes 3 s to start begins exactly one turn", async () => {
  await using cm = withStandIn(["--slow-start", "3000"]);
  const prompt = "four kilobytes. ".repeat(256).trim();
  const { id } = await cm.json("start", "tui", "--prompt", prompt);
  await cm.ok("wait", id);
  assert.deepEqual(cm.logged("turn"), [prompt]);
  assert.equal((await cm.events(id, "turn.started")).length, 1);
  assert.deepEqual(await cm.events(id, "input"), []);
});

for (const deafMs of ["200", "1500"]) {
  Deno.test(`twelve lines begin one turn in an agent that ignores Enter for ${deafMs} ms after a paste`, async () => {
    await using cm = withStandIn(["--deaf", deafMs]);
    const { id } = await cm.json("start", "tui");
    assert.equal(await cm.ok("say", id, TWELVE_LINES, "--wait"), "pong\n");
    assert.deepEqual(cm.logged("turn"), [TWELVE_LINES]);
  });
}

Deno.test("a message that is never accepted fails, and is not left in the box", async () => {
  await using cm = withStandIn(["--deaf", "1e9"]);
  const { id } = await cm.json("start", "tui");
  await cm.fails(1, /did not take the input/, "say", id, TWELVE_LINES, "--wait");
  assert.doesNotMatch(await cm.ok("screen", id), /line 11/);
});

Deno.test("lines are refused where they cannot be pasted, as each would begin a turn", async () => {
  await using cm = withStandIn(["--no-paste"]);
  const { id } = await cm.json("start", "tui");
  await cm.fails(2, /line break/, "say", id, TWELVE_LINES);
  assert.equal(await cm.ok("say", id, "say one line", "--wait"), "one line\n");
});

Deno.test("a message is never joined to a person's draft, which is kept", async () => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui");
  await cm.ok("keys", id, "abc");
  await cm.fails(1, /unsent text \(abc\)/, "say", id, "xyz");
  await cm.ok("keys", id, "Enter");
  await cm.event(id, "turn.finished", 2);
  await cm.ok("say", id, "xyz", "--wait");
  assert.deepEqual(cm.logged("turn"), ["abc", "xyz"]);
});

for (const [screen, state] of Object.entries({ trust: "awaiting", login: "input", odd: "input" })) {
  Deno.test(`a first screen (${screen}) is not idle, and a message waits until it is answered`, async () => {
    await using cm = withStandIn(["--first", screen]);
    const { id } = await cm.json("start", "tui", "--approve-all", "--prompt", "say hello");
    const session = await cm.json("status", id);
    assert.equal(session.state, state);
    assert.equal((await cm.run("wait", id, "--timeout", 1)).code, 4);
    assert.deepEqual([cm.logged("dialogKey"), cm.logged("turn")], [[], []]);
    if (screen === "trust") {
      const [request] = await cm.requests(id);
      assert.partialDeepStrictEqual(request, { incomplete: true, paths: [cm.project] });
      await cm.ok("keys", id, "Down");
      await cm.ok("allow", request.id);
    } else {
      assert.equal(session.question.needsKeys, true);
      await cm.ok("keys", id, "Enter");
    }
    await cm.ok("wait", id);
    assert.deepEqual(cm.logged("turn"), ["say hello"]);
  });
}

for (const [fate, flags] of Object.entries({ keeps: [], loses: ["--forgetful"] })) {
  Deno.test(`a message that a late dialog cuts off is sent once, when the box ${fate} what was typed`, async () => {
    await using cm = withStandIn(["--late", "login", ...flags]);
    const { id } = await cm.json("start", "tui");
    const turn = cm.ok("say", id, "say hello", "--wait");
    await cm.ok("wait", id, "--for", "input");
    assert.deepEqual([cm.logged("dialogKey"), cm.logged("turn")], [[], []]);
    await cm.ok("keys", id, "Enter");
    assert.equal(await turn, "hello\n");
    assert.deepEqual(cm.logged("turn"), ["say hello"]);
  });
}

Deno.test("a message that was cut off and then aborted is not in the way of the next", async () => {
  await using cm = withStandIn(["--late", "login"]);
  const { id } = await cm.json("start", "tui", "--prompt", "say hello");
  await cm.ok("wait", id, "--for", "input");
  await cm.ok("abort", id);
  await cm.ok("keys", id, "Enter");
  await cm.ok("wait", id, "--text", "^> say hello");
  assert.equal(await cm.ok("say", id, "say next", "--wait"), "next\n");
  assert.deepEqual(cm.logged("turn"), ["say next"]);
});

Deno.test("an unrecognised screen in the middle of a turn waits for keys", async () => {
  await using cm = withStandIn();
  const { id } = await cm.json("start", "tui");
  const turn = cm.ok("say", id, "odd", "--wait");
  assert.match((await cm.json("wait", id, "--for", "input")).question.text, /A new version is out/);
  await cm.ok("keys", id, "2");
  assert.equal(await turn, "carried on\n");
});

Deno.test("no key is sent to a dialog that changed between the request and the answer", async () => {
  await using cm = withStandIn();
  const { id, pid } = await cm.json("start", "tui");
  await cm.ok("say", id, "run touch a");
  const [request] = await cm.requests(id);
  Deno.kill(pid, "SIGUSR2");
  await cm.ok("wait", id, "--text", "rm -rf other");
  await cm.run("allow", request.id);
  assert.equal((await cm.event(id, "permission.asked", 2)).request.command, "rm -rf other");
  assert.deepEqual([cm.logged("dialogKey"), cm.logged("ran")], [[], []]);
});
