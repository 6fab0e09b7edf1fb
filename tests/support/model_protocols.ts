// The four wire formats of the scripted model. Each reduces a request to a prompt, and spells out a reply.
// Every reply costs 100 tokens in and 20 out, except at a local server, which counts what it has read.
import { setTimeout as sleep } from "node:timers/promises";
import { anthropicRules, chatRules, signatureOf } from "./model_rules.ts";
import type { Prompt, Reply } from "./model_script.ts";

const newId = (prefix) => `${prefix}_${crypto.randomUUID().slice(0, 8)}`;
const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map(({ text = "" }) => text).join("\n");
const partsOf = (content) => typeof content === "string" ? [{ text: content }] : content ?? [];

/** `partsIn` turns each message after the model's last into a list of {text}, {result} and other parts. */
function reduce(messages, tools, { isModel, partsIn }): Prompt {
  const start = messages.findLastIndex(isModel) + 1;
  const parts = messages.slice(start).flatMap(partsIn);
  const fresh = parts.slice(parts.findLastIndex((part) => "result" in part) + 1);
  // After a failed turn its message is still there, and only the newest counts.
  const scripted = fresh.map(({ text = "" }) => text).findLast((text) => text.includes("@@"));
  return {
    tools: tools.map(({ name = "", ...tool }) => ({
      name,
      fields: Object.keys((tool.input_schema ?? tool.parameters ?? tool.parametersJsonSchema)?.properties ?? {}),
    })),
    text: scripted ?? "",
    results: parts.flatMap(({ result }) => result ?? []),
    media: [...new Set(JSON.stringify(messages.slice(start)).match(/(?<=data:|_?[tT]ype":")(image|audio)\/\w+/g))],
    earlier: JSON.stringify(messages.slice(0, start)),
  };
}

async function* pieces({ text, ticks = 1, delayMs }: Reply) {
  if (delayMs) await sleep(delayMs);
  for (let tick = 0; tick < ticks && text !== undefined; tick++) {
    if (tick) await sleep(1000);
    yield text;
  }
}

