import type { BudgetStop } from "../core/session/budget.ts";
import type { EventOf, SessionEvent, TurnOutcome } from "../core/session/events.ts";
import type { PermissionMode } from "../core/session/permission_mode.ts";
import type { Denial } from "../core/session/run.ts";
import { actionText, addUsage, emptyUsage, type UnaskedAction, type Usage } from "../core/session/session.ts";
import type { Stall } from "../core/session/stall.ts";
import { UNATTENDED_ACTOR } from "../core/session/view.ts";
import { type AutoCheck, type CheckResult, lastLineOf } from "../core/session/work.ts";
import type { SaveResult, Worktree } from "../core/session/worktree.ts";
import { clip } from "../core/text/escape.ts";
import { type Failure, failure } from "../i18n/failure.ts";

const MAX_ACTION_CHARS = 200;

/** Accumulates the events of a run, or of one turn, into its answer, usage, denials and failure. */
export class Outcome {
  readonly usage: Usage = emptyUsage();
  readonly childUsage: Usage = emptyUsage();
  readonly denied: Denial[] = [];
  readonly unasked: UnaskedAction[] = [];
  leftOut: string[] = [];
  /** The permission mode that a person changed the session to, if any. */
  changedMode: PermissionMode | null = null;
  worktree: Worktree | null = null;
  saved: SaveResult | null = null;
  turn: TurnOutcome | null = null;
  /** The check that followed the last turn. */
  check: CheckResult | null = null;
  stall: Stall | null = null;
  exit: EventOf<"session.exited">["reason"] | null = null;
  #pending = new Map<string, Omit<Denial, "by" | "frontend">>();
  #messages = new Map<string, string>();
  /**
   * Whether the next new message replaces the answer so far. Text before a tool call is only commentary, and text
   * before a retry is incomplete.
   */
  #nextMessageReplaces = false;
  /** The latest retry, if no message or tool call has followed it. */
  #retry: EventOf<"turn.retrying"> | null = null;
  #fatalMessage = "";
  #budgetStop: BudgetStop | null = null;
  #autoCheck: AutoCheck | undefined;

