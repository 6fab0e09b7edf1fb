// A scripted model on loopback, so that real agents run with no account and no network.
import { setTimeout as sleep } from "node:timers/promises";
import { type Prompt, type Reply, replyTo } from "./model_script.ts";

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map(({ text = "" }) => text).join("\n");

function chatPrompt({ messages, tools = [] }): Prompt {
  const start = messages.findLastIndex(({ role }) => role === "assistant") + 1;
  const fresh = (wanted) =>
    messages.slice(start).filter(({ role }) => role === wanted).map(({ content }) => textOf(content));
  return {
    tools: tools.map(({ function: { name, parameters } }) => ({
      name,
      fields: Object.keys(parameters?.properties ?? {}),
    })),
    text: fresh("user").at(-1) ?? "",
    results: fresh("tool"),
    earlier: JSON.stringify(messages.slice(0, start)),
  };
}

async function* chatStream({ text, ticks, calls }: Reply) {
  const chunk = (choice, more = {}) =>
    JSON.stringify({ id: "chat", object: "chat.completion.chunk", choices: [{ index: 0, ...choice }], ...more });
  const tool_calls = calls?.map(({ name, input }, index) => (
    { index, id: `call_${crypto.randomUUID()}`, type: "function", function: { name, arguments: JSON.stringify(input) } }
  ));
  for (let tick = 0; tick < (ticks ?? 1); tick++) {
    if (tick) await sleep(1000);
    yield chunk({ delta: { role: "assistant", content: text, tool_calls } });
  }
  yield chunk({ delta: {}, finish_reason: calls ? "tool_calls" : "stop" }, {
    usage: { prompt_tokens: 100, completion_tokens: 20 },
  });
  yield "[DONE]";
}

async function* encode(events) {
  for await (const data of events) yield new TextEncoder().encode(`data: ${data}\n\n`);
}

export function startModel() {
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, async (request) => {
    const reply = replyTo(chatPrompt(await request.json()));
    if (reply.status) return Response.json({ error: reply.error }, { status: reply.status });
    return new Response(ReadableStream.from(encode(chatStream(reply))), {
      headers: { "content-type": "text/event-stream" },
    });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, stop: () => (stop.abort(), server.finished) };
}