const chatCalls = (calls) =>
  calls?.map(({ name, input }, index) => ({
    index,
    id: newId("call"),
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
const chatEnd = ({ calls, cut }, choice, { tokensRead = 100 } = {}) => ({
  id: "chat",
  choices: [{ index: 0, finish_reason: cut ? "length" : calls ? "tool_calls" : "stop", ...choice }],
  usage: { prompt_tokens: tokensRead, completion_tokens: 20, total_tokens: tokensRead + 20 },
});

/** OpenRouter sends a block word by word, all with the index 0, and then its signature alone. */
function chatThoughts(thought, body) {
  const words = thought.split(/(?= )/);
  if (!body.model.includes("/")) return words.map((reasoning_content) => ({ reasoning_content }));
  const detail = (fields) => [{ type: "reasoning.text", format: "anthropic-claude-v1", index: 0, ...fields }];
  return [
    ...words.map((text) => ({ reasoning: text, reasoning_details: detail({ text }) })),
    { reasoning_details: detail({ signature: signatureOf(body, thought) }) },
  ];
}

const chatCompletions = {
  path: /\/chat\/completions/,
  rules: chatRules,
  prompt: ({ messages, tools = [] }) =>
    reduce(messages, tools.map((tool) => tool.function), {
      isModel: ({ role }) => role === "assistant",
      partsIn: ({ role, content }) =>
        role === "tool" ? [{ result: textOf(content) }] : role === "user" ? partsOf(content) : [],
    }),
  whole: (reply) =>
    chatEnd(reply, { message: { role: "assistant", content: reply.text ?? null, tool_calls: chatCalls(reply.calls) } }),
  async *stream(reply, body = {}) {
    const head = { id: "chat", system_fingerprint: body.model?.startsWith("ollama") ? "fp_ollama" : undefined };
    const chunk = (delta) => ({ ...head, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] });
    if (reply.thought) yield* chatThoughts(reply.thought, body).map(chunk);
    if (reply.calls) yield chunk({ tool_calls: chatCalls(reply.calls) });
    for await (const content of pieces(reply)) yield chunk({ content });
    yield chatEnd(reply, { delta: {} }, body);
    yield "[DONE]";
  },
};

const message = () => ({
  id: newId("msg"),
  type: "message",
  role: "assistant",
  model: "scripted",
  content: [],
  usage: { input_tokens: 100, output_tokens: 20 },
});
const toolUse = ({ name, input }) => ({ type: "tool_use", id: newId("toolu"), name, input });

/** Unless it is asked to show its thinking, a block holds only the signature. */
function* thinkingBlock(thought, body) {
  const thinking = body.thinking?.display === "summarized" ? thought : "";
  const delta = (delta) => ({ type: "content_block_delta", index: 0, delta });
  yield { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "", signature: "" } };
  if (thinking) yield delta({ type: "thinking_delta", thinking });
  yield delta({ type: "signature_delta", signature: signatureOf(body, thinking) });
  yield { type: "content_block_stop", index: 0 };
}

const anthropicMessages = {
  path: /\/messages/,
  rules: anthropicRules,
  prompt: ({ messages, tools = [] }) =>
    reduce(messages, tools, {
      isModel: ({ role }) => role === "assistant",
      partsIn: ({ role, content }) =>
        role === "user"
          ? partsOf(content).map((part) => part.type === "tool_result" ? { result: textOf(part.content) } : part)
          : [],
    }),
  whole: ({ text, calls }) => ({
    ...message(),
    stop_reason: calls ? "tool_use" : "end_turn",
    content: calls?.map(toolUse) ?? [{ type: "text", text }],
  }),
  async *stream(reply, body) {
    yield { type: "message_start", message: message() };
    if (reply.thought) yield* thinkingBlock(reply.thought, body);
    for (const [position, call] of (reply.calls ?? [null]).entries()) {
      const index = position + (reply.thought ? 1 : 0);
      yield {
        type: "content_block_start",
        index,
        content_block: call ? toolUse({ ...call, input: {} }) : { type: "text", text: "" },
      };
      if (call) {
        yield {
          type: "content_block_delta",
          index,
          delta: { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        };
      }
      for await (const text of pieces(reply)) {
        yield { type: "content_block_delta", index, delta: { type: "text_delta", text } };
      }
      yield { type: "content_block_stop", index };
    }
    yield {
      type: "message_delta",
      delta: { stop_reason: reply.cut ? "max_tokens" : reply.calls ? "tool_use" : "end_turn" },
      usage: { output_tokens: 20 },
    };
    yield { type: "message_stop" };
  },
};

const openAiResponses = {
  path: /\/responses/,
  prompt: ({ input, tools = [] }) => ({
    patches: !tools.some(({ name }) => name === "Write"),
    ...reduce(input, tools, {
      isModel: ({ role, type = "" }) => role === "assistant" || type.endsWith("_call"),
      partsIn: ({ role, type = "", content, output }) =>
        type.endsWith("_output") ? [{ result: textOf(output) }] : role === "user" ? partsOf(content) : [],
    }),
  }),
  async *stream(reply) {
    for (const { name, input } of reply.calls ?? []) {
      const call = typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
      // A tool in a namespace is scripted as NAMESPACE.NAME.
      const [tool, namespace] = name.split(".").reverse();
      yield { type: "response.output_item.done", item: { call_id: newId("call"), name: tool, namespace, ...call } };
    }
    if (!reply.calls) {
      const item = { type: "message", role: "assistant", id: newId("msg"), content: [] };
      yield { type: "response.output_item.added", item };
      let text = "";
      for await (const delta of pieces(reply)) {
        text += delta;
        yield { type: "response.output_text.delta", delta };
      }
      yield { type: "response.output_item.done", item: { ...item, content: [{ type: "output_text", text }] } };
    }
    yield {
      type: reply.cut ? "response.incomplete" : "response.completed",
      response: { id: newId("resp"), usage: { input_tokens: 100, output_tokens: 20, total_tokens: 120 } },
    };
  },
};

const candidate = (parts, finishReason = undefined) => ({
  candidates: [{ index: 0, content: { role: "model", parts }, finishReason }],
  usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 },
});

const gemini = {
  path: /generateContent/i,
  prompt: ({ contents, tools = [] }) =>
    reduce(contents, tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations), {
      isModel: ({ role }) => role === "model",
      partsIn: ({ parts }) =>
        parts.map((part) => part.functionResponse ? { result: JSON.stringify(part.functionResponse.response) } : part),
    }),
  whole: ({ text, calls, cut }) =>
    candidate(
      calls?.map(({ name, input }) => ({ functionCall: { name, args: input } })) ?? [{ text }],
      cut ? "MAX_TOKENS" : "STOP",
    ),
  async *stream(reply) {
    if (reply.ticks) { for await (const text of pieces(reply)) yield candidate([{ text }]); }
    yield gemini.whole(reply);
  },
};

export const PROTOCOLS = [chatCompletions, anthropicMessages, openAiResponses, gemini];
