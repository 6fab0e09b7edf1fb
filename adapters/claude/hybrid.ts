// Claude Code's own terminal program, heard through hooks and its transcript, and spoken to by typing.
import * as v from "valibot";
import { Changes, delay, messageOf, settlesWithin } from "../../lib/core/async.ts";
import type { Exit } from "../../lib/core/session.ts";
import { failure } from "../../lib/i18n/failure.ts";
import type { Agent, LaunchContext, Message, Terminal } from "../contract.ts";
import { isoTime } from "../iso_time.ts";
import { endOf, type Running, runningIn, stop, whileRunning } from "../program.ts";
import { AgentScreen } from "../screen/agent_screen.ts";
import type { View } from "../screen/classify.ts";
import { claudeProfile } from "../screen/profiles/claude.ts";
import { clearDraft, interrupt, typeMessage } from "../screen/type_message.ts";
import { retryCause } from "./activity.ts";
import { Hook, hookSettings } from "./hooks.ts";
import { prepare } from "./invocation.ts";
import { check, notLoggedIn } from "./login.ts";
import { mcpPrefix } from "./mcp.ts";
import { Observer } from "./observer.ts";
import { Obstacles } from "./obstacles.ts";

const TICK_MS = 100;
/** After the last change on the screen, or hook, for everything that waits on time. Then nothing runs. */
const LINGER_MS = 6000;
/** A dialog is drawn before its hook has started, and stays a moment after our answer. */
const UNEXPLAINED_MS = 3000;
const FIRST_HOOK_MS = 15_000;
/** An abort waits for `send`, so that does not wait long for a busy terminal. */
const ACCEPT_MS = 5000;
const ABORT_MS = 12_000;
/** The cursor that it draws itself brightens the first letter of a dim hint, which then passes for a person's draft. */
const REAL_CURSOR = { CLAUDE_CODE_NATIVE_CURSOR: "1" };
/** Retries show nowhere but here. */
const RETRY = /^[·✢✳✶✻✽*] (.+) · retrying in (\d+)s.* attempt (\d+)\//im;

export async function launchHybrid(context: LaunchContext): Promise<Agent> {
  const observer = new Observer(context);
  let agent: HybridAgent | null = null;
  const hookCommand = context.hookCommand(async ({ input }, killed) => {
    agent?.onHook();
    const output = await observer.onHook(v.parse(Hook, JSON.parse(input)), killed).finally(() => agent?.onHook());
    return { exitCode: 0, stdout: JSON.stringify(output) };
  });
  const { args, env, settingsPath, restored } = prepare(context, hookSettings(hookCommand));
  const [{ loggedIn }, terminal] = await Promise.all([
    check(context, ["--settings", settingsPath]),
    context.openTerminal([context.command[0]!, ...args], { ...env, ...REAL_CURSOR }),
  ]);
  if (loggedIn === false) throw notLoggedIn(context);
  agent = new HybridAgent(context, terminal, observer, restored);
  await agent.start();
  return agent;
}

/** A leading "!" would run the rest as a command, unjudged. After a backslash or a quoted mention, Enter does not submit. */
function asTyped({ text, attachments }: Pick<Message, "text" | "attachments">): string {
  const whole = [...attachments.map(({ path }) => `@"${path}"`), text].join(" ");
  // After a command and exactly one space, a hint at its arguments joins the draft.
  if (/^\s*\/\S+\s*$/.test(whole)) return `${whole.trim()}  `;
  return `${/^[!#&]/.test(whole) ? " " : ""}${whole}${/[\\"]$/.test(whole) ? " " : ""}`;
}

class HybridAgent implements Agent {
  readonly pid: number;
  readonly mcpPrefix?: string;
  #context: LaunchContext;
  #program: Running;
  #exited?: Promise<Exit>;
  #screen: AgentScreen;
  #observer: Observer;
  #obstacles: Obstacles;
  /** The last view that was believed. */
  #view: View | null = null;
  #changes = new Changes();
  #stirredAt = 0;
  #explainedAt = 0;
  #ticking = false;
  #attempt = 0;
  #delivery = { text: "", cancelled: false, done: Promise.resolve() };

  constructor(context: LaunchContext, terminal: Terminal, observer: Observer, readonly restored: boolean) {
    this.pid = terminal.pid;
    this.mcpPrefix = mcpPrefix(context);
    this.#context = context;
    this.#program = runningIn(context, terminal);
    this.#screen = new AgentScreen(context, terminal, claudeProfile);
    this.#observer = observer;
    this.#obstacles = new Obstacles(context, this.#screen);
  }

  get sessionId(): string | null {
    return this.#observer.sessionId;
  }

  get exited(): Promise<Exit> {
    return this.#exited ??= endOf(this.#context, this.#program);
  }

