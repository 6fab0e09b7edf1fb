// A scripted model on loopback, so that real agents run with no account and no network.
import { PROTOCOLS } from "./model_protocols.ts";
import { replyTo } from "./model_script.ts";

async function* encode(events) {
  for await (const event of events) {
    const name = event.type ? `event: ${event.type}\n` : "";
    yield new TextEncoder().encode(`${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
}

async function answer(request: Request) {
  if (/count_?tokens/i.test(request.url)) return Response.json({ input_tokens: 100, totalTokens: 100 });
  const protocol = PROTOCOLS.find(({ path }) => path.test(request.url));
  if (!protocol || request.method !== "POST") {
    return Response.json({ error: { message: "not found" } }, { status: 404 });
  }
  const body = await request.json();
  const { status, headers, error, ...reply } = replyTo(protocol.prompt(body));
  if (status) return Response.json({ type: "error", error }, { status, headers });
  if (!body.stream && !/stream/.test(request.url)) return Response.json(protocol.whole(reply));
  return new Response(ReadableStream.from(encode(protocol.stream(reply))), {
    headers: { "content-type": "text/event-stream" },
  });
}

export function startModel() {
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, answer);
  return { url: `http://127.0.0.1:${server.addr.port}`, stop: () => (stop.abort(), server.finished) };
}
