import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";
import { startStandIn } from "../support/stand_in.ts";
import { ConsoleUser, pasted } from "./fixture.ts";

const DELETE_ROW = /│ \$ rm -rf build +│/;

Deno.test("y, a and n answer what is shown, with its risk, rule and diff, and the bell rings for it", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  await using user = new ConsoleUser(cm);
  await user.shows(/Nothing has been said yet/);
  assert.ok(!user.output.includes("\x07"));

  await user.say("write notes.txt", /APPROVAL +wants to edit/);
  assert.ok(user.output.includes("\x07"));
  assert.equal(user.cellAt("+hello").getFgColor(), 2);
  await user.answer("y", /● wrote notes.txt/);
  assert.equal(cm.read("notes.txt"), "hello\n");

  await user.say("run rm -rf build", DELETE_ROW);
  assert.match(user.text, /DANGER +wants to run · rule: recursive-remove/);
  assert.doesNotMatch(user.text, /a always/);
  await user.answer("n", /● refused rm -rf build/);

  await user.say("run npm test", /a always/);
  await user.answer("a", /from now on in this project: command npm test \*/);
  await user.say("run npm test -- again", /● ran npm test -- again/);
  const answers = (await cm.events(id, "permission.resolved")).slice(0, 3);
  assert.deepEqual(
    answers.map(({ decision, by, frontend }) => `${decision} ${by} ${frontend}`),
    ["allow tester console", "deny tester console", "allow tester console"],
  );
});

Deno.test("a paste never answers, bracketed or not, and an answer from elsewhere is named", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm, "--prompt", "run rm -rf build");
  await using user = new ConsoleUser(cm);
  for (const text of [pasted("y"), "yes\r", "\x1b[Ay\ry", `${pasted("x")}y\x1b[201~`, `${"q".repeat(9000)}y`]) {
    await user.answer(text, () => /Pasted text is not read as keys/.test(user.status));
    await user.hit("End", () => !/Pasted/.test(user.status));
  }
  const [request] = await cm.json("perms", id);
  await cm.ok("deny", request.id);
  await user.shows(/The request was denied by tester \(cli\)/);
  assert.doesNotMatch(user.text, /DANGER/);
});

Deno.test("a key that comes with a change of tab does not answer the request there", async () => {
  await using cm = new Sandbox();
  await startStandIn(cm, "--prompt", "run make one");
  const { id } = await startStandIn(cm, "--prompt", "run rm -rf build");
  await cm.requests(id);
  await using user = new ConsoleUser(cm);
  await user.answer("\x1b[Cy", /too soon/);
  await user.shows(() => user.canAnswer && DELETE_ROW.test(user.text));
  assert.equal((await cm.json("perms")).length, 2);
  await user.hit("Tab", /\$ make one/);
});

Deno.test("a message that is begun right after an interrupt is not a reason for denying its request", async () => {
  await using cm = new Sandbox({ config: { keys: { interrupt: "Ctrl-G" } } });
  await startStandIn(cm, "--prompt", "run rm -rf build");
  await using user = new ConsoleUser(cm);
  await user.answer("\x07i", /╭─ (Message to|Deny the request)/);
  assert.match(user.text, /╭─ Message to/);
});

Deno.test("a long command has to be read to its end, and cannot hide text or control the terminal", async () => {
  await using cm = new Sandbox();
  const lines = Array.from({ length: 45 }, (_, n) => `make step${n}`);
  const command = [...lines, `echo '{red-fg}{/} \x1b[2K\u202e' ${"x".repeat(100)} last-word`].join("\n");
  const { id } = await startStandIn(cm, "--prompt", `run ${JSON.stringify(command)}`);
  await using user = new ConsoleUser(cm);
  await user.answer("y", /Scroll to its end first/);
  assert.equal((await cm.json("perms", id)).length, 1);
  await user.hit("PageDown", /step30/);
  await user.hit("PageDown", /last-word/);
  assert.ok(user.text.includes(String.raw`$ echo '{red-fg}{/} \x1b[2K\u{202e}'`));
  assert.match(user.text, /│ ↳ x+ last-word/);
  await user.answer("y", /Allowed once/);
});

Deno.test("questions are answered with i, and a message is not taken for the answer to a newer one", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  await using user = new ConsoleUser(cm);
  await user.shows(/idle/);
  await user.hit("i", /Message to/);
  await user.hit("2", /│ 2 /);
  await cm.ok("say", id, "ask");
  await user.shows(/QUESTION[^]*Which colour\?[^]*2\. +Blue/);
  await user.hit("Enter", /has asked something meanwhile/);
  await user.hit("Enter", /│ And for the rest\?/);
  await user.say("1,2", /\[\["Blue"\],\["Red","Blue"\]\]/);
});
