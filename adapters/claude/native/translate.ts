// Translates Claude Code's stream-json output into reports.
import type { TurnOutcome } from "../../../lib/core/session/events.ts";
import type { Usage } from "../../../lib/core/session/session.ts";
import type { Report } from "../../contract.ts";
import { isoTime } from "../../iso_time.ts";
import {
  activityOf,
  type CallState,
  errorKindOf,
  outcomeOfStopReason,
  retryFlagsOf,
  usageEvents,
  usageOf,
} from "../activity.ts";
import type { Output, Result } from "../messages.ts";
import { MessageJoiner } from "../message_joiner.ts";
import type { EarlyUsage } from "./early_usage.ts";

export interface StreamState extends CallState {
  sessionId: string | null;
  /** The id of the message whose text is being streamed. */
  messageId: string;
  /** When the usage limit that has just been hit resets. */
  resetsAt: string | null;
  messages: MessageJoiner;
  /** Set in a session that has a budget of tokens. */
  earlyUsage?: EarlyUsage;
}

export function newStreamState(dir: string, home: string | undefined, sessionId: string | null): StreamState {
  return { dir, home, open: new Map(), sessionId, messageId: "", resetsAt: null, messages: new MessageJoiner() };
}

/**
 * Prefers the usage by model since the last result. `total_cost_usd` and `modelUsage` are cumulative, even across a
 * resume, and `usage` leaves out subagents.
 */
function usagesOf({ model_usage_since_last_result: byModel, usage }: Result): Usage[] {
  if (!byModel) return usage ? [usageOf(usage)] : [];
  return Object.values(byModel).map((model) =>
    usageOf({
      input_tokens: model.inputTokens,
      cache_read_input_tokens: model.cacheReadInputTokens,
      cache_creation_input_tokens: model.cacheCreationInputTokens,
      output_tokens: model.outputTokens,
      output_tokens_details: { thinking_tokens: model.thinkingTokens },
    }, model.costBasis === "unknown" ? null : model.costUSD)
  );
}

/** The subtype does not decide the outcome, because it is "success" even after a failed model call. */
function outcomeOf(result: Result, resetsAt: string | null): TurnOutcome {
  if (result.terminal_reason?.startsWith("aborted")) return { status: "aborted" };
  if (!result.is_error) return outcomeOfStopReason(result.stop_reason);
  const kind = errorKindOf(`${result.api_error} ${result.api_error_status}`);
  const message = result.result || result.errors.join("; ") || result.subtype || "no reason was given";
  return { status: "failed", error: { kind, message, ...kind === "limit" && resetsAt ? { resetsAt } : {} } };
}

export function translate(stream: StreamState, output: Output, now: number): Report[] {
  return reportsOf(stream, output, now).flatMap((report) => stream.messages.push(report));
}

function reportsOf(stream: StreamState, output: Output, now: number): Report[] {
  switch (output.type) {
    case "assistant":
      return [
        ...activityOf(stream, output, Boolean(output.parent_tool_use_id)),
        ...stream.earlyUsage ? usageEvents(stream.earlyUsage.add(output)) : [],
      ];
    case "user":
      return activityOf(stream, output, Boolean(output.parent_tool_use_id));
    case "stream_event": {
      const { message, delta } = output.event;
      if (output.parent_tool_use_id) return [];
      if (message) stream.messageId = message.id;
      if (delta?.stop_reason) stream.messages.onStop(delta.stop_reason);
      return delta?.text ? [{ type: "message.assistant.delta", messageId: stream.messageId, text: delta.text }] : [];
    }
    case "rate_limit_event": {
      const { status, resetsAt } = output.rate_limit_info;
      stream.resetsAt = status === "rejected" && resetsAt ? isoTime(resetsAt * 1000) : null;
      return [];
    }
    case "result": {
      const usage = usagesOf(output).flatMap((usage) => usageEvents(stream.earlyUsage?.rest(usage) ?? usage));
      stream.earlyUsage?.endTurn();
      return [...usage, { type: "turn.finished", ...outcomeOf(output, stream.resetsAt) }];
    }
    case "system": {
      if (output.subtype === "api_retry") {
        const message = [output.error_status, output.error].filter(Boolean).join(" ");
        const retryAt = isoTime(now + output.retry_delay_ms);
        return [{ type: "turn.retrying", attempt: output.attempt, message, retryAt, ...retryFlagsOf(message) }];
      }
      // `init` comes before every turn, even one started by the end of a background task. /clear changes the id.
      const isNew = stream.sessionId !== output.session_id;
      stream.sessionId = output.session_id;
      const identified: Report = { type: "session.identified", agentSessionId: output.session_id };
      return [...isNew ? [identified] : [], { type: "turn.started" }];
    }
  }
}
