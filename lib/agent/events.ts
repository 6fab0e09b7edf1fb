// What the agent reports as it works.

export type Mode = "default" | "plan";
export type StopReason = "end_turn" | "max_turns" | "max_tokens" | "refusal" | "cancelled" | "blocked";

/** No token is counted twice: `input` is without the cached ones, and `output` without the reasoning. */
export interface Tokens {
  input: number;
  cached: number;
  cacheCreation: number;
  output: number;
  reasoning: number;
}

export const NO_TOKENS: Tokens = { input: 0, cached: 0, cacheCreation: 0, output: 0, reasoning: 0 };

export function sumOf({ input, cached, cacheCreation, output, reasoning }: Tokens): number {
  return input + cached + cacheCreation + output + reasoning;
}

export function added(one: Tokens, other: Tokens): Tokens {
  const names = Object.keys(NO_TOKENS) as (keyof Tokens)[];
  return names.reduce((sum, name) => ({ ...sum, [name]: one[name] + other[name] }), NO_TOKENS);
}

export interface Todo {
  content: string;
  status: "pending" | "in_progress" | "completed";
}

export interface CallInfo {
  id: string;
  tool: string;
  kind: "read" | "search" | "edit" | "execute" | "fetch" | "think" | "switch_mode" | "other";
  title: string;
  /** The model's arguments, with their paths made absolute. */
  input: Record<string, unknown>;
  /** What an edit would do. `before` is null for a new file. */
  change?: { path: string; before: string | null; after: string };
  /** The call that started the sub-agent which makes this one. */
  parent?: string;
}

export type AgentEvent =
  & { parent?: string }
  & (
    | { type: "text" | "thought"; messageId: string; text: string }
    | { type: "tool.started"; call: CallInfo }
    | { type: "tool.finished"; id: string; ok: boolean; output: string; exitCode?: number }
    | { type: "subagent.finished"; id: string; description: string; ok: boolean; text: string }
    | { type: "usage"; tokens: Tokens }
    /** What had streamed of the failed reply is void. */
    | { type: "retry"; attempt: number; of: number; delayMs: number; message: string }
    | { type: "todos"; todos: Todo[] }
    | { type: "mode"; mode: Mode }
    | { type: "compacted" }
    | { type: "warning"; message: string }
  );

export type Emit = (event: AgentEvent) => void;

export interface RunResult {
  /** The last reply. For `blocked`, the hook's reason. */
  text: string;
  /** How many times the model replied, sub-agents apart. */
  turns: number;
  stopReason: StopReason;
  /** With those of sub-agents. */
  tokens: Tokens;
}
