// Answers the daemon's `watch` calls. Each view wakes the daemon and every subscriber, so while an agent only reports its
// progress, views are spaced out. Anything that somebody may be waiting for is passed on at once.
import type { SessionEvent } from "../core/session/events.ts";
import type { View } from "../core/session/view.ts";
import type { HostApi } from "../protocol/host_methods.ts";
import type { Params } from "../protocol/method.ts";
import type { Journal } from "../store/journal.ts";

const PROGRESS_INTERVAL_MS = 25;

function isProgress(event: SessionEvent): boolean {
  if (event.type === "permission.asked") return event.automatic === true;
  if (event.type === "permission.resolved") return event.frontend === "policy";
  return /^(message\.assistant|tool|usage|file)\./.test(event.type) || event.type === "child.spent";
}

export class ViewFeed {
  #journal: Journal;
  #urgentSeq = 0;
  #sentAt = -Infinity;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  onEvent(event: SessionEvent): void {
    if (!isProgress(event)) this.#urgentSeq = event.seq;
  }

  async next({ after, waitsForRoom: knowsCloseError }: Params<HostApi, "watch">, signal: AbortSignal): Promise<View> {
    const journal = this.#journal;
    const hasNewEvents = (): boolean => journal.view.seq > after && journal.isFlushed;
    const isAnswerable = (): boolean => hasNewEvents() || (journal.closeError !== null && !knowsCloseError);
    const isUrgent = (): boolean => after === 0 || this.#urgentSeq > after;
    await journal.changes.until(isAnswerable, signal);
    const earlyMs = this.#sentAt + PROGRESS_INTERVAL_MS - performance.now();
    if (earlyMs > 0 && !isUrgent()) {
      await journal.changes.within(earlyMs, isUrgent);
      await journal.changes.until(isAnswerable, signal);
    }
    if (!hasNewEvents()) throw journal.closeError!;
    this.#sentAt = performance.now();
    return journal.view;
  }
}
