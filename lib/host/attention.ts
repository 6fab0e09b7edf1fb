// Decides when a session has news for its user, and has the notification sent.
import { messageOf } from "../core/async.ts";
import type { SessionEvent } from "../core/session/events.ts";
import type { NotifyReason } from "../core/session/session.ts";
import { localExecutor } from "../executor/mod.ts";
import { programContext } from "./launch/launch_context.ts";
import type { SessionContext } from "./session_context.ts";

export class Attention {
  /** Resolves once the latest notification of a turn's end has been sent. */
  sent: Promise<unknown> = Promise.resolve();
  #session: SessionContext;
  #watchers = 0;
  /** The end of a turn, which is reported once no check, repair or queued message follows it. */
  #news: SessionEvent | null = null;

  constructor(session: SessionContext) {
    this.#session = session;
  }

  /** A parent reads its child's answers, and the caller of a run gets its result. */
  get isWatched(): boolean {
    const { journal, spec: { run } } = this.#session;
    return this.#watchers > 0 || journal.view.session.parent !== null ||
      Boolean(run && !run.inBackground);
  }

  /** Counts a person as watching, until the result is disposed of. */
  watch(): Disposable {
    const { journal, ending, spec: { actor: { by } } } = this.#session;
    this.#watchers++;
    if (journal.view.session.unread && !ending) journal.record({ type: "session.read", by, frontend: "terminal" });
    return { [Symbol.dispose]: () => void this.#watchers-- };
  }

  onEvent(event: SessionEvent): void {
    const { journal: { view: { session } }, spec: { run }, ending } = this.#session;
    if (event.type === "permission.asked" && !event.automatic && !run?.unattended) this.#notify("approval", event);
    else if (event.type === "input.needed" && !run?.unattended) this.#notify("question", event);
    else if (event.type === "turn.finished") this.#news = event.unread ? event : null;
    else if (event.type === "session.error" && event.fatal && session.pid !== null && !ending && !this.isWatched) {
      this.sent = this.#notify("failed", event);
    } else if (event.type === "session.state" && this.#news && ["idle", "error"].includes(event.state)) {
      const hasFailed = event.state === "error" || (session.autoCheck && session.check?.status === "failed");
      this.sent = this.#notify(hasFailed ? "failed" : "finished", this.#news);
      this.#news = null;
    }
  }

  #notify(reason: NotifyReason, event: SessionEvent): Promise<void> {
    const { home, journal, spec, log } = this.#session;
    // The notification command is the user's and not the agent's, so it uses the local executor.
    const context = programContext(spec, localExecutor, new AbortController().signal, log);
    return import("./notify.ts").then(({ notify }) => notify(home, journal.view, { reason, event }, context))
      .catch((error) => log(`Cannot send a notification: ${messageOf(error)}`));
  }
}