  add(event: SessionEvent): void {
    if ("messageId" in event || event.type === "tool.started") this.#retry = null;
    switch (event.type) {
      case "message.assistant.delta":
      case "message.assistant.done":
        return this.#onMessage(event);
      case "check.finished": {
        const { seq: _seq, ts: _ts, sessionId: _id, type: _type, turnId, ...result } = event;
        if (turnId) this.check = result;
        return;
      }
      case "worktree.branch":
        this.worktree &&= { ...this.worktree, branch: event.branch ?? this.worktree.branch };
        return;
      case "turn.started":
        this.check = null;
        this.#nextMessageReplaces = true;
        return;
      case "tool.started":
        this.#nextMessageReplaces = true;
        return;
      case "usage.added":
        return addUsage(this.usage, event.usage);
      case "child.spent":
        return addUsage(this.childUsage, event.usage);
      case "permission.asked": {
        const { id, kind, command, paths, tool } = event.request;
        return void this.#pending.set(id, {
          id,
          kind,
          command: kind === "tool" ? `${tool} ${command}` : command,
          paths,
        });
      }
      case "input.needed": {
        const { id, text } = event.question;
        return void this.#pending.set(id, { id, kind: "question", command: text, paths: [] });
      }
      case "permission.resolved":
        return this.#onResolved(event.requestId, event, event.decision === "deny");
      case "permission.skipped":
        return void this.unasked.push(event.unasked);
      case "permission.changed":
        this.changedMode = event.permissionMode;
        return;
      case "session.created":
        this.worktree = event.worktree;
        this.#autoCheck = event.autoCheck;
        return;
      case "session.ready":
        this.leftOut = event.leftOut ?? [];
        return;
      case "worktree.saved":
        this.saved = event.saved;
        return;
      case "input.resolved":
        return this.#onResolved(event.questionId, event, event.by === UNATTENDED_ACTOR.by);
      case "turn.retrying":
        this.#retry = event;
        this.#nextMessageReplaces = true;
        return;
      case "turn.finished":
        this.turn = event;
        return;
      case "budget.reached":
        this.#budgetStop = event.stop;
        return;
      case "session.stalled":
        this.stall ??= { limit: event.limit, seconds: event.seconds, tools: event.tools };
        return;
      case "session.error":
        if (event.fatal) this.#fatalMessage = event.message;
        return;
      case "session.exited":
        this.exit = event.reason;
        return;
    }
  }

  /** The agent's final answer, without the commentary that came before it. */
  get answer(): string {
    return [...this.#messages.values()].join("\n\n");
  }

  /** Returns the reason why the turn failed, or null if it completed. */
  turnFailure(agent: string, sessionId: string): Failure | null {
    const forbidden = this.unasked.find(({ forbidden }) => forbidden);
    if (forbidden) return failure("failed", "actedUnasked", agent, clip(actionText(forbidden), MAX_ACTION_CHARS));
    if (this.#budgetStop) return failure("budget", "budgetReached", sessionId, this.#budgetStop);
    const { status, error } = this.turn ?? { status: "cancelled" };
    if (status === "completed") return null;
    if (status === "aborted") return failure("interrupted", "turnAborted");
    if (error?.kind === "limit") {
      return failure("usage_limit", "runLimited", agent, error.message, error.resetsAt ?? "");
    }
    if (error) return failure(error.kind === "auth" ? "agent_unavailable" : "failed", "turnFailed", error.message);
    return failure(this.exit === "killed" ? "interrupted" : "failed", "runEnded", sessionId, this.#fatalMessage);
  }

  /**
   * Returns the reason why the run failed, or null. Unlike a turn, a run also fails on a stall or an unanswered
   * request.
   */
  runFailure(agent: string, sessionId: string): Failure | null {
    if (this.#budgetStop || this.unasked.some(({ forbidden }) => forbidden)) return this.turnFailure(agent, sessionId);
    if (this.stall && this.#retry?.limit) return failure("usage_limit", "runLimited", agent, this.#retry.message, "");
    if (this.stall && this.#retry?.auth) return failure("agent_unavailable", "turnFailed", this.#retry.message);
    if (this.stall) return failure("timeout", "runStalled", agent, this.stall, this.#retry?.message ?? "");
    const unanswered = this.denied.filter(({ by, frontend }) =>
      frontend === "policy" && (by === UNATTENDED_ACTOR.by || by === "timeout")
    );
    // A run can still be waiting for a job after its turn has completed, so it can be killed at that point too.
    const cutShort = this.exit === "killed" ? failure("interrupted", "runEnded", sessionId, this.#fatalMessage) : null;
    const error = this.turnFailure(agent, sessionId) ?? cutShort;
    if (!error && this.#autoCheck && this.check?.status !== "passed") {
      return failure(
        "check_failed",
        "runCheckFailed",
        this.#autoCheck.command,
        lastLineOf(this.check?.output ?? ""),
        sessionId,
      );
    }
    const [first] = unanswered;
    if (!first || this.turn?.error?.kind === "limit" || this.turn?.error?.kind === "auth") return error;
    if (first.kind === "question") return failure("unattended", "runUnanswered", first.command!);
    return failure("unattended", "runRefused", unanswered.length, first.command ?? first.paths.join(", "));
  }

  #onMessage(event: Extract<SessionEvent, { messageId: string }>): void {
    const { type, messageId, text, subagent } = event;
    if ("partial" in event) return;
    if (subagent || (!text.trim() && !this.#messages.has(messageId) && type === "message.assistant.done")) return;
    if (this.#nextMessageReplaces && !this.#messages.has(messageId)) this.#messages.clear();
    if (!this.#messages.has(messageId)) this.#nextMessageReplaces = false;
    this.#messages.set(messageId, (type === "message.assistant.delta" && this.#messages.get(messageId) || "") + text);
  }

  #onResolved(id: string, { by, frontend }: Pick<Denial, "by" | "frontend">, refused: boolean): void {
    const asked = this.#pending.get(id);
    this.#pending.delete(id);
    if (asked && refused) this.denied.push({ ...asked, by, frontend });
  }
}
