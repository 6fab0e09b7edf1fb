// Notifies the person here when a session on another machine needs an answer. Its own host can only notify there.
import { loginEnv } from "../client/login_env.ts";
import { userConfig } from "../config/resolve.ts";
import { localExecutor } from "../executor/mod.ts";
import type { NeedsUserEvent } from "../host/approvals/notify.ts";
import type { Overview } from "../protocol/results.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";

/** The most notifications that run at once, so that a machine cannot start any number of programs here. */
const MAX_RUNNING = 8;

let running = 0;

/** Returns an event for each request and question. It is in no log here, so it has no `seq`. */
function eventsOf({ sessions, requests }: Overview): Map<string, NeedsUserEvent> {
  const events = new Map<string, NeedsUserEvent>();
  for (const request of requests) {
    const { id, sessionId, askedAt: ts } = request;
    events.set(id, { type: "permission.asked", seq: 0, ts, sessionId, request });
  }
  for (const { id: sessionId, question } of sessions) {
    if (!question) continue;
    const event = { type: "input.needed", seq: 0, ts: new Date().toISOString(), sessionId, question };
    events.set(`${sessionId} ${question.id}`, event as NeedsUserEvent);
  }
  return events;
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
  const known = eventsOf(before);
  await Promise.all([...eventsOf(now)].map(async ([key, event]) => {
    if (known.has(key) || running >= MAX_RUNNING || !userConfig(home).notify.enabled) return;
    running++;
    try {
      const session = now.sessions.find(({ id }) => id === event.sessionId)!;
      const { notify } = await import("../host/approvals/notify.ts");
      const env = { ...desktopVariables(), ...(await loginEnv(home)).env };
      // The session's folder is on the other machine, so only the user's own config applies.
      const shown = { ...session, project: "/", name: `${session.name ?? session.id} (${session.machine})` };
      const program = { agent: session.agent, command: [], dir: "/", env, authPolicy: "skip" as const };
      await notify(home, shown, event, {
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
