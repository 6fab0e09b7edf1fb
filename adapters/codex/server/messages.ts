// Schemas for the parts of codex's messages that we use. `codex app-server generate-ts --experimental` gives the full
// types.
import * as v from "valibot";

const text = v.string();
const maybeText = v.nullish(text);
const count = v.nullish(v.number(), 0);
const tableOf = <T extends v.GenericSchema>(value: T) => v.nullish(v.record(text, v.nullable(value)));

const ToolSource = v.object({ tools: tableOf(v.unknown()), url: maybeText, disabled_tools: v.optional(v.unknown()) });
const Layer = v.object({
  name: v.object({ type: text, dotCodexFolder: maybeText }),
  config: v.record(text, v.unknown()),
  disabledReason: maybeText,
});
export type Layer = v.InferOutput<typeof Layer>;

export const ConfigRead = v.object({
  config: v.object({
    model_provider: maybeText,
    model_providers: tableOf(v.object({ env_key: maybeText })),
    approval_policy: v.optional(v.unknown()),
    sandbox_mode: maybeText,
    default_permissions: maybeText,
    mcp_servers: tableOf(ToolSource),
    apps: tableOf(ToolSource),
    developer_instructions: maybeText,
    project_doc_max_bytes: v.nullish(v.number()),
    project_doc_fallback_filenames: v.nullish(v.array(text)),
    tui: v.nullish(v.object({ status_line: v.nullish(v.array(text)) })),
  }),
  layers: v.nullish(v.array(Layer), []),
});
export type Config = v.InferOutput<typeof ConfigRead>["config"];

export const InitializeResponse = v.object({ userAgent: v.nullish(text, "") });

export const Account = v.object({ account: v.nullish(v.object({ type: text })), requiresOpenaiAuth: v.boolean() });
export type Account = v.InferOutput<typeof Account>;

const Hook = v.object({ key: text, command: maybeText, currentHash: text, source: maybeText });
export type Hook = v.InferOutput<typeof Hook>;
export const Hooks = v.looseObject({
  data: v.array(v.looseObject({ hooks: v.array(v.looseObject(Hook.entries)) })),
});

const Thread = v.object({ id: text, ephemeral: v.nullish(v.boolean()), parentThreadId: maybeText });
export const OpenedThread = v.object({
  thread: Thread,
  model: text,
  reasoningEffort: maybeText,
  approvalPolicy: v.unknown(),
  approvalsReviewer: v.unknown(),
});
export type OpenedThread = v.InferOutput<typeof OpenedThread>;

export const ThreadRead = v.object({ thread: v.object({ name: maybeText, preview: text }) });
export const Threads = v.object({
  data: v.array(v.object({ id: text, name: maybeText, preview: text, cwd: text, updatedAt: v.number() })),
});
export const Models = v.object({
  data: v.array(v.object({ model: text, supportedReasoningEfforts: v.array(v.object({ reasoningEffort: text })) })),
});
export const Processes = v.object({ data: v.array(v.object({ itemId: text, processId: text })) });

const Change = v.object({ path: text, kind: v.object({ type: text, move_path: maybeText }), diff: text });
export type Change = v.InferOutput<typeof Change>;

/** One schema covers every kind of item, so that a new kind does not cause an error. */
const Item = v.object({
  type: text,
  id: text,
  status: maybeText,
  text: maybeText,
  clientId: maybeText,
  content: v.optional(v.unknown()),
  questions: v.nullish(v.array(v.object({ title: text, options: v.nullish(v.array(text)) }))),
  command: maybeText,
  cwd: maybeText,
  source: v.optional(v.unknown()),
  processId: maybeText,
  aggregatedOutput: maybeText,
  exitCode: v.nullish(v.number()),
  changes: v.nullish(v.array(Change), []),
  server: maybeText,
  tool: maybeText,
  arguments: v.optional(v.unknown()),
  result: v.optional(v.unknown()),
  error: v.nullish(v.object({ message: text })),
  prompt: maybeText,
  query: maybeText,
  path: maybeText,
});
export type Item = v.InferOutput<typeof Item>;

const CodexError = v.object({ message: text, codexErrorInfo: v.optional(v.unknown()), additionalDetails: maybeText });
export type CodexError = v.InferOutput<typeof CodexError>;

