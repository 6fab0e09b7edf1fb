// Finds what is worth a push notification. Its text never has a command, a path or anything that an agent wrote.
import type { Client } from "../client/client.ts";
import type { Session } from "../core/session/session.ts";
import type { Overview } from "../protocol/results.ts";

const PAUSE_MS = 200;

export interface News {
  kind: "request" | "question" | "finished" | "failed";
  /** The session's name, or else its agent and id. */
  title: string;
  path: string;
}

function newsOf({ id, name, agent }: Session, kind: News["kind"], path = `/sessions/${id}`): News {
  return { kind, title: name ?? `${agent} ${id}`, path };
}

/** Returns each thing that there is to tell, under a key that stays the same for as long as it is the same thing. */
function currentNews({ sessions, requests }: Overview): Map<string, News> {
  const news = new Map<string, News>();
  // A child session's turns are its parent's business.
  for (const session of sessions) {
    const { id, question, state, turns, parent } = session;
    for (const request of requests.filter(({ sessionId }) => sessionId === id)) {
      news.set(request.id, newsOf(session, "request", `/requests/${encodeURIComponent(request.id)}`));
    }
    if (question) news.set(`${id} ${question.id}`, newsOf(session, "question"));
    if (turns && !parent && (state === "idle" || state === "error")) {
      news.set(`${id} turn ${turns}`, newsOf(session, session.error ? "failed" : "finished"));
    }
  }
  return news;
}

/** Yields each piece of news once, until the signal aborts. */
export async function* watchNews(client: Client, signal: AbortSignal): AsyncGenerator<News> {
  let previous: Session[] | null = null;
  let told = new Set<string>();
  for await (const overview of client.changes({ pauseMs: PAUSE_MS, signal })) {
    const news = currentNews(overview);
    for (const [key, item] of news) {
      // At the start, a request may have come while the daemon was down, but a finished turn can be days old.
      if (!told.has(key) && (previous || item.kind === "request" || item.kind === "question")) yield item;
    }
    // A run ends together with its turn, so it may never be seen idle. A short one may never be seen at all.
    const wereBusy = (previous ?? []).filter(({ state }) => state !== "idle" && state !== "error");
    for (const id of new Set([...wereBusy.map(({ id }) => id), ...overview.started])) {
      if (overview.sessions.some((now) => now.id === id)) continue;
      const ended = await client.call("status", { session: id }, signal).catch(() => null);
      if (!ended || ended.parent) continue;
      if (ended.phase === "completed") yield newsOf(ended, "finished");
      else if (ended.error) yield newsOf(ended, "failed");
    }
    [previous, told] = [overview.sessions, new Set(news.keys())];
  }
}
