import * as v from "valibot";
import { ADAPTERS, findAdapter } from "../../adapters/registry.ts";
import { reportConfig, trustProject } from "../config/report.ts";
import { resolveConfig } from "../config/resolve.ts";
import { hasEnded, type Session } from "../core/session.ts";
import { failure } from "../i18n/failure.ts";
import { type DaemonApi, PARAMS } from "../rpc/daemon_api.ts";
import type { Handlers } from "../rpc/server.ts";
import { ifPresent } from "../store/files.ts";
import { checkMessage } from "./check_message.ts";
import { decide } from "./decide.ts";
import { readEvents } from "./events.ts";
import { change, unlessHostGone } from "./forward.ts";
import type { Found, Sessions } from "./sessions.ts";
import { invocationOf, start } from "./start.ts";
import { wait } from "./wait.ts";

function withTerminal(found: Found): Found {
  const { id, agent, mode } = found.view.session;
  const modes = findAdapter(agent)?.modes ?? {};
  if (modes[mode]?.terminal !== false) return found;
  const others = Object.entries(modes).filter(([, { terminal }]) => terminal).map(([name]) => name);
  throw failure("usage", "noTerminal", id, mode, others.join("|"));
}

/** Returns when every process of the session is gone, the host's too. */
async function kill({ view, link }: Found, signal: AbortSignal): Promise<Session> {
  await unlessHostGone(link, (host) => host.call("kill", {}, signal));
  await link?.changes.until(() => link.gone, signal);
  return (link?.view ?? view).session;
}

function uncheckedMethods(sessions: Sessions, stop: () => void): Handlers<DaemonApi> {
  const { home } = sessions;
  return {
    settings: ({ cwd }) => ({ language: resolveConfig(home, cwd).config.language ?? null }),
    config: ({ cwd }) => reportConfig(home, cwd),
    trust: ({ cwd, revoke }) => trustProject(home, cwd, !revoke),
    adapters({ cwd, env }) {
      const { config } = resolveConfig(home, cwd);
      return ADAPTERS.map((adapter) => {
        const { name, modes, unjudged } = adapter;
        const { path } = invocationOf(adapter, config, { dir: cwd, env, args: [] });
        return { name, defaultMode: config.agents[name]?.mode ?? adapter.defaultMode, modes, unjudged, path };
      });
    },
    start: (params, signal) => start(sessions, params, signal),
    list: async () => (await sessions.live()).map(({ session }) => session),
    history: async () => (await sessions.ended()).map(({ session }) => session),
    status: async ({ session }) => (await sessions.find(session)).view.session,
    kill: async ({ session }, signal) => kill(await sessions.find(session), signal),
    async say({ session, ...params }, signal) {
      checkMessage(params.text);
      return change(await sessions.find(session), (host) => host.call("say", params, signal));
    },
    abort: async ({ session, ...params }, signal) =>
      change(await sessions.find(session), (host) => host.call("abort", params, signal)),
    async keys({ session, ...params }, signal) {
      const found = withTerminal(await sessions.find(session));
      return {
        sessionId: found.view.session.id,
        screen: await change(found, (host) => host.call("keys", params, signal)),
      };
    },
    async screen({ session }, signal) {
      const { view, link } = withTerminal(await sessions.find(session));
      const sessionId = view.session.id;
      const live = await unlessHostGone(
        hasEnded(view.session) ? null : link,
        (host) => host.call("screen", {}, signal),
      );
      return {
        sessionId,
        screen: live ?? ifPresent(() => Deno.readTextFileSync(home.session(sessionId).screen)) ?? "",
      };
    },
    wait: (params, signal) => wait(sessions, params, signal),
    events: (params, signal) => readEvents(sessions, params, signal),
    async perms({ session }) {
      const views = session === undefined ? await sessions.live() : [(await sessions.find(session)).view];
      return views.flatMap(({ requests }) => requests).sort((a, b) => Date.parse(a.askedAt) - Date.parse(b.askedAt));
    },
    decide: (params, signal) => decide(sessions, params, signal),
    async shutdown({ endSessions }, signal) {
      const live = endSessions ? await sessions.live() : [];
      await Promise.all(live.map(async ({ session }) => kill(await sessions.find(session.id), signal)));
      stop();
      return { ended: live.length };
    },
  };
}

/** The daemon's API, with every call's parameters checked first. */
export function daemonMethods(sessions: Sessions, stop: () => void): Handlers<DaemonApi> {
  const entries = Object.entries(uncheckedMethods(sessions, stop)).map(([method, handler]) => [
    method,
    (params: unknown, signal: AbortSignal) => {
      const result = v.safeParse(PARAMS[method as keyof DaemonApi], params, { abortEarly: true });
      if (result.success) return handler(result.output as never, signal);
      // The value is left out: it can be part of an environment.
      const [issue] = result.issues;
      throw failure(
        "usage",
        "badCall",
        `${method}: ${v.getDotPath(issue) ?? "params"} must be ${issue.expected ?? issue.type}`,
      );
    },
  ]);
  return Object.fromEntries(entries);
}
