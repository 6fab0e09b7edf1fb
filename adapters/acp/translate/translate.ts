// Translates an agent's session updates into reports for the host. This file does no I/O.
import type { ContentBlock, ContentChunk, Cost, SessionUpdate } from "@agentclientprotocol/sdk";
import type { ToolKind, TurnOutcome } from "../../../lib/core/session/events.ts";
import { emptyUsage, type Usage } from "../../../lib/core/session/session.ts";
import { clip } from "../../../lib/core/text/escape.ts";
import type { Report } from "../../contract.ts";
import { fieldsOf } from "../../fields.ts";
import { isoTime } from "../../iso_time.ts";
import { TokenCounts, tryParse } from "../messages.ts";
import { isLimitMessage } from "./errors.ts";
import { commandOf, exitCodeOf, mergeUpdate, pathsOf, textOf, type ToolCallState, toolNameOf } from "./tool_call.ts";

const KINDS: Record<string, ToolKind> = {
  read: "read",
  search: "search",
  edit: "edit",
  delete: "edit",
  move: "edit",
  execute: "execute",
  fetch: "fetch",
};
const EARLY_STOP_MESSAGES = new Map<unknown, string>([
  ["max_tokens", "The reply reached the model's token limit"],
  ["max_turn_requests", "The agent reached its limit of model requests for one turn"],
  ["refusal", "The model refused to go on"],
]);
/** How many characters of a message are kept for its closing event. The deltas always carry the full text. */
const MAX_KEPT_CHARACTERS = 1024 * 1024;
/** gemini announces a retry as a thought. */
const RETRY = /^\[Retry (\d+)\/\d+\] (.*)\. Retrying in (\d{1,6})s\.\.\.$/s;

interface TrackedCall {
  call: ToolCallState;
  state: "announced" | "started" | "finished";
  origin: Origin;
}

type Origin = { subagent?: true };

interface OpenMessage {
  id: string;
  /** The agent's own id for the message. */
  agentMessageId: unknown;
  text: string;
  partial?: true;
  /** The first half of a surrogate pair, if the last chunk ended in the middle of one. */
  pendingSurrogate: string;
  origin: Origin;
}

interface TranslatorOptions {
  dir: string;
  /** A prefix for message ids, which keeps them distinct from the ids used before a resume. */
  prefix: string;
  resumed: boolean;
  /** Returns the output of a command that we ran for the agent. */
  outputOf(terminalId: string): string;
  /** Called after each update to a tool call, with all the updates so far merged. */
  onCall?(call: ToolCallState): void;
}

/** Agents disagree on whether input tokens include cached tokens. The reported total shows which convention applies. */
export function usageOf(value: unknown): Usage | null {
  const tokens = tryParse(TokenCounts, value);
  if (!tokens) return null;
  const { inputTokens: input, outputTokens: output, thoughtTokens: reasoning, totalTokens: total } = tokens;
  const { cachedReadTokens: cached, cachedWriteTokens: cacheCreation } = tokens;
  const cache = cached + cacheCreation;
  if (input + output + cache + reasoning === 0) return null;
  const apart = cache > input || [0, reasoning].includes(total - input - output - cache);
  return { input: apart ? input : input - cache, cached, cacheCreation, output, reasoning, cost: null };
}

export function outcomeOf(stopReason: unknown): TurnOutcome {
  if (stopReason === "cancelled") return { status: "aborted" };
  if (stopReason === "end_turn" || !stopReason) return { status: "completed" };
  const message = EARLY_STOP_MESSAGES.get(stopReason) ??
    `The turn ended early: ${clip(JSON.stringify(stopReason), 200)}`;
  return { status: "failed", error: { kind: "other", message } };
}

function originOf({ _meta }: Pick<ToolCallState, "_meta">): Origin {
  return _meta?.parentToolCallId ? { subagent: true } : {};
}

function blockTextOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource") return "text" in block.resource ? block.resource.text : block.resource.uri;
  return block.type === "resource_link" ? block.uri : `[${block.mimeType}]`;
}

