import { hasEnded } from "../core/session.ts";
import { failure } from "../i18n/failure.ts";
import type { Changed, HostApi } from "../rpc/host_api.ts";
import type { Handlers } from "../rpc/server.ts";
import type { HostedSession } from "./hosted_session.ts";
import { pressKeys } from "./press_keys.ts";

/** A call is repeated within moments of its first try, so few need remembering. */
const REMEMBERED_CALLS = 256;

export function hostMethods(session: HostedSession): Handlers<HostApi> {
  const { journal, spec: { id } } = session;
  const calls = new Map<string, Promise<unknown>>();

  async function once<T>(callId: string, action: () => Promise<T>): Promise<Changed<T>> {
    if (!calls.has(callId)) calls.set(callId, action());
    const result = calls.get(callId) as Promise<T>;
    if (calls.size > REMEMBERED_CALLS) calls.delete(calls.keys().next().value!);
    return { result: await result, view: journal.view };
  }

  function assertLive(): void {
    if (session.ending) throw failure("failed", "sessionEnded", id);
  }

  return {
    async watch({ after }, signal) {
      await journal.changes.until(() => journal.view.seq > after && journal.written, signal);
      return journal.view;
    },
    say: ({ callId, text, actor }) =>
      once(callId, () => {
        assertLive();
        return session.turns.say(text, actor);
      }),
    abort: ({ callId, actor }) =>
      once(callId, () => {
        assertLive();
        return session.turns.abort(actor);
      }),
    decide: ({ callId, ...resolution }) => once(callId, () => session.approvals.decide(resolution)),
    keys: ({ callId, keys }) =>
      once(callId, () => {
        assertLive();
        if (!session.terminal?.running) throw failure("failed", "terminalNotRunning", id);
        return pressKeys(session.terminal, keys);
      }),
    async kill() {
      await session.end("killed");
      return { result: null, view: journal.view };
    },
    screen: () => session.terminal?.screen.text() ?? "",
    async waitText({ pattern }, signal) {
      const shows = (await import("../core/pattern.ts")).compilePattern(pattern);
      await journal.changes.until(() => journal.view.session.state !== "starting", signal);
      const { terminal, turns } = session;
      using watch = terminal?.screen.watch();
      const done = new AbortController();
      const stop = AbortSignal.any([signal, done.signal]);
      try {
        return await Promise.race([
          turns.changes.until(() => turns.reply !== "" && shows(turns.reply), stop).then(() => true),
          ...terminal ? [terminal.changes.until(() => shows(watch!.read()), stop).then(() => true)] : [],
          journal.changes.until(() => hasEnded(journal.view.session), stop).then(() => false),
        ]);
      } finally {
        done.abort();
      }
    },
    async hook({ args }, signal) {
      assertLive();
      return await session.agent?.hook?.(args, signal) ?? { exitCode: 1, message: "The session is not ready." };
    },
  };
}
