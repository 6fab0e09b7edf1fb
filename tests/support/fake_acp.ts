// A stand-in ACP agent. It shares no code with the client, and does what each prompt says.
//
// A prompt that is a JSON array is a script, whose steps are:
//   {say: TEXT, times} · {update: UPDATE} · {notify: METHOD, params} · {print: TEXT, times} · {exit: CODE}
//   {call: METHOD, params} makes a request and says its answer as a line of JSON. With `detach` it does not wait for it.
//   {until: "cancel"} · {result: RESULT} and {error: ERROR} answer the prompt · {heard: true} says what it was sent.
// Any other prompt is echoed. FAKE_ACP holds JSON: `answers` by method, as {result} or {error}; `needsAuth`;
// `lost`, conversations that it cannot load; and `before`, scripts to run ahead of a method's answer.
import { linesOf } from "./lines.ts";

const { answers = {}, before = {}, needsAuth = false, lost = [] } = JSON.parse(Deno.env.get("FAKE_ACP") ?? "{}");
let sessionId = "fake-1";
const heard = [];
const waiting = new Map();
let nextId = 0;
let terminalId;
let cancelled = Promise.withResolvers();

function print(text: string) {
  const bytes = new TextEncoder().encode(text);
  for (let written = 0; written < bytes.length;) written += Deno.stdout.writeSync(bytes.subarray(written));
}

const send = (message) => print(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (update) => send({ method: "session/update", params: { sessionId, update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

async function call(method: string, params) {
  const id = nextId++;
  send({ id, method, params: { sessionId, terminalId, ...params } });
  const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
  terminalId = result?.terminalId ?? terminalId;
  // The command line would show a byte order mark in an escape that JSON does not have.
  say(`${JSON.stringify(error ? { error: error.message } : result).replaceAll("\ufeff", "\\ufeff")}\n`);
}

async function perform(script) {
  for (const step of script) {
    if (step.say) Array.from({ length: step.times ?? 1 }, () => say(step.say));
    else if (step.update) update(step.update);
    else if (step.notify) send({ method: step.notify, params: { sessionId, ...step.params } });
    else if (step.print) print(step.print.repeat(step.times ?? 1));
    else if (step.detach) call(step.call, step.params);
    else if (step.call) await call(step.call, step.params);
    else if (step.until) await cancelled.promise;
    else if (step.heard) say(`${JSON.stringify({ heard, args: Deno.args, env: Deno.env.toObject() })}\n`);
    else if ("exit" in step) Deno.exit(step.exit);
    else return step;
  }
}

const RESULTS = {
  initialize: { protocolVersion: 1, agentCapabilities: { loadSession: true } },
  "session/new": { sessionId },
};

async function answer(method: string, params) {
  if (method === "session/prompt") [cancelled, sessionId] = [Promise.withResolvers(), params.sessionId];
  if (method === "session/load" && lost.includes(params.sessionId)) {
    return { error: { code: -32002, message: "Resource not found" } };
  }
  await perform(before[method] ?? []);
  if (needsAuth && method === "session/new" && !heard.some(({ method }) => method === "authenticate")) {
    return { error: { code: -32000, message: "Authentication required" } };
  }
  if (method !== "session/prompt" || answers[method]) return answers[method] ?? { result: RESULTS[method] ?? {} };
  const [{ text }, ...media] = params.prompt;
  const script = text.startsWith("[")
    ? JSON.parse(text)
    : [{ say: [text, ...media.map((one) => one.mimeType)].join(" ") }];
  return await perform(script) ?? { result: { stopReason: "end_turn" } };
}

if (Deno.args.includes("--version")) print("fake 1.2.3\n");
else {
  for await (const line of linesOf(Deno.stdin.readable)) {
    const { id, method, params, ...response } = JSON.parse(line);
    if (!method) waiting.get(id)?.(response);
    else if (method !== "session/prompt") heard.push({ method, params });
    if (method === "session/cancel") cancelled.resolve();
    else if (method) answer(method, params).then((response) => send({ id, ...response }));
  }
}
