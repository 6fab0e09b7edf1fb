import assert from "node:assert/strict";
import { withFake } from "../adapters/acp/fixture.ts";
import { streamed } from "../run/fixture.ts";

Deno.test("a file mention is judged as a read", async (t) => {
  await using cm = withFake();
  cm.write("notes.md", "notes\n");
  cm.write(".env", "KEY=hunter2\n");
  const outside = cm.write(`${cm.root}/outside.txt`, "private\n");
  Deno.symlinkSync(outside, cm.path("link.txt"));

  await t.step("one that is refused reaches the agent as plain text, and is audited", async () => {
    const stdin = `See @notes.md @.env and @${outside} @link.txt @.env me@example.invalid @nothing`;
    const { code, result } = await streamed(cm, "exec", "fake", "-", "--read-only", { stdin });
    assert.equal(code, 0);
    assert.equal(
      result.text,
      `See @notes.md \\@.env and \\@${outside} \\@link.txt \\@.env me@example.invalid @nothing`,
    );
    const audit = await cm.json("audit", "--session", result.sessionId);
    assert.deepEqual(audit.map(({ kind, tool, decision }) => `${kind} ${tool} ${decision}`), [
      "read mention allow",
      ...Array(3).fill("read mention deny"),
    ]);
  });

  await t.step("a run with nobody to ask exits 5", async () => {
    const { code, result } = await streamed(cm, "exec", "fake", "read @.env");
    assert.deepEqual([code, result.text], [5, "read \\@.env"]);
  });

  const { id } = await cm.json("start", "fake");

  await t.step("the message waits for a person's answer", async () => {
    assert.equal((await cm.json("say", id, "read @.env")).status, "accepted");
    const [request] = await cm.requests(id);
    assert.deepEqual([request.kind, request.paths], ["read", [cm.path(".env")]]);
    await cm.ok("allow", request.id);
    await cm.ok("wait", id, "--text", "^read @.env$");
  });

  await t.step("an abort meanwhile sends nothing, and the session goes on", async () => {
    await cm.ok("say", id, "never @.env");
    await cm.requests(id);
    assert.partialDeepStrictEqual(await cm.json("abort", id), { aborted: true, rejected: 1 });
    assert.equal(await cm.ok("say", id, "next", "--wait"), "next\n");
    const replies = await cm.events(id, "message.assistant.done");
    assert.deepEqual(replies.map(({ text }) => text), ["read @.env", "next"]);
  });
});
