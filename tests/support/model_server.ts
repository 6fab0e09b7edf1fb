// A scripted model on loopback, so that real agents run with no account and no network.
import { PROTOCOLS } from "./model_protocols.ts";
import { asRead, windowOf } from "./model_rules.ts";
import { replyTo } from "./model_script.ts";

async function* encode(events) {
  for await (const event of events) {
    const name = event.type ? `event: ${event.type}\n` : "";
    yield new TextEncoder().encode(`${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
}

/** The stream of a reply's first word, up to that word. */
async function* brokenOff(protocol, reply, body) {
  const text = `${reply.text.split(" ")[0]} `;
  for await (const event of protocol.stream({ text, ticks: 1 }, body)) {
    yield event;
    if (JSON.stringify(event).includes(text)) return;
  }
}

function parseWithScripts(json: string, scripts: Record<string, string>) {
  return JSON.parse(json, (_, value) => {
    const task = typeof value === "string" && Object.keys(scripts).find((words) => value.endsWith(words));
    return task ? `${value}\n${scripts[task]}` : value;
  });
}

async function answer(request: Request, loaded: Set<string>, broken: Set<string>, scripts: Record<string, string>) {
  if (request.url.endsWith("/api/ps")) {
    const models = [...loaded].map((model) => ({ name: `${model}:latest`, context_length: windowOf(model) }));
    return Response.json({ models });
  }
  if (/count_?tokens/i.test(request.url)) return Response.json({ input_tokens: 100, totalTokens: 100 });
  const protocol = PROTOCOLS.find(({ path }) => path.test(request.url));
  if (!protocol || request.method !== "POST") {
    return Response.json({ error: { message: "not found" } }, { status: 404 });
  }
  const sent = parseWithScripts(await request.text(), scripts);
  const body = asRead(sent);
  loaded.add(body.model);
  const { status, headers, error, ...reply } = protocol.rules?.(sent) ?? replyTo(protocol.prompt(body));
  if (status) return Response.json({ type: "error", error }, { status, headers });
  if (!body.stream && !/stream/.test(request.url)) return Response.json(protocol.whole(reply));
  const breaks = reply.breaks && !broken.has(reply.text);
  if (breaks) broken.add(reply.text);
  const events = breaks ? brokenOff(protocol, reply, body) : protocol.stream(reply, body);
  return new Response(ReadableStream.from(encode(events)), {
    headers: { "content-type": "text/event-stream" },
  });
}

/** `scripts` has the "@@" lines for messages that must stay in plain words, by each one's last words. */
export function startModel(scripts: Record<string, string> = {}) {
  const stop = new AbortController();
  const [loaded, broken] = [new Set<string>(), new Set<string>()];
  const options = { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} };
  const server = Deno.serve(options, (request) => answer(request, loaded, broken, scripts));
  return { url: `http://127.0.0.1:${server.addr.port}`, stop: () => (stop.abort(), server.finished) };
}
