import { delay, messageOf } from "../../lib/core/async.ts";
import { isCtrlC } from "../../lib/core/terminal/keys.ts";
import { clip } from "../../lib/core/text/escape.ts";
import { failure } from "../../lib/i18n/failure.ts";
import type { AgentScreen } from "../screen/agent_screen.ts";
import type { View } from "../screen/classify.ts";
import { clearDraft, holdsCommand, interrupt, typeMessage } from "../screen/type_message.ts";
import type { ScreenEvent } from "./conversations/finder.ts";
import { type DialogContext, Dialogs } from "./dialogs.ts";
import { decodeKittyKeys } from "./manual_answers.ts";
import { keysToAnswer } from "./requests.ts";
import { ScreenTurns } from "./screen_turns.ts";

/**
 * Matches a shell escape or a slash command. These are refused in a message because they act without a request, and
 * other agents may use `say` although they may not use `keys`.
 */
const COMMAND = /^\s*(!\S*|\/[\w:-]+(?=\s|$))/;
/**
 * How long an unknown screen must stay unchanged to count as waiting for keys. Without a `busy` pattern, that is the
 * only way to tell it from a working agent.
 */
const UNKNOWN_UNCHANGED_MS = 5000;
/** How long the agent may take to show that it is working, after a message or an answer. */
const BUSY_WAIT_MS = 1500;
const MAX_ABORT_STEPS = 10;
/** How long to wait on an unchanged screen for the banner, which a user can turn off, or for the earlier turns. */
const BANNER_MS = 5000;
const HISTORY_MS = 30_000;

interface DriverContext extends DialogContext {
  /** Whether the agent was started on an earlier conversation. */
  isResumed?: boolean;
  /** Called with each screen event that may mean that the agent has moved to another conversation. */
  onScreenEvent?(event: ScreenEvent): void;
}

/**
 * Runs a session by reading the agent's screen. It ignores the screen's changes while it is pressing keys, and looks at
 * the screen again afterwards.
 */
export class Driver {
  #screen: AgentScreen;
  #context: DriverContext;
  #dialogs: Dialogs;
  #turns: ScreenTurns;
  #started = Promise.withResolvers<void>();
  #actionQueue: Promise<unknown> = Promise.resolve();
  #pendingActions = 0;
  /** The last stable view. */
  #view: View = { shows: "blank" };
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** A message that waits for the input box, which was not available when the message arrived. */
  #waitingMessage: string | null = null;
  /** A message that was being typed when the input box disappeared, and may still be in the box. */
  #partlyTypedMessage: string | null = null;
  #awaitsTranscript: boolean;
  /** How many times a person has pressed a key that could interrupt a turn. */
  #interruptions = 0;
  /** `#keysAt` is when a person last pressed Enter outside a turn. `#enteredAt` is when a message was last entered. */
  #keysAt: number | null = null;
  #enteredAt = 0;
  /** The transcript at the last time that the agent was idle. */
  #idleTranscript = "";

  constructor(screen: AgentScreen, context: DriverContext) {
    this.#screen = screen;
    this.#context = context;
    this.#dialogs = new Dialogs(screen, context);
    const { isResumed = false } = context;
    this.#turns = new ScreenTurns(screen, context.report, { isResumed });
    this.#awaitsTranscript = screen.profile.drawsTranscriptLate ?? false;
  }