const Tokens = v.object({
  totalTokens: count,
  inputTokens: count,
  cachedInputTokens: count,
  cacheWriteInputTokens: count,
  outputTokens: count,
  reasoningOutputTokens: count,
});

const threadMessage = <M extends string, E extends v.ObjectEntries>(method: M, entries: E) =>
  v.object({ method: v.literal(method), params: v.object({ threadId: text, ...entries }) });

const Notification = v.variant("method", [
  v.object({ method: v.literal("thread/started"), params: v.object({ thread: Thread }) }),
  threadMessage("turn/started", { turn: v.object({ id: text }) }),
  threadMessage("turn/completed", { turn: v.object({ status: text, error: v.nullish(CodexError) }) }),
  threadMessage("item/started", { item: Item }),
  threadMessage("item/completed", { item: Item }),
  threadMessage("item/agentMessage/delta", { itemId: text, delta: text }),
  threadMessage("item/plan/delta", { itemId: text, delta: text }),
  threadMessage("error", { error: CodexError, willRetry: v.boolean() }),
  threadMessage("thread/tokenUsage/updated", { tokenUsage: v.object({ total: Tokens, last: Tokens }) }),
  threadMessage("thread/settings/updated", { threadSettings: v.object({ model: text, effort: maybeText }) }),
  threadMessage("serverRequest/resolved", { requestId: v.union([text, v.number()]) }),
]);
export type Notification = v.InferOutput<typeof Notification>;
export type Params<M extends Notification["method"]> = Extract<Notification, { method: M }>["params"];

const METHODS = new Set<unknown>(Notification.options.map(({ entries }) => entries.method.literal));

/** Returns null for a notification that we do not use. Throws if one that we use has an unexpected shape. */
export function parseNotification(frame: { method?: string }): Notification | null {
  return METHODS.has(frame.method) ? v.parse(Notification, frame) : null;
}

const Choices = {
  enum: v.nullish(v.array(text)),
  oneOf: v.nullish(v.array(v.object({ const: text }))),
  anyOf: v.nullish(v.array(v.object({ const: text }))),
};
const Field = v.object({
  type: maybeText,
  title: maybeText,
  description: maybeText,
  items: v.nullish(v.object(Choices)),
  ...Choices,
});
export type Field = v.InferOutput<typeof Field>;

export const Request = v.variant("method", [
  threadMessage("item/commandExecution/requestApproval", {
    itemId: text,
    kind: v.nullish(text, "command"),
    command: maybeText,
    cwd: maybeText,
    reason: maybeText,
    environmentId: v.nullish(text, "local"),
    networkApprovalContext: v.nullish(v.object({ host: text, protocol: text })),
    additionalPermissions: v.optional(v.unknown()),
  }),
  threadMessage("item/fileChange/requestApproval", { itemId: text, grantRoot: maybeText }),
  threadMessage("item/permissions/requestApproval", { cwd: maybeText, permissions: v.record(text, v.unknown()) }),
  threadMessage("item/tool/requestUserInput", {
    questions: v.pipe(
      v.array(v.object({
        id: text,
        question: text,
        options: v.nullish(v.array(v.object({ label: text, description: v.nullish(text, "") })), []),
      })),
      v.nonEmpty(),
    ),
  }),
  threadMessage("mcpServer/elicitation/request", {
    serverName: text,
    mode: v.picklist(["form", "url"]),
    message: text,
    url: maybeText,
    requestedSchema: v.nullish(v.object({ properties: v.nullish(v.record(text, Field), {}) })),
    _meta: v.nullish(v.object({ tool_name: maybeText, tool_params: v.optional(v.unknown()) })),
  }),
]);
export type Request = v.InferOutput<typeof Request>;
export type RequestParams<M extends Request["method"]> = Extract<Request, { method: M }>["params"];

export const HookInput = v.object({
  cwd: text,
  permission_mode: text,
  tool_name: text,
  tool_input: v.unknown(),
  tool_use_id: text,
});
export const PromptHookInput = v.object({
  hook_event_name: v.literal("UserPromptSubmit"),
  session_id: text,
  transcript_path: maybeText,
});

export const ThreadWithTurns = v.object({ thread: v.object({ turns: v.array(v.object({ items: v.array(Item) })) }) });
