// The real claude behind a relay that keeps what it sends, and gives the answers that the scripted model cannot.
import { withRealAgents } from "./real_agents.ts";

export const BIG_ANSWER = JSON.stringify(Array.from({ length: 200_000 }, (_, index) => `é値 *${index}*`));

/** By the last "##" word in the conversation: the text blocks, and why the model stops. */
const ANSWERS = {
  big: () => [[BIG_ANSWER], "end_turn"],
  blocks: () => [['{"a":', "1}"], "end_turn"],
  continued: (isSecond) => isSecond ? [['tail"}'], "end_turn"] : [['{"a":"head'], "max_tokens"],
  cut: () => [["more"], "max_tokens"],
};

function* events(model, texts, stop_reason) {
  const usage = { input_tokens: 10, output_tokens: 5 };
  const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model, content: [], usage };
  yield { type: "message_start", message };
  for (const [index, whole] of texts.entries()) {
    yield { type: "content_block_start", index, content_block: { type: "text", text: "" } };
    for (const text of whole.match(/[^]{1,50000}/g)) {
      yield { type: "content_block_delta", index, delta: { type: "text_delta", text } };
    }
    yield { type: "content_block_stop", index };
  }
  yield { type: "message_delta", delta: { stop_reason }, usage };
  yield { type: "message_stop" };
}

/** `sent()` gives the words like "MARK_name" that have reached the model since it was last called, without "MARK_". */
export async function withWatchedClaude() {
  const cm = await withRealAgents();
  const model = cm.env.ANTHROPIC_BASE_URL;
  const marks = new Set();
  const stop = new AbortController();
  const relay = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, async (request) => {
    const body = await request.text();
    for (const [, name] of body.matchAll(/MARK_([a-z]+)/g)) marks.add(name);
    const { messages = [], tools, model: name } = JSON.parse(body || "{}");
    const [, word, after] = /^.*(?:##|@@)(\w+)(.*)/s.exec(JSON.stringify(messages)) ?? [];
    if (!tools?.length || !(word in ANSWERS)) {
      const url = model + new URL(request.url).pathname;
      return await fetch(url, { method: request.method, body: body || undefined });
    }
    const stream = events(name, ...ANSWERS[word](after.includes('"role":"assistant"')))
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return new Response([...stream].join(""), { headers: { "content-type": "text/event-stream" } });
  });
  cm.defer(() => (stop.abort(), relay.finished));
  cm.env.ANTHROPIC_BASE_URL = `http://127.0.0.1:${relay.addr.port}`;
  const sent = () => {
    const names = [...marks].sort();
    marks.clear();
    return names;
  };
  return Object.assign(cm, { sent });
}
