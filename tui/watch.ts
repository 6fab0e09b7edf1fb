// Keeps the session tabs in sync with the daemon, by following its stream of changes to all sessions.
import { delay } from "../lib/core/async.ts";
import { hasEnded, type Session } from "../lib/core/session/session.ts";
import { Failure } from "../lib/i18n/failure.ts";
import type { Overview } from "../lib/protocol/results.ts";
import { savedWorktreeLines } from "../lib/show/worktree.ts";
import type { ConsoleState } from "./console_state.ts";
import { labelOf, type PendingItem } from "./session_tabs.ts";

const UNREAD_SHOWN_MS = 7 * 86_400_000;
const MAX_UNREAD_ENDED = 50;
const RETRY_MS = 2000;
/** Changes within this time are merged into one, because fifty busy sessions change constantly. */
const PAUSE_MS = 40;
/** How many of a session's latest answers are searched. An answer that was just given is among the last few. */
const MAX_ANSWERS_SEARCHED = 50;

async function showWhoAnswered(
  { passiveClient, t, words, notices }: ConsoleState,
  { id, sessionId }: PendingItem,
): Promise<void> {
  const { events } = await passiveClient.call("events", {
    session: sessionId,
    after: 0,
    types: ["permission.resolved", "input.resolved"],
    tail: MAX_ANSWERS_SEARCHED,
  });
  for (const event of events) {
    if (event.type === "permission.resolved" && event.requestId === id) {
      notices.showHint(words.resolvedBy(t.decisions[event.decision], t.actor(event)));
    } else if (event.type === "input.resolved" && event.questionId === id && event.answer) {
      notices.showHint(words.answeredBy(t.actor(event)));
    }
  }
}

/** Fetches the final states of the sessions that have just dropped out of the list of running sessions. */
function fetchFinalStates({ passiveClient, sessionTabs }: ConsoleState, live: Session[]): Promise<Session[]> {
  const gone = sessionTabs.sessions.filter((session) =>
    !hasEnded(session) && !live.some(({ id }) => id === session.id)
  );
  return Promise.all(
    gone.map((session) =>
      passiveClient.call("status", { session: session.id }).catch((error): Session => {
        // The session was pruned immediately, or it failed to start and left no record.
        if (!Failure.from(error).is("noSuchSession")) throw error;
        return { ...session, state: "exited", pending: 0, question: null };
      })
    ),
  );
}

function savedNotice({ t }: ConsoleState, session: Session): string {
  return `${labelOf(session)}: ${savedWorktreeLines(t, session).join(" ")}`;
}

/**
 * Removes the notices about a session's end when it runs again. They are then untrue, and the user may not have pressed
 * a key to clear them.
 */
function removeEndNotices(consoleState: ConsoleState, live: Session[]): void {
  const { sessionTabs, notices, words } = consoleState;
  for (const session of sessionTabs.sessions.filter((old) => hasEnded(old) && live.some(({ id }) => id === old.id))) {
    for (const text of [savedNotice(consoleState, session), words.stopped(labelOf(session))]) notices.remove(text);
  }
}

async function applyChange(consoleState: ConsoleState, { sessions, requests }: Overview): Promise<void> {
  const { sessionTabs, notices } = consoleState;
  const ended = await fetchFinalStates(consoleState, sessions);
  removeEndNotices(consoleState, sessions);
  const before = sessionTabs.pendingItems;
  const wasRead = new Set(sessionTabs.sessions.filter(({ unread }) => !unread).map(({ id }) => id));
  sessionTabs.update([...sessions, ...ended], requests);
  const now = sessionTabs.pendingItems;

  const lacks = (items: PendingItem[], { id }: PendingItem): boolean => !items.some((item) => item.id === id);
  const hasNews = sessionTabs.sessions.some(({ id, unread }) => unread && wasRead.has(id));
  if (hasNews || now.some((item) => lacks(before, item))) consoleState.ringBell();
  for (const item of before.filter((item) => lacks(now, item))) {
    const answeredHere = consoleState.answeredIds.delete(item.id);
    if (!answeredHere && item.sessionId === sessionTabs.current?.id) {
      consoleState.runInBackground(showWhoAnswered(consoleState, item));
    }
  }
  for (const session of ended) {
    if (session.saved?.status === "left-in-place") notices.showError(savedNotice(consoleState, session));
    // A merge or a discard that ends a session says so itself.
    else if (session.saved && !session.merged && session.branch) notices.showResult(savedNotice(consoleState, session));
  }
  consoleState.redraw();
}

/** Gives a tab to each session that ended unread while no console was open, such as that of a queued run. */
async function addUnreadEnded({ passiveClient, sessionTabs }: ConsoleState): Promise<void> {
  const unread = (await passiveClient.call("history", { sinceMs: UNREAD_SHOWN_MS })).filter(({ unread }) => unread);
  const missing = unread.slice(-MAX_UNREAD_ENDED).filter(({ id }) =>
    !sessionTabs.sessions.some((tab) => tab.id === id)
  );
  if (missing.length) sessionTabs.update(missing, sessionTabs.requests);
}

export async function watchSessions(consoleState: ConsoleState): Promise<void> {
  let failed = false;
  while (!consoleState.closing.aborted) {
    try {
      for await (
        const change of consoleState.passiveClient.changes({ pauseMs: PAUSE_MS, signal: consoleState.closing })
      ) {
        const isFirst = !consoleState.sessionTabs.loaded;
        await applyChange(consoleState, change);
        if (isFirst) consoleState.runInBackground(addUnreadEnded(consoleState));
        if (failed) consoleState.notices.clear();
        failed = false;
      }
    } catch (error) {
      failed = true;
      consoleState.reportError(error);
      await delay(RETRY_MS);
    }
  }
}
