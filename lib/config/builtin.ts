import * as v from "valibot";
import { env, integer, line, section, table, text, url } from "../core/schema_parts.ts";

export const PROVIDERS = ["anthropic", "openai", "deepseek", "qwen", "openrouter", "gemini"] as const;
export const PROTOCOLS = ["messages", "chat", "responses"] as const;
export const HOOK_EVENTS = [
  "on_session_start",
  "on_user_prompt_submit",
  "pre_tool_use",
  "post_tool_use",
  "on_stop",
  "on_session_end",
] as const;
export const TOOL_NAMES = [
  "Read",
  "Write",
  "Edit",
  "Glob",
  "Grep",
  "Bash",
  "WebFetch",
  "Task",
  "TodoWrite",
  "AskUserQuestion",
  "EnterPlanMode",
  "ExitPlanMode",
] as const;

export type Provider = (typeof PROVIDERS)[number];
export type Protocol = (typeof PROTOCOLS)[number];
export type HookEvent = (typeof HOOK_EVENTS)[number];

// Tool names are validated, because a rule with a misspelt name would silently deny nothing.
const NAME = `(${TOOL_NAMES.join("|")}|mcp__[\\w*-]+|\\*)`;
const NAMES = `${TOOL_NAMES.join(", ")} or mcp__<server>__<tool>`;
/** Matches a rule of the form `Tool` or `Tool(pattern)`. */
export const RULE = new RegExp(`^${NAME}(?:\\(([\\s\\S]+)\\))?$`);

const tools = v.array(v.pipe(line, v.regex(new RegExp(`^${NAME}$`), `one of ${NAMES}`)));
const rules = v.array(v.pipe(line, v.regex(RULE, `Tool or Tool(pattern), with one of ${NAMES}`)));
const webUrl = v.pipe(url, v.regex(/^[Hh][Tt][Tt][Pp][Ss]?:/, "an http or https URL"));
const server = section({
  command: line,
  args: v.array(text),
  env,
  url: webUrl,
  type: v.picklist(["stdio", "http", "sse"]),
  headers: env,
});

export const BUILTIN_SCHEMA = section({
  provider: v.picklist(PROVIDERS),
  protocol: v.picklist(PROTOCOLS),
  model: line,
  models: v.array(line),
  baseUrl: webUrl,
  apiKey: line,
  maxTurns: integer(1, 100_000),
  maxOutputTokens: integer(1, 1_000_000),
  contextWindow: integer(8000, 100_000_000),
  enabledTools: tools,
  disabledTools: tools,
  rules: section({ allow: rules, ask: rules, deny: rules }),
  mcpServers: table(/^[\w-]{1,32}$/, "a name of up to 32 letters, digits, _ and -", server),
  hooks: section(v.entriesFromList(HOOK_EVENTS, v.array(line))),
  hookTimeoutMs: integer(1, 3_600_000),
  memory: v.boolean(),
});

export type McpServerConfig = v.InferOutput<typeof server>;

export interface BuiltinConfig {
  provider: Provider | null;
  protocol: Protocol | null;
  model: string | null;
  /** The models that a running session can switch to. */
  models: string[];
  baseUrl: string | null;
  apiKey: string | null;
  /** How many model calls one message may lead to. */
  maxTurns: number;
  maxOutputTokens: number | null;
  contextWindow: number | null;
  enabledTools: string[];
  disabledTools: string[];
  rules: Record<"allow" | "ask" | "deny", string[]>;
  mcpServers: Record<string, McpServerConfig>;
  hooks: Record<HookEvent, string[]>;
  hookTimeoutMs: number;
  memory: boolean;
}

export const BUILTIN_DEFAULTS: BuiltinConfig = {
  provider: null,
  protocol: null,
  model: null,
  models: [],
  baseUrl: null,
  apiKey: null,
  maxTurns: 200,
  maxOutputTokens: null,
  contextWindow: null,
  enabledTools: ["*"],
  disabledTools: [],
  rules: { allow: [], ask: [], deny: [] },
  mcpServers: {},
  hooks: Object.fromEntries(HOOK_EVENTS.map((event) => [event, [] as string[]])) as BuiltinConfig["hooks"],
  hookTimeoutMs: 30_000,
  memory: false,
};

/** These settings can only restrict the agent, so a project file may set them before it is trusted. */
export const BUILTIN_RESTRICTIONS = ["builtin.disabledTools", "builtin.rules.ask", "builtin.rules.deny"];
/** A project file appends to these lists instead of replacing them. */
export const BUILTIN_LISTS = [
  ...BUILTIN_RESTRICTIONS,
  "builtin.rules.allow",
  ...HOOK_EVENTS.map((event) => `builtin.hooks.${event}`),
];
