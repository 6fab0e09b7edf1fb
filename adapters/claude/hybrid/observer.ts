// Translates Claude Code's hook calls and transcript entries into reports.
import * as v from "valibot";
import { messageOf } from "../../../lib/core/async.ts";
import type { TurnOutcome } from "../../../lib/core/session/events.ts";
import type { Usage } from "../../../lib/core/session/session.ts";
import type { LaunchContext, Report } from "../../contract.ts";
import { firstString } from "../../fields.ts";
import type { View } from "../../screen/classify.ts";
import {
  activityOf,
  type CallState,
  errorKindOf,
  outcomeOfStopReason,
  skippedPermissionReports,
  usageEvents,
  usageOf,
} from "../activity.ts";
import type { Hook, HookOf } from "../hooks.ts";
import type { Assistant, User } from "../messages.ts";
import { Requests } from "../requests.ts";
import { actionOf } from "../tools.ts";
import { MessageJoiner } from "../message_joiner.ts";
import { claudeFailure } from "../words.ts";
import { HookedCalls } from "./hooked_calls.ts";
import { LiveText } from "./live_text.ts";
import { TerminalTurn } from "./terminal_turn.ts";
import { Timestamp } from "./timestamp.ts";
import { type Entry, Transcript } from "./transcript.ts";

const REMEMBERED_MESSAGES = 256;
/**
 * How long displayed text is held back to wait for the transcript. Only the transcript tells whether a message
 * continues one that was cut off.
 */
const TRANSCRIPT_LAG_MS = 300;
const TOKEN_FIELDS = ["input", "cached", "cacheCreation", "output", "reasoning"] as const;
const AcceptedCall = v.object({ permissionDecision: v.object({ decision: v.literal("accept") }) });

type Context = Pick<LaunchContext, "agent" | "dir" | "env" | "log" | "report">;

function failedOutcome(cause: string, message: string): TurnOutcome {
  return { status: "failed", error: { kind: errorKindOf(cause), message: message || cause } };
}

export class Observer {
  readonly requests: Requests;
  readonly turn: TerminalTurn;
  /** Null until a hook has run. */
  sessionId: string | null = null;
  #context: Context;
  #hookedCalls: HookedCalls;
  #calls: CallState;
  #messages = new MessageJoiner();
  #text = new LiveText();
  #pendingDisplays: { hook: HookOf<"MessageDisplay">; at: number }[] = [];
  #transcript: Transcript | null = null;
  /** The usage already counted, by message id. Each block of a message repeats the message's usage so far. */
  #countedUsage = new Map<string, Usage>();
  /** The Stop hook's copy of the reply, in case no transcript is kept. */
  #lastMessage = "";
  /** Why the model last stopped in this turn. */
  #stopReason: string | null = null;
  /**
   * When a turn was last ended from the screen rather than by the transcript. An entry that arrives later but has an
   * earlier timestamp does not belong to a new turn.
   */
  #endedAt: Timestamp | null = null;

