import type { Agent, Message, ReportOf } from "../../../adapters/contract.ts";
import { ChangeNotifier, messageOf, settlesWithin } from "../../core/async.ts";
import { newTurnId } from "../../core/ids.ts";
import { MAX_MESSAGE_BYTES, MAX_QUEUED_MESSAGES, MAX_TOOL_OUTPUT } from "../../core/limits.ts";
import type { Activity, EventBody, TurnError, TurnOutcome } from "../../core/session/events.ts";
import type { Actor, Usage } from "../../core/session/session.ts";
import { SYSTEM_ACTOR } from "../../core/session/view.ts";
import { clip } from "../../core/text/escape.ts";
import { Failure, failure, type FailureKind } from "../../i18n/failure.ts";
import type { AbortResult, QueuedMessage, Receipt } from "../../protocol/results.ts";
import type { Journal } from "../../store/journal.ts";
import type { Approvals } from "../approvals/approvals.ts";
import { MENTION_TOOL } from "../approvals/mentions.ts";
import type { Questions } from "../approvals/questions.ts";

/** How long `say` waits for a slow agent to accept a message. It need not wait longer, as the message is recorded. */
const ACCEPT_TIMEOUT_MS = 10_000;
const ABORT_TIMEOUT_MS = 15_000;
/** How long after a broken connection an agent's exit may become known. */
const EXIT_NOTICE_MS = 2000;

const TURN_ERRORS: Partial<Record<FailureKind, TurnError["kind"]>> = {
  usage_limit: "limit",
  agent_unavailable: "auth",
};

interface TurnsOptions {
  approvals: Approvals;
  questions: Questions;
  /** The actor that is recorded for a message typed on the agent's side, such as in its own terminal. */
  atAgent: Actor;
  /** Judges the files that a message mentions, and returns the text that may be sent to the agent. */
  checkMentions(text: string): Promise<string>;
  /** Resolves once the turn that has started has its checkpoint. It is undefined in a session that takes none. */
  checkpointed(): Promise<unknown> | undefined;
  budget: { afterUsage(added: Usage): void; beforeTurnCompletes(): void };
  /** Whether notes may go along with a message. A plain program might execute them. */
  takesNotes: boolean;
  /** Whether someone sees the turn end, so that it does not become unread. */
  isWatched(): boolean;
  /** Called when the agent is free and no message is waiting in the queue. */
  onFree(): void;
}

/**
 * The most characters of text in one event. Even if JSON escapes every character, the event stays below the size at
 * which the log would truncate it.
 */
const MAX_TEXT = 1024 * 1024;
const PIECES = new RegExp(`[^]{1,${MAX_TEXT / 2}}`, "gu");

type Text = Extract<Activity, { text: string }>;

/**
 * Splits an agent's text into events that are small enough to be recorded whole. `streamed` means that the text's
 * deltas have already been recorded.
 */
function textEvents(report: Text, streamed: boolean): Text[] {
  if (report.text.length <= MAX_TEXT) return [report];
  const isDone = report.type === "message.assistant.done";
  const pieces = isDone && streamed ? [] : report.text.match(PIECES)!;
  return [
    ...pieces.map((text): Text => ({ ...report, type: "message.assistant.delta", text })),
    ...isDone ? [{ ...report, text: clip(report.text, MAX_TEXT), partial: true as const }] : [],
  ];
}

/** Runs one turn at a time. Further messages wait here in order, regardless of how the agent would handle them. */
export class Turns {
  /** Notified when the reply grows. */
  readonly changes = new ChangeNotifier();
  /** What the agent has said in the current turn, or in the last turn if none is running. */
  reply = "";
  /** The id of the current turn, or of the last turn if none is running. */
  latestTurnId: string | null = null;
  #journal: Journal;
  #options: TurnsOptions;
  #agent: Agent | null = null;
  #messages = new Map<string, Message>();
  #streamed = new Set<string>();
  #sending = Promise.resolve();
  #interrupting: Promise<void> | null = null;
  #abortedTurn: string | null = null;

