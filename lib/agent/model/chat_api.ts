// OpenAI's chat completions, as the many servers that imitate it speak it.
import type OpenAI from "openai";
import { NO_TOKENS } from "../events.ts";
import type { Message, ToolCall } from "../messages.ts";
import { clientFor, dataUrl, tokensOf, wellFormedArguments } from "./openai_client.ts";
import type { Reply, Stream } from "./types.ts";

/** What a server refuses to go on without: DeepSeek its reasoning, OpenRouter its details, Gemini its signatures. */
interface Native {
  reasoning_content?: string;
  reasoning_details?: unknown[];
  extras?: Record<number, unknown>;
}

interface Delta extends Native {
  content?: string | null;
  refusal?: string | null;
  reasoning?: string;
  tool_calls?: CallDelta[];
}

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: string };
  extra_content?: unknown;
}

const STOPS: Record<string, Reply["stop"]> = { length: "max_tokens", content_filter: "refusal" };
/** OpenRouter's and DeepSeek's reasons for a reply that they have broken off. */
const BROKEN_OFF = ["error", "insufficient_system_resource"];

function paramOf(message: Message): OpenAI.ChatCompletionMessageParam {
  const { text } = message;
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: text };
  if (message.role === "user") {
    const images = (message.images ?? []).map((image) => (
      { type: "image_url", image_url: { url: dataUrl(image) } } as const
    ));
    return { role: "user", content: images.length ? [...images, { type: "text", text }] : text };
  }
  const { extras, ...reasoning } = message.native?.data as Native ?? {};
  const calls = message.calls.map((call, index) => ({
    id: call.id,
    type: "function" as const,
    function: { name: call.name, arguments: wellFormedArguments(call) },
    extra_content: extras?.[index],
  }));
  return { role: "assistant", content: text || null, tool_calls: calls.length ? calls : undefined, ...reasoning };
}

/** Gemini gives no index, and some servers give every call the index 0. A new id then tells the calls apart. */
function addPiece(calls: (ToolCall & { index?: number })[], piece: CallDelta): number {
  const { index, id, function: part } = piece;
  let at = calls.findLastIndex((call) => call.index === index || index === undefined);
  const begins = at < 0 || (part?.name && (id ? id !== calls[at]!.id : index === undefined));
  if (begins) at = calls.push({ index, id: id ?? "", name: "", arguments: "" }) - 1;
  calls[at]!.name ||= part?.name ?? "";
  calls[at]!.arguments += part?.arguments ?? "";
  return at;
}

export const stream: Stream = async (endpoint, { system, messages, tools }, { signal, onAlive, onDelta }) => {
  const offered = tools.map(({ name, description, schema }) => (
    { type: "function" as const, function: { name, description, parameters: schema } }
  ));
  const chunks = await clientFor(endpoint).chat.completions.create({
    model: endpoint.model,
    stream: true,
    stream_options: { include_usage: true },
    max_tokens: endpoint.maxOutputTokens ?? undefined,
    messages: [{ role: "system", content: system }, ...messages.map(paramOf)],
    tools: offered.length ? offered : undefined,
  }, { signal });

  const reply: Reply = { text: "", calls: [], stop: null, tokens: NO_TOKENS };
  const native: Native = {};
  let refused = false;
  for await (const { choices, usage } of chunks) {
    onAlive();
    if (usage) {
      const { prompt_tokens_details: input, completion_tokens_details: output } = usage;
      const [cached, reasoning] = [input?.cached_tokens ?? 0, output?.reasoning_tokens ?? 0];
      reply.tokens = tokensOf(usage.prompt_tokens, cached, usage.completion_tokens, reasoning);
    }
    const choice = choices?.[0];
    const delta: Delta = choice?.delta ?? {};
    refused ||= Boolean(delta.refusal);
    const reason = choice?.finish_reason;
    if (reason && BROKEN_OFF.includes(reason)) throw new Error(`The server broke off its reply (${reason})`);
    if (reason) reply.stop = refused ? "refusal" : STOPS[reason] ?? "end_turn";
    const text = delta.content || delta.refusal || "";
    onDelta("thought", delta.reasoning_content || delta.reasoning || "");
    onDelta("text", text);
    reply.text += text;
    if (typeof delta.reasoning_content === "string") {
      native.reasoning_content = (native.reasoning_content ?? "") + delta.reasoning_content;
    }
    if (delta.reasoning_details?.length) (native.reasoning_details ??= []).push(...delta.reasoning_details);
    for (const piece of delta.tool_calls ?? []) {
      const at = addPiece(reply.calls, piece);
      if (piece.extra_content) (native.extras ??= {})[at] = piece.extra_content;
    }
  }
  return { ...reply, native: Object.keys(native).length ? native : undefined };
};