  /** Resolves once there is an input box with hooks behind it, or a screen that a person has to deal with. */
  async start(): Promise<void> {
    const { agent, log, report } = this.#context;
    const { signal } = this.#screen;
    this.#screen.watch((view) => this.#onView(view)).catch((error) => log(messageOf(error)));
    const hasBox = (): boolean => this.#view?.shows === "ready" || this.#view?.shows === "busy";
    // No hook runs before the folder is trusted.
    const hooked = this.#changes.until(hasBox).then(() =>
      this.#changes.within(FIRST_HOOK_MS, () => this.sessionId !== null)
    );
    const hooksOff = failure("failed", "hooksOff", agent);

    await whileRunning(this.#program, this.#changes.until(() => this.#view !== null));
    if (hasBox() && !await whileRunning(this.#program, hooked)) throw hooksOff;
    hooked.then(async (isHooked) => {
      if (isHooked || signal.aborted) return;
      report({ type: "session.error", message: hooksOff.message, fatal: true });
      await stop(this.#program);
    });
  }

  async send(message: Message): Promise<void> {
    const text = asTyped(message);
    const typed = this.#observer.turn.onSending(text);
    const delivery = this.#delivery = { text, cancelled: false, done: Promise.resolve() };
    // A message that a person queued in the terminal has its turn first.
    const isFree = (): boolean => this.sessionId !== null && this.#screen.look().shows === "ready";
    delivery.done = this.#changes.until(() => delivery.cancelled || isFree(), this.#screen.signal)
      .then(() => delivery.cancelled ? typed({ status: "aborted" }) : typeMessage(this.#screen, text))
      .then(() => typed(), (error) => typed({ status: "failed", error: { kind: "other", message: messageOf(error) } }))
      .finally(() => this.#stir());
    await settlesWithin(delivery.done, ACCEPT_MS);
  }

  canTake(): boolean {
    const view = this.#screen.look();
    return view.shows === "ready" && !view.draft;
  }

  async abort(): Promise<void> {
    const { requests, turn } = this.#observer;
    const [screen, delivery] = [this.#screen, this.#delivery];
    requests.refuseAll();
    delivery.cancelled = true;
    this.#changes.notify();
    await delivery.done;
    const wasOpen = turn.open;
    for (const deadline = performance.now() + ABORT_MS; !screen.signal.aborted && performance.now() < deadline;) {
      requests.refuseAll();
      await interrupt(screen);
      if (!turn.open) break;
      // Our refusal closes a dialog that came with a hook.
      const closes = await screen.within(UNEXPLAINED_MS, ({ shows }) => shows === "ready" || shows === "busy");
      if (!closes && turn.open) await screen.terminal.press("Escape");
      await delay(TICK_MS);
    }
    if (wasOpen) await clearDraft(screen, delivery.text);
  }

  async decide(key: string, decision: "allow" | "deny", reason?: string): Promise<void> {
    if (this.#obstacles.has(key)) await this.#obstacles.decide(decision).finally(() => this.#stir());
    else this.#observer.requests.decide(key, decision, reason);
  }

  answer(key: string, answer: string[]): Promise<void> {
    return Promise.resolve(this.#observer.requests.answer(key, answer));
  }

  onHook(): void {
    this.#explainedAt = performance.now();
    this.#stir();
  }

  #onView(view: View): void {
    this.#view = view;
    this.#noteRetry(view);
    this.#showObstacle();
    this.#stir();
  }

  #noteRetry({ shows }: View): void {
    if (shows === "ready") this.#attempt = 0;
    const [, message, seconds, attempt] = shows === "busy" && RETRY.exec(this.#screen.terminal.text()) || [];
    if (!message || Number(attempt) === this.#attempt) return;
    this.#attempt = Number(attempt);
    const retryAt = isoTime(Date.now() + Number(seconds) * 1000);
    this.#context.report({ type: "turn.retrying", attempt: this.#attempt, message, retryAt, ...retryCause(message) });
  }

  #showObstacle(): void {
    const [view, now] = [this.#view, performance.now()];
    const { requests, turn } = this.#observer;
    if (view?.shows === "ready" || view?.shows === "busy" || requests.waiting) {
      if (turn.open || requests.waiting) this.#explainedAt = now;
      this.#obstacles.show(null);
    } else if (view && (this.sessionId === null || now - this.#explainedAt >= UNEXPLAINED_MS)) {
      this.#obstacles.show(view);
    }
  }

  #stir(): void {
    this.#stirredAt = performance.now();
    this.#changes.notify();
    if (!this.#ticking) this.#tick();
  }

  async #tick(): Promise<void> {
    this.#ticking = true;
    while (performance.now() - this.#stirredAt < LINGER_MS) {
      await delay(TICK_MS);
      if (this.#screen.signal.aborted) break;
      this.#observer.catchUp();
      this.#observer.turn.onScreen(this.#screen.look(), performance.now());
      this.#showObstacle();
      this.#changes.notify();
    }
    this.#ticking = false;
  }
}
