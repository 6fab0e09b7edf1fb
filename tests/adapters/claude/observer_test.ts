import assert from "node:assert/strict";
import { Observer } from "../../../adapters/claude/observer.ts";

/** An observer with a transcript of its own, whose first hook has run. */
function observe() {
  const dir = Deno.makeTempDirSync();
  const reports = [];
  const observer = new Observer({ dir, env: {}, log: assert.fail, report: (report) => reports.push(report) });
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
      observer.catchUp();
    },
    [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }),
  };
}

const said = (text, usage?) => ({ type: "assistant", message: { id: "m", content: [{ type: "text", text }], usage } });
const OVER = { type: "system", subtype: "turn_duration" };
const ready = (draft = "") => ({ shows: "ready", draft, transcript: "", interrupted: false });

Deno.test("a reply is told once, whether its lines or its whole come first", () => {
  using claude = observe();
  claude.hook("UserPromptSubmit", { prompt: "go" });
  claude.hook("MessageDisplay", { message_id: "a", index: 0, delta: "one\n" });
  claude.write(said("one\ntwo"), said("three"));
  claude.hook("MessageDisplay", { message_id: "a", index: 1, delta: "two" });
  claude.hook("MessageDisplay", { message_id: "b", index: 0, delta: "three" });
  claude.hook("Stop", { last_assistant_message: "three" });
  claude.write(OVER);
  const told = claude.of("message.assistant").map(({ messageId, text }) => [messageId, text]);
  assert.deepEqual(told, [["a", "one\n"], ["a", "two"], ["a", "one\ntwo"], ["m", "three"]]);
  assert.equal(claude.of("turn.finished").length, 1);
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

Deno.test("requests find their calls, and a Yes that crosses our refusal is reported", async () => {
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