  constructor(journal: Journal, options: TurnsOptions) {
    this.#journal = journal;
    this.#options = options;
  }

  attach(agent: Agent): void {
    this.#agent = agent;
    this.startNext();
  }

  detach(): void {
    this.#agent = null;
  }

  async say(message: Message, actor: Actor, { answersNothing = false, now = false } = {}): Promise<Receipt> {
    const { view } = this.#journal;
    const receipt = { sessionId: view.session.id, after: view.seq };
    this.#journal.assertWritable();
    if (view.session.budgetStop) throw failure("budget", "budgetReached", view.session.id, view.session.budgetStop);
    const { text, attachments, isCommand } = message;
    const [question] = view.questions;
    if (question && !question.needsKeys && !isCommand && !answersNothing) {
      const turnId = view.turn;
      await this.#options.questions.answer(question, text, actor);
      return { ...receipt, turnId, status: "answered" };
    }
    const joined = now && await this.#steer(message, actor);
    if (joined) return { ...receipt, turnId: joined, status: "steered" };
    if (view.queue.length >= MAX_QUEUED_MESSAGES) throw failure("failed", "queueFull", MAX_QUEUED_MESSAGES);
    const turnId = newTurnId();
    const queued = !this.#isAgentFree || view.queue.length > 0;
    this.#messages.set(turnId, message);
    this.#journal.record({
      type: "message.user",
      turnId,
      text,
      queued,
      ...attachments.length ? { attachments } : {},
      ...now && queued ? { now } : {},
      ...actor,
    });
    if (!queued) await this.#waitUntilAccepted(this.#send(turnId));
    else if (now && view.turn) {
      await this.abort(actor);
      return { ...receipt, turnId, status: "interrupted" };
    }
    return { ...receipt, turnId, status: queued ? "queued" : "accepted" };
  }

  queued(): QueuedMessage[] {
    return this.#journal.view.queue.map((turnId) => ({ turnId, text: this.#messages.get(turnId)!.text }));
  }

  /** Takes a message out of the queue: the one whose turn id starts with `selector`, or the last. */
  withdraw(selector: string | undefined, actor: Actor): QueuedMessage {
    const matches = this.queued().filter(({ turnId }) =>
      [turnId, turnId.slice(5)].some((id) => id.startsWith(selector ?? ""))
    );
    const message = matches.at(-1);
    if (!message || (selector && matches.length > 1)) throw failure("not_found", "notQueued", selector ?? null);
    this.#messages.delete(message.turnId);
    this.#journal.record({ type: "message.withdrawn", turnId: message.turnId, ...actor });
    return message;
  }

  /** Interrupts the running turn, and refuses pending requests and questions. Queued messages then get their turns. */
  async abort(actor: Actor): Promise<AbortResult> {
    const { view, changes } = this.#journal;
    const { turn, session: { id: sessionId, queued } } = view;
    this.#abortedTurn = turn;
    const rejected = this.#refusePending(actor);
    const over = this.#interrupt(actor).then(() => changes.until(() => turn === null || view.turn !== turn));
    if (!await settlesWithin(over, ABORT_TIMEOUT_MS)) {
      throw failure("timeout", "abortIgnored", sessionId, ABORT_TIMEOUT_MS / 1000);
    }
    return { sessionId, aborted: turn !== null, rejected, queued };
  }

  onReport(report: Activity | ReportOf<"message.user" | "turn.started" | "turn.finished">): void {
    const { turn } = this.#journal.view;
    switch (report.type) {
      case "message.user": {
        const turnId = turn ?? newTurnId();
        this.#journal.record({ ...report, turnId, queued: false, ...this.#options.atAgent });
        if (!turn) this.#begin(turnId);
        return;
      }
      case "turn.started":
        if (!turn) this.#begin(newTurnId());
        return;
      case "turn.finished":
        return this.#finish(report);
      case "usage.added":
        this.#journal.record({ ...report, turnId: turn });
        return this.#options.budget.afterUsage(report.usage);
      case "tool.started":
        return this.#journal.record({ ...report, title: clip(report.title, MAX_TOOL_OUTPUT), turnId: turn });
      case "tool.finished":
        return this.#journal.record({ ...report, output: clip(report.output, MAX_TOOL_OUTPUT), turnId: turn });
      case "message.assistant.delta":
      case "message.assistant.done":
        return this.#onText(report);
      default:
        return this.#journal.record({ ...report, turnId: turn });
    }
  }

  get aborting(): boolean {
    return this.#interrupting !== null || (this.#abortedTurn !== null && this.#abortedTurn === this.#journal.view.turn);
  }

  /** Starts the turn for the next queued message, unless something blocks it. */
  startNext(): void {
    const [turnId] = this.#journal.view.queue;
    if (!this.#isAgentFree) return;
    if (turnId) this.#send(turnId);
    else this.#options.onFree();
  }

  /** Whether a job or child notification could start a turn now. Queued messages go first. */
  get idle(): boolean {
    return this.#isAgentFree && !this.#journal.view.queue.length;
  }

  /**
   * Starts a turn with job or child notifications. Unlike with `say`, the text is never taken as a question's answer.
   */
  wake(text: string, sources: string[]): void {
    const turnId = newTurnId();
    this.#messages.set(turnId, { text, attachments: [], isCommand: false, isNotification: true });
    this.#send(turnId, { type: "message.wake", turnId, sources, steered: false, text });
  }

  /**
   * No message is sent while a dialog is open, even between turns, because the message's Enter could answer the dialog.
   */
  get #isAgentFree(): boolean {
    if (this.#journal.view.session.budgetStop) return false;
    const { turn, requests, questions, checking } = this.#journal.view;
    return this.#agent !== null && turn === null && this.#interrupting === null && !requests.length &&
      !questions.length && !checking;
  }

  /** Adds a message to the running turn, and returns that turn's id. Returns null if the agent cannot take it now. */
  async #steer({ text, attachments }: Message, actor: Actor): Promise<string | null> {
    const { turn: turnId, tally, session } = this.#journal.view;
    // An agent reads the text with the result of a tool. Without one running, the turn might end with the text unread.
    const canSteer = this.#agent?.steer && session.state === "busy" && tally.running.length && !this.aborting;
    if (!canSteer || !turnId || attachments.length || text.startsWith("/")) return null;
    if (!await this.#agent!.steer!(text).then(() => true, () => false)) return null;
    this.#journal.record({ type: "message.user", turnId, text, queued: false, now: true, ...actor });
    return turnId;
  }

  #onText(report: Extract<Activity, { text: string }>): void {
    const { type, messageId, text, subagent } = report;
    const streamed = this.#streamed.has(messageId);
    this.#journal.record(
      ...textEvents(report, streamed).map((event) => ({ ...event, turnId: this.#journal.view.turn })),
    );
    if (type === "message.assistant.delta") this.#streamed.add(messageId);
    if (subagent) return;
    this.reply += type === "message.assistant.delta" ? text : streamed ? "\n" : `${text}\n`;
    if (this.reply.length > 2 * MAX_MESSAGE_BYTES) this.reply = this.reply.slice(-MAX_MESSAGE_BYTES);
    this.changes.notify();
  }

  #begin(turnId: string, { before = [], told }: { before?: EventBody[]; told?: true } = {}): void {
    this.latestTurnId = turnId;
    this.reply = "";
    this.#streamed.clear();
    const number = (this.#journal.view.session.turns ?? 0) + 1;
    this.#journal.record(...before, { type: "turn.started", turnId, number, told });
  }

  /**
   * Starts a turn and sends its message. A failure ends the turn, and also rejects the promise so that a `say` that is
   * still waiting can report it.
   */
  #send(turnId: string, ...before: EventBody[]): Promise<void> {
    const given = this.#messages.get(turnId)!;
    this.#messages.delete(turnId);
    // A slash command has to be at the start of its message.
    const notes = this.#options.takesNotes && !given.text.startsWith("/") && this.#journal.view.notes || [];
    const message = { ...given, text: [...notes, given.text].join("\n\n") };
    this.#begin(turnId, { before, told: notes.length ? true : undefined });
    const checkpointed = this.#options.checkpointed();
    const agent = this.#agent!;
    const sending = checkpointed || agent.mentions ? this.#prepareAndSend(message, checkpointed) : agent.send(message);
    const sent = sending.catch((error) => this.#failToSend(agent, turnId, error));
    this.#sending = sent.catch(() => {});
    return sent;
  }

  /** Ends a turn whose message did not reach the agent, and throws the cause. */
  async #failToSend(agent: Agent, turnId: string, error: unknown): Promise<never> {
    const { view } = this.#journal;
    // An agent that dies breaks the connection before its exit is known. The exit says why, and ends the turn.
    if (!(error instanceof Failure) && await settlesWithin(agent.exited, EXIT_NOTICE_MS)) {
      throw view.session.error ? failure("failed", "turnFailed", view.session.error) : error;
    }
    if (this.#agent && view.turn === turnId) {
      const { kind } = Failure.from(error).wire.data;
      this.#finish({ status: "failed", error: { kind: TURN_ERRORS[kind] ?? "other", message: messageOf(error) } });
    }
    throw error;
  }

  async #prepareAndSend(message: Message, checkpointed: Promise<unknown> | undefined): Promise<void> {
    await checkpointed;
    const text = this.#agent?.mentions ? await this.#options.checkMentions(message.text) : message.text;
    if (this.aborting) this.#finish({ status: "aborted" });
    else await this.#agent?.send({ ...message, text });
  }

  /**
   * Waits until the agent has accepted a message. The message also counts as accepted once one of its mentions is
   * waiting for a person's approval.
   */
  async #waitUntilAccepted(sent: Promise<void>): Promise<void> {
    const { view, changes } = this.#journal;
    const over = new AbortController();
    const asked = changes.until(() => view.requests.some(({ tool }) => tool === MENTION_TOOL), over.signal);
    await settlesWithin(Promise.race([sent, asked]), ACCEPT_TIMEOUT_MS).finally(() => over.abort());
  }

  #finish({ status, error }: TurnOutcome): void {
    const { turn: turnId } = this.#journal.view;
    if (!turnId) return;
    const outcome: TurnOutcome = turnId === this.#abortedTurn ? { status: "aborted" } : { status, error };
    // A turn that was cut short, perhaps from the agent's terminal, must leave no request that could still be approved.
    if (outcome.status !== "completed" && this.#refusePending(SYSTEM_ACTOR)) this.#interrupt(SYSTEM_ACTOR);
    if (outcome.status === "completed") this.#options.budget.beforeTurnCompletes();
    const isNews = (outcome.status === "completed" || outcome.status === "failed") && !this.#options.isWatched();
    this.#journal.record({ type: "turn.finished", turnId, ...outcome, ...isNews && { unread: true } });
    this.startNext();
  }

  #refusePending(actor: Actor): number {
    return this.#options.approvals.denyAll(actor, "the turn was interrupted") +
      this.#options.questions.dismissAll(actor);
  }

  /** Interrupts the agent. The queue waits meanwhile, because otherwise the abort could hit the next turn. */
  #interrupt(actor: Actor): Promise<void> {
    return this.#interrupting ??= this.#sending.then(() => this.#agent?.abort()).finally(() => {
      this.#interrupting = null;
      if (!this.#agent) return;
      this.#refusePending(actor);
      this.startNext();
    });
  }
}
