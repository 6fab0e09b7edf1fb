import assert from "node:assert/strict";
import { Observer } from "../../../adapters/claude/hybrid/observer.ts";

/** An observer with a transcript of its own, whose first hook has run. */
function observe() {
  const dir = Deno.makeTempDirSync();
  const reports = [];
  const observer = new Observer({
    agent: "claude",
    dir,
    env: {},
    log: assert.fail,
    report: (report) => reports.push(report),
  });
  const common = { session_id: "s", transcript_path: `${dir}/s.jsonl`, cwd: dir };
  const hook = (hook_event_name, rest = {}) =>
    observer.onHook({ hook_event_name, ...common, ...rest }, new AbortController().signal);
  hook("SessionStart");
  return {
    observer,
    hook,
    of: (family) => reports.filter(({ type }) => type.startsWith(family)),
    write(...entries) {
      const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
      Deno.writeTextFileSync(common.transcript_path, lines, { append: true });
      observer.readTranscript();
    },
    [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }),
  };
}

const said = (text, usage?) => ({ type: "assistant", message: { id: "m", content: [{ type: "text", text }], usage } });
const OVER = { type: "system", subtype: "turn_duration" };
const ready = (draft = "") => ({ shows: "ready", draft, transcript: "", interrupted: false });

Deno.test("a reply is reported once, whether its lines or its full text arrive first", () => {
  using claude = observe();
  claude.hook("UserPromptSubmit", { prompt: "go" });
  claude.hook("MessageDisplay", { message_id: "a", index: 0, delta: "one\n" });
  claude.observer.onScreen({ shows: "busy" }, Infinity);
  claude.write(said("one\ntwo"), {
    type: "assistant",
    message: { id: "n", content: [{ type: "text", text: "three" }] },
  });
  claude.hook("MessageDisplay", { message_id: "a", index: 1, delta: "two" });
  claude.hook("MessageDisplay", { message_id: "b", index: 0, delta: "three" });
  claude.hook("Stop", { last_assistant_message: "three" });
  claude.write(OVER);
  const told = claude.of("message.assistant").map(({ messageId, text }) => [messageId, text]);
  assert.deepEqual(told, [["a", "one\n"], ["a", "two"], ["a", "one\ntwo"], ["n", "three"]]);
  assert.equal(claude.of("turn.finished").length, 1);
});

Deno.test("the model's last message decides the outcome, however far the transcript lags the Stop hook", () => {
  const stopped = (stop_reason, id) => ({ type: "assistant", message: { id, content: [], stop_reason } });
  for (const [reasons, status] of [[["max_tokens", "end_turn"], "completed"], [["tool_use", "max_tokens"], "failed"]]) {
    for (const written of [0, 1, 2]) {
      using claude = observe();
      const entries = reasons.map((reason, index) => stopped(reason, `m${index}`));
      claude.hook("UserPromptSubmit", { prompt: "go" });
      claude.write(...entries.slice(0, written));
      claude.hook("Stop", { last_assistant_message: "" });
      claude.write(...entries.slice(written), OVER);
      assert.partialDeepStrictEqual(claude.of("turn.finished"), [{ status }]);
    }
  }
});

Deno.test("the blocks of one message count its tokens once", () => {
  using claude = observe();
  claude.write(said("a", { input_tokens: 9, output_tokens: 1 }), said("b", { input_tokens: 9, output_tokens: 4 }));
  assert.deepEqual(claude.of("usage").map(({ usage }) => [usage.input, usage.output]), [[9, 1], [0, 3]]);
});

Deno.test("without a transcript, a turn still ends with its reply", () => {
  using claude = observe();
  claude.hook("UserPromptSubmit", { prompt: "go" });
  claude.hook("Stop", { last_assistant_message: "gone" });
  for (const now of [0, 5000]) claude.observer.turn.onScreen(ready(), now);
  assert.partialDeepStrictEqual(claude.of(""), [{ text: "gone" }, { type: "turn.finished", status: "completed" }]);
});

Deno.test("a prompt that is back in the box was interrupted, but a person's typing ends nothing", () => {
  using claude = observe();
  claude.hook("UserPromptSubmit", { prompt: "go on" });
  for (const now of [0, 5000]) claude.observer.turn.onScreen(ready("next"), now);
  assert.deepEqual(claude.of("turn.finished"), []);
  claude.observer.turn.onScreen(ready("go on"), 6000);
  assert.deepEqual(claude.of("turn.finished"), [{ type: "turn.finished", status: "aborted" }]);
});

Deno.test("requests are matched to their calls, and a Yes that races with our refusal is reported", async () => {
  using claude = observe();
  const call = (command) => ({ tool_name: "Bash", tool_input: { command } });
  for (const id of ["a", "b"]) claude.hook("PreToolUse", { ...call(id), tool_use_id: id });
  const output = claude.hook("PermissionRequest", call("b"));
  assert.partialDeepStrictEqual(claude.of("permission"), [{ key: "b", action: { command: "b" } }]);
  claude.observer.requests.decide("b", "deny");
  assert.equal((await output).hookSpecificOutput.decision.behavior, "deny");
  claude.write({ type: "call-started", toolUseId: "b" });
  assert.deepEqual(claude.of("permission.resolved"), [{ type: "permission.resolved", key: "b", decision: "allow" }]);
});

Deno.test("a reply that reaches the transcript after its turn has ended is not the next message's", () => {
  using claude = observe();
  const timestamp = new Date().toISOString();
  claude.hook("UserPromptSubmit", { prompt: "first" });
  claude.hook("Stop", { last_assistant_message: "old" });
  while (Date.now() < Date.parse(timestamp) + 3);
  for (const now of [0, 5000]) claude.observer.onScreen(ready(), now);
  claude.hook("UserPromptSubmit", { prompt: "second" });
  claude.write({ ...said("old"), timestamp }, said("new"));
  claude.hook("Stop", { last_assistant_message: "new" });
  claude.write(OVER);
  assert.deepEqual(claude.of("message.assistant").map(({ text }) => text), ["old", "new"]);
});

Deno.test("a message that no hook has reported fails its turn", () => {
  using claude = observe();
  claude.observer.turn.onSending("hello")();
  for (const now of [0, 2000, 9000]) claude.observer.onScreen(ready(), now);
  assert.partialDeepStrictEqual(claude.of("turn.finished"), [{ status: "failed" }]);
});

Deno.test("a tool that ran without passing through our hook is reported", () => {
  using claude = observe();
  const input = { file_path: "/etc/hosts" };
  claude.hook("PreToolUse", { tool_name: "Read", tool_input: input, tool_use_id: "asked" });
  claude.hook("PermissionRequest", { tool_name: "Read", tool_input: input });
  for (const id of ["asked", "unasked"]) {
    claude.write(
      { type: "assistant", message: { id, content: [{ type: "tool_use", id, name: "Read", input }] } },
      { type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, content: "" }] } },
    );
  }
  assert.deepEqual(claude.of("permission.skipped").map(({ action }) => action.paths), [["/etc/hosts"]]);
});

Deno.test("the transcript is still followed after the clock is set back", () => {
  using claude = observe();
  const { now } = Date;
  using _ = { [Symbol.dispose]: () => Date.now = now };
  Date.now = () => now() - 8 * 3_600_000;
  claude.write({ ...said("heard"), timestamp: new Date(Date.now() + 1000).toISOString() });
  claude.hook("Stop", { last_assistant_message: "" });
  claude.write(OVER);
  assert.deepEqual(claude.of("message.assistant").map(({ text }) => text), ["heard"]);
});