  /** Resolves once the agent is ready, or shows something that a person has to answer. */
  start(): Promise<void> {
    const screen = this.#screen;
    screen.terminal.onKeys((bytes) => {
      const keys = decodeKittyKeys(bytes);
      this.#dialogs.onKeys(keys);
      if (keys === "\x1b" || isCtrlC(bytes)) this.#interruptions++;
      if (keys.endsWith("\r") && !this.#turns.current) this.#keysAt = this.#enteredAt = Date.now();
      if (keys.endsWith("\r")) this.#turns.onEnter(screen.currentView(), keys.slice(0, -1));
    });
    screen.watch((view) => this.#onStableView(this.#view = view)).then(() => {
      clearTimeout(this.#timer);
      // The program can exit with a dialog open, for example when the user refuses to trust a folder.
      this.#dialogs.resolveIfClosed({ shows: "blank" });
    });
    return this.#started.promise;
  }

  async send(text: string): Promise<void> {
    const { agent, terminal } = this.#screen;
    const [, command] = COMMAND.exec(text) ?? [];
    if (command) throw failure("usage", "messageIsCommand", agent, clip(command, 40));
    if (!terminal.bracketedPaste && /[\r\n\t]/.test(text)) throw failure("usage", "takesOneLine", agent);
    await this.#enqueue(async () => {
      const view = this.#screen.currentView();
      if (view.shows !== "ready" || this.#awaitsTranscript) return void (this.#waitingMessage = text);
      if (this.#turns.isRestoredDraft(view.draft)) await clearDraft(this.#screen, view.draft);
      if (this.#partlyTypedMessage === text) await clearDraft(this.#screen, text);
      this.#partlyTypedMessage = null;
      this.#turns.expect(text, view.transcript);
      this.#enteredAt = Date.now();
      try {
        await typeMessage(this.#screen, text, () => this.#interruptions);
      } catch (error) {
        this.#turns.cancelExpected();
        // At startup, some programs show their input box briefly and then replace it with a dialog.
        if (this.#screen.currentView().shows !== "dialog") throw error;
        return void (this.#waitingMessage = this.#partlyTypedMessage = text);
      }
      this.#dialogs.refused = false;
      this.#turns.begin();
      this.#onMessage();
    });
  }

  canAcceptMessage(): boolean {
    const view = this.#screen.currentView();
    return view.shows === "ready" && (!view.draft || this.#turns.isRestoredDraft(view.draft));
  }

  atEmptyPrompt(): boolean {
    const view = this.#screen.currentView();
    const isIdle = !this.#pendingActions && !this.#turns.current && this.#waitingMessage === null &&
      !this.#awaitsTranscript;
    // The stable view must be ready too, because a dialog may be about to replace a box that has only just been drawn.
    return isIdle && this.#view.shows === "ready" && view.shows === "ready" && view.draft === "";
  }

  promptHoldsCommand(command: string): boolean {
    return holdsCommand(this.#screen.currentView(), command);
  }

  decide(key: string, decision: "allow" | "deny"): Promise<void> {
    return this.#enqueue(() => this.#dialogs.reply(key, ({ rule }) => rule[decision]));
  }

  answer(key: string, answer: string): Promise<void> {
    return this.#enqueue(() => this.#dialogs.reply(key, (dialog) => keysToAnswer(dialog, answer)));
  }

  abort(): Promise<void> {
    return this.#enqueue(async () => {
      if (this.#waitingMessage !== null) {
        if (this.#partlyTypedMessage !== null) this.#turns.onAbandoned(this.#partlyTypedMessage);
        this.#waitingMessage = this.#partlyTypedMessage = null;
        if (!this.#turns.current) this.#context.report({ type: "turn.finished", status: "aborted" });
      }
      this.#dialogs.forget();
      await this.#stopWork();
    });
  }

  async #stopWork(): Promise<void> {
    const screen = this.#screen;
    const turn = this.#turns.current;
    const isWork = (view: View): boolean => view.shows === "busy" || this.#dialogs.handles(view);
    const first = screen.currentView();
    // After a refusal the agent may keep working and show another dialog, so this takes several steps.
    for (let step = 0; step < MAX_ABORT_STEPS && await screen.waitFor(turn ? BUSY_WAIT_MS : 0, isWork); step++) {
      const view = screen.currentView();
      if (view.shows !== "dialog") await interrupt(screen);
      else await this.#dialogs.press(view, view.rule.deny ?? ["Escape"]).catch((error) => this.#warn(error));
    }
    if (!turn) return;
    turn.stopped = true;
    if (!("draft" in first && first.draft)) await clearDraft(screen, turn.text);
  }

  /** Runs actions one at a time, so that the keys of two actions never mix. */
  #enqueue(action: () => Promise<void>): Promise<void> {
    this.#pendingActions++;
    clearTimeout(this.#timer);
    const done = this.#actionQueue.then(action);
    this.#actionQueue = Promise.allSettled([done]).then(async () => {
      // Let the caller report the action's outcome first.
      await delay(0);
      this.#pendingActions--;
      if (this.#view === this.#screen.currentView()) this.#onStableView(this.#view);
    });
    return done;
  }

  #onStableView(view: View): void {
    const turns = this.#turns;
    const dialogs = this.#dialogs;
    clearTimeout(this.#timer);
    if (this.#pendingActions || this.#screen.signal.aborted) return;

    if (this.#awaitsTranscript && view.shows === "ready") {
      if (!turns.showsTranscript(view)) {
        this.#afterUnchanged(
          view,
          this.#context.isResumed ? HISTORY_MS : BANNER_MS,
          () => this.#stopAwaitingTranscript(view),
        );
        dialogs.resolveIfClosed(view);
        return dialogs.reportIfNew(view);
      }
      this.#awaitsTranscript = false;
    }
    if (this.#awaitsTranscript && view.shows === "busy" && !view.transcript) return;

    const kind = view.shows === "dialog" ? view.rule.kind : null;
    turns.detectTurn(view, view.shows === "busy" || (kind !== null && !["trust", "login", "notice"].includes(kind)));
    if (turns.current && !this.#screen.profile.busy && view.shows === "unknown") {
      dialogs.resolveIfClosed({ shows: "busy", draft: "", transcript: "" });
      return this.#afterUnchanged(view, UNKNOWN_UNCHANGED_MS, () => dialogs.reportIfNew(view));
    }
    dialogs.resolveIfClosed(view);
    dialogs.reportIfNew(view);
    const keys = dialogs.automaticKeys(view);
    if (keys && view.shows === "dialog") {
      this.#enqueue(() => dialogs.press(view, keys)).catch((error) => this.#warn(error));
      return;
    }
    this.#started.resolve();
    if (view.shows !== "ready") return;
    if (turns.current) {
      return this.#afterUnchanged(view, turns.remainingWaitMs(view, dialogs), () => this.#finishTurn(view));
    }
    this.#onIdle(view);
    this.#sendWaiting();
  }

  #stopAwaitingTranscript(view: View): void {
    this.#awaitsTranscript = false;
    this.#onStableView(view);
  }

  #onMessage(): void {
    const text = this.#turns.current?.text;
    if (text) this.#context.onScreenEvent?.({ saw: "message", since: this.#enteredAt, text });
  }

  #onIdle({ transcript }: Extract<View, { shows: "ready" }>): void {
    const before = this.#idleTranscript;
    this.#idleTranscript = transcript;
    if (this.#keysAt === null || transcript === before) return;
    const isRedrawn = this.#turns.isRedrawn(before, transcript);
    this.#context.onScreenEvent?.({ saw: isRedrawn ? "redraw" : "keys", since: this.#keysAt });
  }

  #finishTurn(view: Extract<View, { shows: "ready" }>): void {
    const { text, isOurs } = this.#turns.current!;
    // A command that briefly shows a spinner looks like a turn without a message, and must not reset these.
    if (text || isOurs) [this.#keysAt, this.#idleTranscript] = [null, view.transcript];
    this.#onMessage();
    this.#onIdle(view);
    // The host's current turn belongs to the waiting message, so a turn that a person started before it ends without a
    // report.
    if (this.#waitingMessage === null) return this.#turns.finish(view, this.#dialogs);
    this.#turns.drop();
    this.#sendWaiting();
  }

  #sendWaiting(): void {
    const text = this.#waitingMessage;
    if (text === null) return;
    this.#waitingMessage = null;
    this.send(text).catch((error) =>
      this.#context.report({
        type: "turn.finished",
        status: "failed",
        error: { kind: "other", message: messageOf(error) },
      })
    );
  }

  #afterUnchanged(view: View, ms: number, then: () => void): void {
    this.#timer = setTimeout(() => this.#screen.currentView() === view && then(), ms);
  }

  #warn(error: unknown): void {
    this.#context.report({ type: "session.error", message: messageOf(error), fatal: false });
  }
}
