import type { Protocol, Provider } from "../../config/builtin.ts";
import type { Tokens } from "../events.ts";
import type { AssistantMessage, Message } from "../messages.ts";

export interface Endpoint {
  provider: Provider;
  protocol: Protocol;
  baseUrl: string;
  apiKey: string;
  /** Where the provider's key is usually kept. */
  keyVariable: string;
  model: string;
  contextWindow: number;
  maxOutputTokens: number | null;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  schema: Record<string, unknown>;
}

export interface Prompt {
  system: string;
  messages: Message[];
  tools: ToolSpec[];
  /** Requests that share it share a prefix. */
  cacheKey?: string;
}

export interface Reply extends Pick<AssistantMessage, "text" | "calls"> {
  native?: unknown;
  /** Null when the stream ended before the reply did. */
  stop: "end_turn" | "max_tokens" | "refusal" | null;
  tokens: Tokens;
}

export interface Listener {
  signal: AbortSignal;
  /** Called for every event of the stream, to tell a slow reply from a dead one. */
  onAlive(): void;
  onDelta(type: "text" | "thought", text: string): void;
}

/** One attempt at one reply. */
export type Stream = (endpoint: Endpoint, prompt: Prompt, listener: Listener) => Promise<Reply>;
