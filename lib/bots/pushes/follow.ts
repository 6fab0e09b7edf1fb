// Follows every session's event log, starting where the bot left off.
import { delay, messageOf } from "../../core/async.ts";
import type { EventType } from "../../core/session/events.ts";
import { hasEnded } from "../../core/session/session.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { Failure } from "../../i18n/failure.ts";
import { BoundedMap } from "../../platforms/transport/bounded_map.ts";
import type { RunningBot } from "../running_bot.ts";
import { inThreadOf } from "./cards.ts";
import { ProgressCard } from "./progress.ts";
import { errorText } from "./push_text.ts";
import { selfAndAncestorIds } from "./parent_sessions.ts";
import { FOLLOWED_EVENT_TYPES, isRecent, planPush, planUnpushedTurns, type PushStep } from "./pushes.ts";
import { deferredPushDueAt } from "./turn_ends.ts";

const RETRY_MS = 2000;

/**
 * Pushes the errors of queued runs whose agent could not start. Such a run has no session to follow, so a schedule
 * could otherwise fail silently every night.
 */
async function pushRunStartFailures(bot: RunningBot, signal: AbortSignal): Promise<void> {
  const runs = await bot.client.call("queueList", {}, signal);
  signal.throwIfAborted();
  for (const { id, spec, status, error, endedAt, sessionIds, detached, schedule } of runs) {
    // The user who detached or cancelled a run already knows, and a run is skipped only after a failure that was
    // pushed.
    if (!error || !endedAt || sessionIds.length || detached || status === "cancelled" || status === "skipped") continue;
    if (!isRecent(bot, endedAt) || !bot.store.markSeen(id)) continue;
    const label = escapeLine([spec.agent, id, schedule && `(${schedule})`].filter(Boolean).join(" "));
    const text = errorText(bot, label, new Failure(error).translate(bot.t));
    for (const chat of bot.settings.subscribers) bot.outbox.postText(chat, text);
  }
}

/**
 * Follows one session until it ends. Without a stored cursor, it begins at the session's last start or resume, or at
 * `pushedSeq` if that is later.
 */
async function followSession(bot: RunningBot, id: string, pushedSeq: number, signal: AbortSignal): Promise<void> {
  const { client, store } = bot;
  const { cursors } = store.state;
  if (!cursors[id]) {
    const types: EventType[] = ["session.created", "session.resumed"];
    const { events: [start] } = await client.call("events", { session: id, after: 0, types, tail: 1 }, signal);
    cursors[id] = { seq: Math.max(start?.seq ?? 0, pushedSeq), turn: null, question: null };
    store.save();
  }
  const cursor = cursors[id];
  const session = await client.call("status", { session: id }, signal);
  await bot.masker.fetchSessionSecrets(session);
  const followed = {
    bot,
    cursor,
    lineage: await selfAndAncestorIds(client, session),
    inThread: inThreadOf(bot, session),
  };
  using progress = new ProgressCard(followed, session);
  progress.begin();
  const runStep = (step: PushStep, seq = cursor.seq): void => {
    signal.throwIfAborted();
    step?.();
    cursor.seq = seq;
    if (step) store.save();
  };

  for (let after = cursor.seq, isDone = false; !isDone;) {
    const due = deferredPushDueAt(cursor);
    const dueSignal = due === null ? null : AbortSignal.timeout(Math.max(0, due - Date.now()));
    const waitSignal = dueSignal ? AbortSignal.any([signal, dueSignal]) : signal;
    const batch = await client.call(
      "events",
      { session: id, after, types: FOLLOWED_EVENT_TYPES, wait: true },
      waitSignal,
    )
      .catch((error) => dueSignal?.aborted ? null : Promise.reject(error));
    for (const event of batch?.events ?? []) {
      if (event.type === "turn.finished" && event.turnId === cursor.turn?.id) await progress.end();
      runStep(await planPush(followed, event), event.seq);
      progress.begin();
    }
    after = batch?.after ?? after;
    isDone = batch !== null && batch.ended && after >= batch.head;
    if (isDone) await progress.end();
    if (isDone || !batch) runStep(await planUnpushedTurns(followed));
  }
}

export async function followSessions(bot: RunningBot, signal: AbortSignal): Promise<void> {
  const { client, store } = bot;
  const followed = new Set<string>();
  // The last `seq` read of each ended session. A slow overview can still list a session whose end has been read.
  const finished = new BoundedMap<number>();
  const startFollowing = async (id: string): Promise<void> => {
    if (followed.has(id)) return;
    followed.add(id);
    while (!signal.aborted) {
      try {
        await followSession(bot, id, finished.get(id) ?? 0, signal);
        // The session may have been resumed since its end was read.
        if (hasEnded(await client.call("status", { session: id }))) break;
      } catch (error) {
        if (signal.aborted || Failure.from(error).is("noSuchSession")) break;
        bot.log(`cannot follow ${id}: ${messageOf(error)}`);
        await delay(RETRY_MS);
      }
    }
    if (signal.aborted) return;
    followed.delete(id);
    finished.set(id, store.state.cursors[id]?.seq ?? 0);
    delete store.state.cursors[id];
    store.save();
  };

  for (const id of Object.keys(store.state.cursors)) startFollowing(id);
  let runsSeen: number | undefined;
  while (!signal.aborted) {
    try {
      for await (const { sessions, started, runsEnded } of client.changes({ pauseMs: 0, signal })) {
        for (const id of [...sessions.map(({ id }) => id), ...started]) startFollowing(id);
        if (runsEnded === runsSeen || !bot.settings.subscribers.length) continue;
        runsSeen = runsEnded;
        pushRunStartFailures(bot, signal).catch((error) => {
          if (!signal.aborted) bot.log(`cannot list the queued runs: ${messageOf(error)}`);
        });
      }
    } catch (error) {
      if (signal.aborted) return;
      bot.log(`cannot list the sessions: ${messageOf(error)}`);
      await delay(RETRY_MS);
    }
  }
}