export class Translator {
  #dir: string;
  #prefix: string;
  #outputOf: (terminalId: string) => string;
  #messageCount = 0;
  #onCall: TranslatorOptions["onCall"];
  /** The messages being streamed. The agent and its subagents can stream at the same time, so there can be two. */
  #openMessages = new Map<Origin["subagent"], OpenMessage>();
  #calls = new Map<string, TrackedCall>();
  /** Files that we wrote for the agent. They are already reported, so the end of the tool call must not repeat them. */
  #written = new Set<string>();
  #hasReportedUsage = false;
  /** Whether the model's stream broke off, and no retry has completed since. */
  #brokenOff = false;
  /** The conversation's cost so far. After a resume, it is null until the agent reports a cost. */
  #cost: number | null;

  constructor({ dir, prefix, resumed, outputOf, onCall }: TranslatorOptions) {
    this.#onCall = onCall;
    this.#outputOf = outputOf;
    this.#dir = dir;
    this.#prefix = prefix;
    this.#cost = resumed ? null : 0;
  }

  translate(update: SessionUpdate, { now, foreign = false }: { now: number; foreign?: boolean }): Report[] {
    const origin = foreign ? { subagent: true } as const : originOf(update);
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        return [...this.#onTextChunk(update, origin), ...this.#tokenReports(update._meta?.usage)];
      case "agent_thought_chunk": {
        // gemini is retrying, and the text that follows replaces the message so far.
        if (update._meta?.retry === true && !foreign) {
          this.#brokenOff = true;
          return this.#endMessage({});
        }
        const [, attempt, message, seconds] = RETRY.exec(blockTextOf(update.content)) ?? [];
        if (!message) return [];
        const retryAt = isoTime(now + Number(seconds) * 1000);
        return [{ type: "turn.retrying", attempt: Number(attempt), message, retryAt, limit: isLimitMessage(message) }];
      }
      case "tool_call":
        // Some agents restart their call ids in each reply.
        if (this.#calls.get(update.toolCallId)?.state === "finished") this.#calls.delete(update.toolCallId);
        return this.#onToolUpdate(update, origin, this.#onCall);
      case "tool_call_update":
        return this.#onToolUpdate(update, origin, this.#onCall);
      case "usage_update":
        this.#brokenOff &&= foreign;
        return foreign ? [] : this.#costReports(update.cost);
      case "notice": {
        const message = [update.title, update.description].filter(Boolean).join(": ");
        return update.severity === "info" ? [] : [{ type: "session.error", message, fatal: false }];
      }
      default:
        return [];
    }
  }

  /** Merges a permission request into its tool call, because the request may omit what earlier updates have said. */
  onPermissionRequest(update: ToolCallState): { call: ToolCallState; reports: Report[] } {
    if (this.#calls.get(update.toolCallId)?.state === "finished") this.#calls.delete(update.toolCallId);
    const reports = this.#onToolUpdate({ ...update, status: "in_progress" }, originOf(update));
    return { call: this.#calls.get(update.toolCallId)!.call, reports };
  }

  /** Drops any message streamed between turns. It is in the log already, and must not merge into the next reply. */
  beginTurn(): void {
    this.#openMessages.clear();
    this.#hasReportedUsage = this.#brokenOff = false;
  }

  /** gemini gives up after a few retries, and then reports the turn as finished although the reply is incomplete. */
  get isBrokenOff(): boolean {
    return this.#brokenOff;
  }

  /** Lets the dialect correct the message that is still open. */
  async reviseMessage(revise: (text: string) => Promise<string>): Promise<void> {
    const message = this.#openMessages.get(undefined);
    if (message && !message.partial) message.text = await revise(message.text);
  }

  onFileWritten(path: string): Report[] {
    this.#written.add(path);
    return [{ type: "file.changed", path }];
  }

  /** Closes the messages and tool calls that the turn left open. `usage` comes from the response to the prompt. */
  endTurn(usage?: unknown): Report[] {
    const unfinished = [...this.#calls.values()].filter(({ state }) => state === "started");
    const reports = [
      ...this.#endMessage({ subagent: true }),
      ...this.#endMessage({}),
      ...unfinished.flatMap((tracked) => this.#finishCall(tracked)),
      ...this.#hasReportedUsage ? [] : this.#tokenReports(usage),
    ];
    this.#calls.clear();
    this.#written.clear();
    return reports;
  }

  #onTextChunk({ content, messageId: theirs }: ContentChunk, origin: Origin): Report[] {
    const text = blockTextOf(content);
    if (!text) return [];
    const ended = this.#openMessages.get(origin.subagent)?.agentMessageId === theirs ? [] : this.#endMessage(origin);
    const message = this.#openMessages.get(origin.subagent) ??
      { id: `${this.#prefix}_${++this.#messageCount}`, agentMessageId: theirs, text: "", pendingSurrogate: "", origin };
    this.#openMessages.set(origin.subagent, message);
    const joined = message.pendingSurrogate + text;
    message.pendingSurrogate = /[\ud800-\udbff]/.test(joined.at(-1)!) ? joined.at(-1)! : "";
    const whole = joined.slice(0, joined.length - message.pendingSurrogate.length);
    if (message.text.length < MAX_KEPT_CHARACTERS) message.text += whole;
    else message.partial = true;
    return [...ended, { type: "message.assistant.delta", messageId: message.id, text: whole, ...origin }];
  }

  #endMessage({ subagent }: Origin): Report[] {
    const message = this.#openMessages.get(subagent);
    if (!message) return [];
    this.#openMessages.delete(subagent);
    const { id: messageId, text, partial, origin } = message;
    return [{ type: "message.assistant.done", messageId, text, ...partial && { partial }, ...origin }];
  }

  #tokenReports(value: unknown): Report[] {
    const usage = usageOf(value);
    if (usage) this.#hasReportedUsage = true;
    return usage ? [{ type: "usage.added", usage }] : [];
  }

  #costReports(total: Cost | null | undefined): Report[] {
    if (total?.currency !== "USD") return [];
    const cost = total.amount - (this.#cost ?? total.amount);
    this.#cost = total.amount;
    return cost > 0 ? [{ type: "usage.added", usage: { ...emptyUsage(), cost } }] : [];
  }

  #onToolUpdate(update: ToolCallState, origin: Origin, onCall?: (call: ToolCallState) => void): Report[] {
    const tracked = this.#calls.get(update.toolCallId) ?? { call: update, state: "announced", origin };
    if (tracked.state === "finished") return [];
    this.#calls.set(update.toolCallId, tracked);
    const call = tracked.call = mergeUpdate(tracked.call, update);
    onCall?.(call);
    // qwen announces a call before the model has written its arguments.
    const bare = call.rawInput !== undefined && !Object.keys(fieldsOf(call.rawInput)).length && !call.locations?.length;
    if (tracked.state === "announced" && call.status === "pending" && bare) return [];
    const started = tracked.state === "announced" ? [...this.#endMessage(origin), this.#startCall(tracked)] : [];
    return call.status === "completed" || call.status === "failed"
      ? [...started, ...this.#finishCall(tracked)]
      : started;
  }

  #startCall(tracked: TrackedCall): Report {
    const { call, origin } = tracked;
    tracked.state = "started";
    const kind = KINDS[call.kind ?? ""] ?? "other";
    const tool = toolNameOf(call) ?? call.kind ?? "tool";
    const title = (kind === "execute" ? commandOf(call, this.#dir)?.line : null) ?? call.title ?? tool;
    return { type: "tool.started", callId: call.toolCallId, tool, kind, title, ...origin };
  }

  #finishCall(tracked: TrackedCall): Report[] {
    const { call, origin } = tracked;
    const { toolCallId: callId, kind, rawOutput } = call;
    Object.assign(tracked, { state: "finished", call: { toolCallId: callId } });
    const ok = call.status === "completed";
    const exitCode = exitCodeOf(call);
    const { output: printed, stdout, stderr } = fieldsOf(rawOutput);
    const shown = (call.content ?? []).map((part) => part.type === "terminal" ? this.#outputOf(part.terminalId) : "");
    const output = textOf(call) || shown.join("") ||
      [rawOutput, printed, stdout, stderr].filter((part) => typeof part === "string").join("");
    const changed = ok && KINDS[kind ?? ""] === "edit" ? pathsOf(call, this.#dir) : [];
    const exit = exitCode === undefined ? {} : { exitCode };
    return [
      ...changed.filter((path) => !this.#written.delete(path)).map((path): Report => (
        { type: "file.changed", path, ...origin }
      )),
      { type: "tool.finished", callId, tool: toolNameOf(call) ?? kind ?? "tool", ok, output, ...exit, ...origin },
    ];
  }
}
