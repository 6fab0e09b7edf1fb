import { reportConfig } from "../config/report.ts";
import { resolveConfig } from "../config/resolve.ts";
import { failure } from "../i18n/failure.ts";
import { isPerson } from "../protocol/access.ts";
import type { AuditLine } from "../protocol/approvals.ts";
import type { Handlers } from "../protocol/method.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import { readBatch } from "../store/line_file.ts";
import { holdRun } from "../store/run_hold.ts";
import { markStopped } from "../store/stop_mark.ts";
import { agentNames, DEFAULT_LAUNCH, locateProgram, resolveAgent } from "./agents/configured_agent.ts";
import { checkAgentsHealth, conversationsOf, versionOf } from "./agents/doctor.ts";
import { fallbackOrder } from "./agents/fallback_order.ts";
import { botHandlers } from "./bot_methods.ts";
import { callLiveHost, changeSession, unlessHostGone } from "./hosts/forward.ts";
import type { Sessions } from "./hosts/sessions.ts";
import type { Machines } from "./machine_methods.ts";
import { schedulerMethods } from "./runs/methods.ts";
import { hasStoredRuns, type Services } from "./services.ts";
import { decide } from "./sessions/decide.ts";
import { endAll, kill } from "./sessions/kill.ts";
import { setPermissionMode } from "./sessions/permission_mode.ts";
import { onlyRequest, releaseCovered, requestsOf } from "./sessions/requests.ts";
import { resume } from "./sessions/resume.ts";
import { say } from "./sessions/say.ts";
import { start } from "./sessions/start.ts";
import { attachable, keys, screen, view } from "./sessions/terminal.ts";
import { readEvents } from "./watching/events.ts";
import { overview, streamChanges } from "./watching/overview.ts";
import { status } from "./watching/status.ts";
import { wait } from "./watching/wait.ts";
import { webHandlers } from "./web_methods.ts";

export interface Daemon {
  sessions: Sessions;
  services: Services;
  machines: Machines;
  stop(): void;
}

/**
 * Returns a handler for each method of the daemon's API. The parameters and the caller's access have already been
 * checked by the time a handler runs.
 */
