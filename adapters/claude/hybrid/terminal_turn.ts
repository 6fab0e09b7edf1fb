// Decides when a turn in the terminal begins and ends. No single source is enough: Escape fires no hook, an early
// Escape leaves nothing in the transcript either, a slash command may leave no trace in either, and the Stop hook fires
// before the reply is on disk.
import type { TurnOutcome } from "../../../lib/core/session/events.ts";
import type { Report } from "../../contract.ts";
import type { View } from "../../screen/classify.ts";
import { lettersAndDigits } from "../../screen/patterns.ts";
import { isDraftOf } from "../../screen/type_message.ts";

/** How long the screen must be idle to end a turn that nothing else has ended. */
const IDLE_MS = 1500;
/** The idle time for a message that no hook has echoed yet. The echo can take a while on a busy machine. */
const ECHO_TIMEOUT_MS = 5000;
const COMPARED_LETTERS = 40;

interface Turn {
  /** The message that we sent. It is cleared when the prompt hook echoes it. */
  sent?: string;
  /** True while our message is still being typed. Any turn that ends meanwhile is an earlier one. */
  typing?: boolean;
  prompt?: string;
  answered?: boolean;
  outcome?: TurnOutcome;
  /** Set while the outcome comes from the Stop hook, which can fire before the model's last message is on disk. */
  isOutcomeProvisional?: boolean;
  rest?: { transcript: string; since: number };
}

export class TerminalTurn {
  #report: (report: Report) => void;
  #turn: Turn | null = null;
  #lostOutcome: TurnOutcome;

  /** `lostOutcome` is the outcome to report when a message leaves the input box but starts no turn. */
  constructor(report: (report: Report) => void, lostOutcome: TurnOutcome) {
    this.#report = report;
    this.#lostOutcome = lostOutcome;
  }

  get isOpen(): boolean {
    return this.#turn !== null;
  }

  /** Whether we have sent a message that no hook has echoed yet. */
  get awaitsEcho(): boolean {
    return this.#turn?.sent !== undefined;
  }

  /** Returns a function to call when the text has been typed, or when typing it has failed. */
  onSending(text: string): (failure?: TurnOutcome) => void {
    const turn: Turn = this.#turn = { sent: text, typing: true };
    return (failure) => {
      if (turn !== this.#turn || !turn.typing) return;
      turn.typing = false;
      if (failure) this.finish(failure);
    };
  }

  onPrompt(prompt: string): void {
    const sent = this.#turn?.sent;
    const isOurs = sent !== undefined &&
      lettersAndDigits(prompt).includes(lettersAndDigits(sent).slice(0, COMPARED_LETTERS));
    if (!isOurs && !prompt.startsWith("<task-notification>")) {
      this.#report({ type: "message.user", text: prompt.replace(/\n?<\/?pasted_content id="\w+">\n?/g, "").trim() });
    }
    Object.assign(this.onWork(), { prompt }, isOurs && { sent: undefined, typing: false });
  }

  /** Forgets any sign that the turn was ending, because the user's own Stop hook can send the agent back to work. */
  onWork(): Turn {
    const cleared = { outcome: undefined, isOutcomeProvisional: false, answered: false, rest: undefined };
    return Object.assign(this.begin(), cleared);
  }

  begin(): Turn {
    if (!this.#turn) this.#report({ type: "turn.started" });
    return this.#turn ??= {};
  }

  /** Called for a model message in the transcript. A final message reveals the turn's end even if hooks are off. */
  onModelMessage(isFinal: boolean): void {
    this.begin().answered = isFinal;
  }

  /** Sets the outcome that the turn will end with, unless more work follows. */
  expectOutcome(outcome: TurnOutcome): void {
    if (this.#turn) Object.assign(this.#turn, { outcome, isOutcomeProvisional: false });
  }

  /** Called for the Stop hook, with the outcome that the transcript shows so far. */
  onStop(outcome: TurnOutcome): void {
    Object.assign(this.begin(), { outcome, isOutcomeProvisional: true });
  }

  /** Corrects the Stop hook's outcome, when a later message reaches the transcript. */
  reviseOutcome(outcome: TurnOutcome): void {
    if (this.#turn?.isOutcomeProvisional) this.#turn.outcome = outcome;
  }

  /**
   * Ends the turn. Does nothing if no outcome is known, because the transcript is then reporting the end of an earlier
   * turn.
   */
  finish(outcome = this.#turn?.outcome): void {
    if (!this.#turn || this.#turn.typing || !outcome) return;
    this.#turn = null;
    this.#report({ type: "turn.finished", ...outcome });
  }

  /** Ends the turn when the program has exited, since nothing more can be typed or received. */
  onQuit(outcome: TurnOutcome): void {
    if (this.#turn) this.#turn.typing = false;
    this.finish(this.#turn?.outcome ?? outcome);
  }

  onScreen(view: View, now: number): void {
    const turn = this.#turn;
    if (!turn) return;
    if (turn.typing || view.shows !== "ready") return void (turn.rest = undefined);
    if (turn.rest?.transcript !== view.transcript) turn.rest = { transcript: view.transcript, since: now };
    if (now - turn.rest.since < IDLE_MS) return;
    if (turn.outcome) return this.finish();
    if (turn.answered && !view.interrupted && !view.draft) return this.finish({ status: "completed" });
    if (turn.prompt === undefined) {
      const isMessage = turn.sent !== undefined && !turn.sent.trimStart().startsWith("/");
      if (!isMessage) this.finish({ status: "completed" });
      else if (now - turn.rest.since >= ECHO_TIMEOUT_MS) this.finish(this.#lostOutcome);
      return;
    }
    // While a person is typing, the footer does not show that the agent is working.
    if (view.interrupted || !view.draft || isDraftOf(view.draft, turn.prompt)) this.finish({ status: "aborted" });
  }
}