  constructor(context: Context) {
    this.#context = context;
    this.#calls = { dir: context.dir, home: context.env.HOME, open: new Map() };
    this.requests = new Requests(context.report, context.env.HOME);
    this.#hookedCalls = new HookedCalls(this.requests, (call, cwd) => {
      context.report({ type: "permission.skipped", action: actionOf(call, cwd, context.env.HOME) });
    });
    const lost = failedOutcome("", claudeFailure("failed", "promptLost", context.agent).message);
    this.turn = new TerminalTurn((report) => this.#onTurn(report), lost);
  }

  /** Resolves with the hook's output. */
  async onHook(hook: Hook, killed: AbortSignal): Promise<object> {
    this.readTranscript();
    if (!hook.agent_id) this.#followConversation(hook);
    switch (hook.hook_event_name) {
      case "UserPromptSubmit":
        this.turn.onPrompt(hook.prompt);
        break;
      case "MessageDisplay":
        if (this.turn.isOpen && !hook.agent_id) this.#pendingDisplays.push({ hook, at: performance.now() });
        break;
      case "PreToolUse":
        if (!hook.agent_id) this.turn.onWork();
        return this.#hookedCalls.announce(hook);
      case "PermissionRequest": {
        const decision = await this.#hookedCalls.ask(hook, killed);
        return decision ? { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } } : {};
      }
      case "PostToolUse":
      case "PostToolUseFailure":
        this.#hookedCalls.settle(hook.tool_use_id, "allow", hook.tool_response);
        break;
      case "Stop":
        this.turn.onStop(outcomeOfStopReason(this.#stopReason));
        this.#lastMessage = hook.last_assistant_message;
        break;
      case "StopFailure":
        if (!hook.agent_id) this.turn.expectOutcome(failedOutcome(hook.error, hook.last_assistant_message));
    }
    return {};
  }

  readTranscript(): void {
    try {
      for (const { entry, isSubagent } of this.#transcript?.read() ?? []) this.#onEntry(entry, isSubagent);
    } catch (error) {
      this.#context.log(`Cannot read the transcript: ${messageOf(error)}`);
    }
  }

  /** Call this often while the screen is changing, each time after `readTranscript`. */
  onScreen(view: View, now: number): void {
    while (this.#pendingDisplays[0] && now - this.#pendingDisplays[0].at >= TRANSCRIPT_LAG_MS) {
      const { message_id: id, index, delta } = this.#pendingDisplays.shift()!.hook;
      if (!this.#messages.hasPending) this.#text.onDisplayed(id, index, delta).forEach(this.#context.report);
    }
    const wasOpen = this.turn.isOpen;
    this.turn.onScreen(view, now);
    if (wasOpen && !this.turn.isOpen) this.#endedAt = new Timestamp();
  }

  /** Cancels the open requests when the program has ended. If `outcome` is null, the turn continues after a restart. */
  onQuit(outcome: TurnOutcome | null): void {
    this.readTranscript();
    this.#hookedCalls.cancelAll();
    if (outcome) this.turn.onQuit(outcome);
  }

  /** Switches to the hook's conversation, which commands such as /clear, /resume and /branch can change. */
  #followConversation({ session_id: id, transcript_path: path }: Hook): void {
    if (path !== this.#transcript?.path) this.#transcript = new Transcript(path, this.#context.log);
    if (id !== this.sessionId) {
      this.#context.report({ type: "session.identified", agentSessionId: this.sessionId = id });
    }
  }

  #onTurn(report: Report): void {
    if (report.type === "turn.finished") {
      this.#reportMerged(this.#messages.flush());
      const text = this.#lastMessage;
      if (text && !this.#text.has(text)) {
        this.#reportMerged([{ type: "message.assistant.done", messageId: crypto.randomUUID(), text }]);
      }
      this.#lastMessage = "";
      this.#stopReason = null;
      this.#pendingDisplays = [];
      this.#text.reset();
    }
    this.#context.report(report);
  }

  #onEntry(entry: Entry, isSubagent: boolean): void {
    const belongsToTurn = !isSubagent && !this.#endedAt?.isAfter(entry.timestamp);
    if (entry.type === "call-started") this.#hookedCalls.onStarted(entry.toolUseId);
    else if (entry.type === "assistant") this.#onAssistant(entry, isSubagent, belongsToTurn);
    else if (entry.type === "user") this.#onUser(entry, isSubagent, belongsToTurn);
    else if (belongsToTurn) this.turn.finish();
  }

  #onAssistant(entry: Assistant, isSubagent: boolean, belongsToTurn: boolean): void {
    const { error, message: { id, content, model, stop_reason: stopReason, usage } } = entry;
    // On a resume, Claude Code inserts a made-up reply to an unanswered message. That reply is ignored.
    if (model === "<synthetic>" && !error) return;
    if (belongsToTurn) this.turn.onModelMessage(stopReason === "end_turn");
    if (error && belongsToTurn) {
      this.turn.expectOutcome(
        failedOutcome(error, content.map((block) => block.type === "text" ? block.text : "").join("")),
      );
    }
    const activity = activityOf(this.#calls, entry, isSubagent);
    this.#joinAndReport(
      belongsToTurn || isSubagent ? activity : activity.filter(({ type }) => type !== "message.assistant.done"),
    );
    if (belongsToTurn && stopReason) {
      this.#messages.onStop(this.#stopReason = stopReason);
      this.turn.reviseOutcome(outcomeOfStopReason(stopReason));
    }
    if (!usage) return;
    const [before, total] = [this.#countedUsage.get(id), usageOf(usage)];
    const increment = { ...total };
    for (const field of TOKEN_FIELDS) increment[field] = Math.max(0, total[field] - (before?.[field] ?? 0));
    this.#countedUsage.set(id, total);
    if (this.#countedUsage.size > REMEMBERED_MESSAGES) {
      this.#countedUsage.delete(this.#countedUsage.keys().next().value!);
    }
    this.#joinAndReport(usageEvents(increment));
  }

  #onUser(entry: User, isSubagent: boolean, belongsToTurn: boolean): void {
    const { content } = entry.message;
    for (const block of content) {
      if (block.type !== "tool_result") continue;
      const refusal = entry.toolDenialKind === "user-rejected" ? "deny" : "cancelled";
      const ran = !block.is_error || v.is(AcceptedCall, entry);
      this.#hookedCalls.settle(block.tool_use_id, ran ? "allow" : refusal, entry.toolUseResult);
      // A call can bypass our hook, because Claude Code's settings can turn hooks off while it runs.
      if (!this.#hookedCalls.takeAnnouncement(block.tool_use_id) && ran) {
        this.#joinAndReport(
          skippedPermissionReports(this.#calls, block.tool_use_id, firstString(entry.cwd) ?? this.#context.dir),
        );
      }
    }
    this.#joinAndReport(activityOf(this.#calls, entry, isSubagent));
    const [first] = content;
    if (!belongsToTurn || first?.type !== "text") return;
    // No hook fires for a turn started by a message from the terminal's queue, or by the end of a background task.
    if (entry.origin) this.turn.begin();
    else if (first.text.startsWith("[Request interrupted by user")) this.turn.finish({ status: "aborted" });
  }

  #joinAndReport(reports: Report[]): void {
    this.#reportMerged(reports.flatMap((report) => this.#messages.push(report)));
  }

  #reportMerged(reports: Report[]): void {
    reports.flatMap((one) => one.type === "message.assistant.done" && !one.subagent ? this.#text.onDone(one) : [one])
      .forEach(this.#context.report);
  }
}
