// Slow: it sends several hundred megabytes through hosts.
import assert from "node:assert/strict";
import { withFake } from "../adapters/acp/fixture.ts";
import { HANG, script } from "../run/fixture.ts";
import { residentMegabytes } from "../support/processes.ts";
import { jsonLines, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";

/** The same on every run, with every byte in it. */
const GARBAGE = "perl -e 'srand 1; print map chr(rand 256), 1..1e6'";
const HUGE_LINE = "head -c 100000000 /dev/zero | tr '\\0' x";

/** The steps that print a message with `megabytes` of text in place of `TEXT`. */
function padded(message, megabytes: number) {
  const [before, after] = JSON.stringify({ jsonrpc: "2.0", ...message }).split("TEXT");
  return [{ print: before }, { print: "x".repeat(10), times: megabytes * 100_000 }, { print: `${after}\n` }];
}

const update = (update) => ({ method: "session/update", params: { sessionId: "fake-1", update } });
const chunk = update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "TEXT" } });

Deno.test("garbage and a 100 MB line, on stdout and stderr, do not block the agent's other messages", async () => {
  using _ = realServices();
  await using cm = withFake();
  const noise = `${GARBAGE}; ${HUGE_LINE}; echo`;
  const { id, hostPid } = await cm.json("start", "--agent", `sh -c "$NOISE"; sh -c "$NOISE" >&2; exec fake-acp`, {
    env: { NOISE: noise },
  });
  assert.equal(await cm.ok("say", id, "hello", "--wait"), "hello\n");
  assert.ok(Deno.statSync(cm.sessionFile(id, "host.log")).size < 6 * 1024 * 1024);
  assert.ok(residentMegabytes(hostPid) < 400);
});

Deno.test("a reply of 100 MB, in pieces, leaves a record that opens", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  await cm.ok("say", id, script(...padded(chunk, 50), ...padded(chunk, 50)));
  await cm.ok("wait", id);
  assert.match((await cm.events(id, "message.assistant.done"))[0].text, /^x+… \[\d+ more characters\]$/);
  assert.equal((await cm.json("summary", id)).state, "idle");
  assert.equal(await cm.ok("say", id, "hello", "--wait"), "hello\n");
});

Deno.test("a request too large for anyone to read is refused, and the session stays responsive", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  const toolCall = { toolCallId: "c", kind: "execute", title: "big", rawInput: { command: "echo TEXT" } };
  const params = { sessionId: "fake-1", toolCall, options: [{ optionId: "y", name: "y", kind: "allow_once" }] };
  const asking = (id) => padded({ id, method: "session/request_permission", params }, 40);
  await cm.ok("say", id, script(...asking("a"), ...asking("b"), { say: "asked" }, HANG));
  await cm.ok("wait", id, "--text", "asked");
  assert.deepEqual((await cm.events(id, "permission.resolved")).map(({ decision }) => decision), [
    "deny",
    "deny",
  ]);
  assert.deepEqual(await cm.json("perms"), []);
});

Deno.test("garbage and a 100 MB line in a terminal leave a screen, and a recording that parses", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell(`stty -echo; ${GARBAGE}; printf '\\030\\033c'; ${HUGE_LINE}; echo; echo done`);
  await cm.ok("wait", id, "--for", "exit");
  assert.match(await cm.ok("screen", id), /^x+\ndone$/m);
  const output = jsonLines(cm.read(cm.sessionFile(id, "stream.cast"))).slice(1).map(([, , text]) => text).join("");
  assert.equal(output.lastIndexOf("\r\ndone") - output.lastIndexOf("\x1bc") - 2, 100_000_000);
});

Deno.test("an agent that prints nothing fails its run in time, and is ended", async () => {
  await using cm = withFake({ killGraceMs: 200 });
  await cm.fails(4, /1 s/, "exec", "--agent", "sleep 600 #", "--timeout", 1, "hello");
  await cm.fails(4, /1 s/, "exec", "fake", "--idle-timeout", 1, script(HANG));
  await cm.fails(1, /exit 0/, "exec", "--agent", "true", "hello");
  assert.deepEqual(await cm.json("list"), []);
});