export function daemonMethods({ sessions, services, machines, stop }: Daemon): Handlers<DaemonApi> {
  const { home } = sessions;
  /** Waits for a change to the rules or grants, and then releases the requests that they now cover. */
  const releasing = async <T>(change: Promise<T>): Promise<T> => {
    const result = await change;
    await releaseCovered(sessions);
    return result;
  };
  return {
    settings({ cwd }) {
      const { language, format, confirmStop } = resolveConfig(home, cwd).config;
      return { language, format, confirmStop };
    },
    config: ({ cwd }) => reportConfig(home, cwd),
    trust: async (params) => releasing((await import("./agents/trust.ts")).trust(home, params)),
    initPlan: async (params) => (await import("./agents/init.ts")).initPlan(home, params),
    init: async (params) => (await import("./agents/init.ts")).init(home, params),
    adapters({ cwd: dir, env }) {
      const { config } = resolveConfig(home, dir);
      return agentNames(config).map((name) => {
        const known = resolveAgent(config, name);
        const { installed, command } = locateProgram(known, known.defaultMode, DEFAULT_LAUNCH, { config, dir, env });
        return {
          name,
          defaultMode: known.defaultMode,
          modes: known.adapter.modes,
          oldestVersions: known.adapter.oldestVersions,
          path: installed ? command[0]! : null,
        };
      });
    },
    doctor: (params) => checkAgentsHealth(home, params),
    ...botHandlers(home, services),
    ...webHandlers(sessions, services),
    agentVersion: (params) => versionOf(home, params),
    conversations: (params) => conversationsOf(home, params),

    start: (params, call) => start(sessions, params, call),
    startChild: async (params, call) => (await import("./sessions/start_child.ts")).startChild(sessions, params, call),
    hold: ({ session }, { signal, send }) =>
      holdRun(home.session(session), { signal, onItem: send, isDaemonStopping: () => sessions.isStopping }),
    lineup: (params) => fallbackOrder(home, params),
    resume: (params, call) => resume(sessions, params, call),
    resumeConversation: async (params, call) =>
      (await import("./sessions/resume_conversation.ts")).resumeConversation(sessions, params, call),
    list: async () => (await sessions.live()).map(({ session }) => session),
    history: async (params) => (await import("./watching/history.ts")).history(sessions, params),
    usage: async (params) => (await import("./watching/usage.ts")).usage(sessions, params),
    async markRead({ session, actor }, { caller, signal }) {
      const { id, unread } = (await sessions.find(session)).view.session;
      if (!unread || !isPerson(caller)) return null;
      await (await import("./hosts/record.ts")).recordEvents(
        sessions,
        id,
        [{ type: "session.read", ...actor }],
        signal,
      );
      return null;
    },
    status: (params, { signal }) => status(sessions, params, signal),
    kill: async ({ session }, { signal }) => kill(await sessions.find(session), signal),
    say: (params, call) => say(sessions, params, call),
    async queued({ session }, { signal }) {
      const { view, link } = await sessions.find(session);
      return view.queue.length && await unlessHostGone(link, (host) => host.call("queued", {}, signal)) || [];
    },
    withdraw: async ({ session, ...params }, { signal }) =>
      changeSession(await sessions.find(session), (host) => host.call("withdraw", params, signal)),
    abort: async ({ session, ...params }, { signal }) =>
      changeSession(await sessions.find(session), (host) => host.call("abort", params, signal)),
    async configure({ session, ...params }, { signal }) {
      const found = await sessions.find(session);
      await changeSession(found, (host) => host.call("configure", params, signal));
      return { sessionId: found.view.session.id, key: params.key ?? "mode", value: params.value };
    },
    keys: (params, { signal }) => keys(sessions, params, signal),
    screen: (params, { signal }) => screen(sessions, params, signal),
    attachable: (params) => attachable(sessions, params),
    view: (params, call) => view(sessions, params, call),
    cast: async ({ session, offset }) =>
      readBatch(home.session((await sessions.find(session)).view.session.id).cast, offset),
    summary: async (params) => (await import("./watching/summary.ts")).summary(sessions, params),
    overview: (params, { signal }) => overview(sessions, params, signal),
    changes: (params, call) => streamChanges(sessions, params, call),
    wait: (params, { signal }) => wait(sessions, params, signal),
    events: (params, { signal }) => readEvents(sessions, params, signal),
    async goesOn({ session, after }, { signal }) {
      const { link } = await sessions.find(session);
      return await unlessHostGone(link, (host) => host.call("goesOn", { after }, signal)) ?? true;
    },
    secrets: async ({ session }, { signal }) =>
      callLiveHost(await sessions.find(session), (host) => host.call("secrets", {}, signal)),
    startJob: async (params, call) => (await import("./sessions/jobs.ts")).startJob(sessions, params, call),
    stopJob: async (params, { signal }) => (await import("./sessions/jobs.ts")).stopJob(sessions, params, signal),
    jobs: async (params) => (await import("./sessions/jobs.ts")).jobs(sessions, params),
    jobTail: async (params) => (await import("./sessions/jobs.ts")).jobTail(sessions, params),

    async perms({ session }) {
      const views = session === undefined ? await sessions.live() : [(await sessions.find(session)).view];
      return requestsOf(home, views).sort((a, b) => Date.parse(a.askedAt) - Date.parse(b.askedAt));
    },
    onlyRequest: ({ session }) => onlyRequest(sessions, session),
    setPermissionMode: (params) => setPermissionMode(sessions, params),
    decide: (params, { signal }) => decide(sessions, params, signal),
    audit({ sessionId, offset }) {
      const batch = readBatch<AuditLine>(home.audit, offset);
      return batch &&
        { ...batch, records: batch.records.filter((record) => !sessionId || record.sessionId === sessionId) };
    },
    // These are imported on demand, so that the shell parser and the git code are loaded only when needed.
    policyCheck: async (params) => (await import("./sessions/policy.ts")).checkCommand(home, params),
    grants: async (params) => (await import("./sessions/policy.ts")).listGrants(home, params),
    revoke: async (params) => (await import("./sessions/policy.ts")).revokeGrants(home, params),
    grant: async (params) => releasing((await import("./sessions/policy.ts")).grantCommands(home, params)),
    checkConfinement: async ({ env }) => (await import("../confine/probe.ts")).checkConfinement(env).then(() => null),
    policyAdvice: async (params) => (await import("./agents/import_rules.ts")).policyAdvice(home, params),
    importPlan: async (params) => (await import("./agents/import_rules.ts")).importPlan(home, params),
    importRules: async (params) => releasing((await import("./agents/import_rules.ts")).importRules(home, params)),

    diff: async (params, { signal }) => (await import("./work/changes.ts")).diff(sessions, params, signal),
    compare: async (params, { signal }) => (await import("./work/changes.ts")).compare(sessions, params, signal),
    check: async (params, { signal }) => (await import("./work/operations.ts")).check(sessions, params, signal),
    undo: async (params, { signal }) => (await import("./work/operations.ts")).undo(sessions, params, signal),
    pr: async (params, { signal }) => (await import("./work/operations.ts")).pr(sessions, params, signal),
    merge: async (params, { signal }) => (await import("./work/merge.ts")).merge(sessions, params, signal),
    discard: async (params, { signal }) => (await import("./work/merge.ts")).discard(sessions, params, signal),
    comment: async (params, call) => (await import("./work/operations.ts")).comment(sessions, params, call),
    sync: async (params, call) => (await import("./work/operations.ts")).sync(sessions, params, call),
    path: async (params) => (await import("./work/operations.ts")).path(sessions, params),
    useTree: async (params, call) => (await import("./work/operations.ts")).useTree(sessions, params, call),
    proposeMerge: async (params, { signal }) =>
      (await import("./work/merge.ts")).merge(sessions, params, signal, { proposes: true }),
    proposePr: async (params, { signal }) => (await import("./work/operations.ts")).proposePr(sessions, params, signal),
    recordLanding: async (params, { signal }) =>
      (await import("./work/merge.ts")).recordLanding(sessions, params, signal),
    ...machines.handlers(),
    prune: async (params) => (await import("./work/prune.ts")).prune(sessions, params),

    ...schedulerMethods(() => services.ensureLoaded("scheduler")),
    async http() {
      await services.refresh();
      const { address, listenError } = services.loaded.http?.port ?? {};
      const port = address?.port;
      if (!port) throw failure("config", "httpOff", home.config);
      if (listenError) throw failure("failed", "httpCannotListen", port, listenError);
      return { url: `http://127.0.0.1:${port}/v1`, tokenFile: home.httpToken };
    },

    async shutdown({ endSessions }, { signal }) {
      if (!endSessions) {
        stop();
        return { ended: 0 };
      }
      const ended = (await sessions.live()).length;
      // Stop the scheduler first, so that ending one run does not start the next.
      if (services.loaded.scheduler || hasStoredRuns(home)) {
        await (await services.ensureLoaded("scheduler")).stop({ forGood: true });
      }
      const unfinished = await endAll(sessions, signal);
      // The daemon only stops after this call has returned.
      stop();
      markStopped(home);
      if (unfinished) throw unfinished;
      return { ended };
    },
  };
}
