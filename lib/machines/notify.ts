// Notifies the person here when a session on another machine has news. Its own host can only notify there.
import { loginEnv } from "../client/login_env.ts";
import { userConfig } from "../config/resolve.ts";
import type { SessionEvent } from "../core/session/events.ts";
import type { NotifyReason } from "../core/session/session.ts";
import { localExecutor } from "../executor/mod.ts";
import type { Overview } from "../protocol/results.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";

/** The most notifications that run at once, so that a machine cannot start any number of programs here. */
const MAX_RUNNING = 8;

let running = 0;

type News = { reason: NotifyReason; event: SessionEvent };

/** Returns the requests, questions and ends of turns that nobody has seen to. Their events are in no log, and have no `seq`. */
function newsOf({ sessions, requests }: Overview): Map<string, News> {
  const news = new Map<string, News>();
  for (const request of requests) {
    const { id, sessionId, askedAt: ts } = request;
    news.set(id, { reason: "approval", event: { type: "permission.asked", seq: 0, ts, sessionId, request } });
  }
  for (const { id: sessionId, question, unread, state, activeAt, error } of sessions) {
    const origin = { seq: 0, ts: new Date().toISOString(), sessionId };
    if (question) {
      news.set(`${sessionId} ${question.id}`, {
        reason: "question",
        event: { type: "input.needed", ...origin, question },
      });
    } else if (unread && ["idle", "error", "exited"].includes(state)) {
      const reason = error === null ? "finished" : "failed";
      news.set(`${sessionId} ${activeAt}`, { reason, event: { type: "session.state", ...origin, state } });
    }
  }
  return news;
}

/** The daemon's environment names no desktop, and the login shell's seldom does, so the user's usual bus is tried. */
function desktopVariables(): Record<string, string> {
  return Deno.build.os === "linux" ? { DBUS_SESSION_BUS_ADDRESS: `unix:path=/run/user/${Deno.uid()}/bus` } : {};
}

export async function notifyOfNew(
  home: Home,
  { before, now }: { before: Overview; now: Overview },
  log: Log,
): Promise<void> {
  const known = newsOf(before);
  await Promise.all([...newsOf(now)].map(async ([key, news]) => {
    if (known.has(key) || running >= MAX_RUNNING || !userConfig(home).notify.enabled) return;
    running++;
    try {
      const session = now.sessions.find(({ id }) => id === news.event.sessionId)!;
      const { notify } = await import("../host/notify.ts");
      const env = { ...desktopVariables(), ...(await loginEnv(home)).env };
      // The session's folder is on the other machine, so only the user's own config applies.
      const shown = { ...session, project: "/", name: `${session.name ?? session.id} (${session.machine})` };
      const program = { agent: session.agent, command: [], dir: "/", env, authPolicy: "skip" as const };
      await notify(home, { session: shown, tally: { reply: "" } }, news, {
        ...program,
        executor: localExecutor,
        signal: new AbortController().signal,
        log,
      });
    } finally {
      running--;
    }
  }));
}
