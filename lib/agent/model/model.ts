import { setTimeout as sleep } from "node:timers/promises";
import type { Protocol } from "../../config/builtin.ts";
import { randomHex } from "../../core/ids.ts";
import type { Emit, Tokens } from "../events.ts";
import type { AssistantMessage, Message, ToolCall } from "../messages.ts";
import { API_KEY, Secrets } from "../secrets.ts";
import { ModelError, modelErrorOf } from "./errors.ts";
import type { Endpoint, Prompt, Reply, Stream } from "./types.ts";

const MAX_RETRIES = 5;
const FIRST_DELAY_MS = 500;
/** A provider that wants a longer wait has imposed a limit, and a person should hear of it now. */
const MAX_DELAY_MS = 60_000;
/** A model can think for minutes before its first word. */
const SILENCE_MS = 5 * 60_000;

const STREAMS: Record<Protocol, () => Promise<{ stream: Stream }>> = {
  messages: () => import("./messages_api.ts"),
  chat: () => import("./chat_api.ts"),
  responses: () => import("./responses_api.ts"),
};

export interface Answer {
  message: AssistantMessage;
  stop: NonNullable<Reply["stop"]>;
  tokens: Tokens;
}

export interface AskOptions {
  signal: AbortSignal;
  emit: Emit;
}

/** Some servers leave ids out, or give every call the same. */
function withIds(calls: ToolCall[]): ToolCall[] {
  const isFirst = (id: string, index: number): boolean => calls.findIndex((call) => call.id === id) === index;
  return calls.map((call, index) =>
    call.id && isFirst(call.id, index) ? call : { ...call, id: `call_${randomHex(16)}` }
  );
}

async function attempt(endpoint: Endpoint, prompt: Prompt, { signal, emit }: AskOptions): Promise<Answer> {
  const { stream } = await STREAMS[endpoint.protocol]();
  const source = `${endpoint.provider} ${endpoint.protocol} ${endpoint.model}`;
  const messages = prompt.messages.map((message): Message =>
    message.role === "assistant" && message.native?.source !== source ? { ...message, native: undefined } : message
  );
  const messageId = crypto.randomUUID();
  const silence = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const onAlive = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), SILENCE_MS);
  };
  onAlive();
  try {
    const { text, calls, native, stop, tokens } = await stream(endpoint, { ...prompt, messages }, {
      signal: AbortSignal.any([signal, silence.signal]),
      onAlive,
      onDelta: (type, text) => text && emit({ type, messageId, text }),
    });
    if (!stop) throw new Error(`The reply from ${new URL(endpoint.baseUrl).host} ended before it was complete`);
    emit({ type: "usage", tokens });
    const kept = native ? { native: { source, data: native } } : {};
    return { message: { role: "assistant", text, calls: withIds(calls), ...kept }, stop, tokens };
  } catch (error) {
    signal.throwIfAborted();
    const stalled = new Error(`The model sent nothing for ${SILENCE_MS / 1000} seconds`);
    throw modelErrorOf(silence.signal.aborted ? stalled : error, new Secrets([[API_KEY, endpoint.apiKey]]).hide);
  } finally {
    clearTimeout(timer);
  }
}

/** One reply. The libraries' own retries are off: they are silent, and do not cover a stream that breaks. */
export async function askModel(endpoint: Endpoint, prompt: Prompt, options: AskOptions): Promise<Answer> {
  for (let count = 1;; count++) {
    try {
      return await attempt(endpoint, prompt, options);
    } catch (error) {
      if (!(error instanceof ModelError) || error.retryAfterMs === null || count > MAX_RETRIES) throw error;
      const { kind, message, retryAfterMs, resetsAt } = error;
      if (retryAfterMs > MAX_DELAY_MS) {
        throw new ModelError(kind, `${message} (try again in ${Math.ceil(retryAfterMs / 1000)} s)`, null, resetsAt);
      }
      const delayMs = retryAfterMs || Math.round(FIRST_DELAY_MS * 2 ** (count - 1) * (1 + Math.random() / 4));
      options.emit({ type: "retry", attempt: count, of: MAX_RETRIES, delayMs, message });
      await sleep(delayMs, undefined, { signal: options.signal });
    }
  }
}

/** A question of the agent's own, whose answer is not shown. */
export async function askAside(endpoint: Endpoint, system: string, text: string, options: AskOptions): Promise<Answer> {
  const emit: Emit = (event) => event.type !== "text" && event.type !== "thought" && options.emit(event);
  return await askModel(endpoint, { system, messages: [{ role: "user", text }], tools: [] }, { ...options, emit });
}
