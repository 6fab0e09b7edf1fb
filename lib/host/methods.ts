// The handlers for the calls that a host serves on its socket.
import { messageOf } from "../core/async.ts";
import { randomHex } from "../core/ids.ts";
import type { Job } from "../core/session/job.ts";
import { hasEnded } from "../core/session/session.ts";
import { failure } from "../i18n/failure.ts";
import { actorFor, isPerson, requireAccess, requireCanMessage } from "../protocol/access.ts";
import {
  type HookCall,
  type HookResult,
  HOST_ACCESS,
  type HostApi,
  type ResultWithView,
  type ToolCall,
} from "../protocol/host_methods.ts";
import type { Call, Handlers, Params } from "../protocol/method.ts";
import type { AnyHandlers } from "../protocol/responder.ts";
import { recordCall, recordedCalls } from "../store/calls.ts";
import { requireApprovedMentions } from "./approvals/mentions.ts";
import type { HostedSession } from "./hosted_session.ts";
import { runRelayed } from "./launch/relayed_programs.ts";
import { pressKeys } from "./terminal/press_keys.ts";
import { configure, runCommand, say } from "./turns/instructions.ts";

/** How many call ids are remembered. A retry comes within moments of the first attempt, so a few are enough. */
const MAX_CALL_IDS_KEPT = 256;

async function waitText(
  { journal, terminal, turns }: HostedSession,
  pattern: string,
  signal: AbortSignal,
): Promise<boolean> {
  const shows = (await import("../core/text/pattern.ts")).compilePattern(pattern);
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
}

function handlersFor(session: HostedSession): Handlers<HostApi> {
  const { journal, spec: { id } } = session;
  const calls = new Map<string, Promise<unknown>>();
  const ofEarlierHosts = recordedCalls(journal.paths);
  const changed = <T>(result: T): ResultWithView<T> => ({ result, view: journal.isFlushed ? journal.view : null });

  async function once<T>(callId: string, action: () => Promise<T>): Promise<ResultWithView<T>> {
    if (ofEarlierHosts.has(callId)) throw failure("failed", "callBeforeResume", id);
    if (!calls.has(callId)) {
      try {
        recordCall(journal.paths, callId);
      } catch (error) {
        // A person must be able to stop an agent even when the disk is full.
        session.log(`Cannot record a call: ${messageOf(error)}`);
      }
      calls.set(callId, action());
    }
    const result = calls.get(callId) as Promise<T>;
    if (calls.size > MAX_CALL_IDS_KEPT) calls.delete(calls.keys().next().value!);
    return changed(await result);
  }

  function onceIfLive<T>(callId: string, action: () => Promise<T>): Promise<ResultWithView<T>> {
    return once(callId, async () => {
      session.assertLive();
      return await action();
    });
  }

  const started = (signal: AbortSignal): Promise<void> =>
    journal.changes.until(() => journal.view.session.state !== "starting", signal);

  async function startJob(
    { callId = randomHex(16), actor, ...spec }: Params<HostApi, "startJob">,
    { isAgents, signal }: { isAgents: boolean; signal: AbortSignal },
  ): Promise<Job> {
    await started(signal);
    const { jobs } = await session.openBackground();
    // A request is withdrawn when its caller disconnects, so a retry of that call has to ask again.
    const forget = (error: unknown): never => {
      calls.delete(callId);
      throw error;
    };
    const start = (): Promise<Job> =>
      isAgents ? jobs.start(spec, session.agentActor, { signal }) : jobs.start(spec, actor, null);
    return (await once(callId, () => start().catch(forget))).result;
  }

  async function callTool(call: ToolCall, signal: AbortSignal): Promise<string> {
    await started(signal);
    return await (await import("./background/mcp_tools.ts")).callTool(session, call, signal);
  }

  function onHook(call: HookCall, signal: AbortSignal): Promise<HookResult> {
    if (session.ending || !session.onHook) throw failure("failed", "sessionEnded", id);
    return session.onHook(call, signal);
  }

  return {
    watch: (params, { signal }) => session.viewFeed.next(params, signal),
    latestView: () => changed(null),
    async say({ callId, ...message }, { caller, signal }) {
      requireCanMessage(caller, journal.view.session, { isJudged: session.capabilities.approvals });
      const actor = actorFor(caller, message.actor);
      // Only a running agent can say which attachments it accepts.
      if (message.attachments.length) await started(signal);
      return onceIfLive(callId, () => say(session, { ...message, actor }));
    },
    abort: ({ callId, actor }, { caller }) =>
      onceIfLive(callId, () => {
        session.checks?.cancel();
        return session.turns.abort(actorFor(caller, actor));
      }),
    queued: () => session.turns.queued(),
    withdraw: ({ callId, turnId, actor }) =>
      onceIfLive(callId, () => Promise.resolve(session.turns.withdraw(turnId, actor))),
    async check(spec, { signal }) {
      await started(signal);
      return changed(await (await session.openChecks()).run(spec, { signal }));
    },
    async refreshWork() {
      await session.confinement?.settled();
      await session.checkpoints?.refresh();
      return changed(null);
    },
    record({ events }) {
      session.assertLive();
      journal.record(...events);
      return changed(null);
    },
    decide: ({ callId, ...decision }, { caller }) =>
      // An earlier host's requests ended with it, and the daemon finds their answers in the log.
      ofEarlierHosts.has(callId)
        ? changed(null)
        : once(callId, () => session.approvals.decide({ ...decision, ...actorFor(caller, decision) })),
    setPermissionMode: ({ callId, permissionMode, actor }) =>
      onceIfLive(callId, () => {
        const { permissionMode: previous } = journal.view.session;
        if (permissionMode === "auto" && !session.spec.confinement) throw failure("usage", "notLaunchedConfined", id);
        session.approvals.setMode(permissionMode, actor);
        return Promise.resolve({ previous, launchedReadOnly: session.launchedReadOnly });
      }),
    rejudge() {
      session.approvals.rejudge();
      return changed(null);
    },
    async keys({ callId, keys, actor }, { signal }) {
      if (!session.capabilities.terminal) await started(signal);
      return onceIfLive(callId, async () => {
        if (!session.capabilities.terminal) return runCommand(session, keys.join(" "), actor);
        await requireApprovedMentions(session.agent, keys, (read) => session.isApproved(read, { atOnce: true }));
        return pressKeys(session, keys, actor);
      });
    },
    async configure({ callId, ...setting }, { signal }) {
      await started(signal);
      return onceIfLive(callId, () => configure(session, setting));
    },
    async kill() {
      await session.kill();
      return changed(null);
    },
    secrets: async () => (await import("../secrets/detect.ts")).secretsInEnv(session.spec.env),
    servers: () => session.confinement?.servers() ?? [],
    screen: () => session.terminal?.screen.text() ?? "",
    async view(params, call) {
      await journal.changes.until(
        () => session.terminal !== null || journal.view.session.state !== "starting",
        call.signal,
      );
      if (!session.terminal) throw failure("failed", "terminalNotRunning", id);
      using _watching = isPerson(call.caller) && !params.readOnly ? session.attention.watch() : null;
      return await session.terminal.viewers.serve(params, call, session.ended);
    },
    async waitText({ pattern }, { signal }) {
      await started(signal);
      return waitText(session, pattern, signal);
    },
    startJob: (job, { caller, signal }) => startJob(job, { isAgents: !isPerson(caller), signal }),
    startAgentJob: (job, { signal }) => startJob(job, { isAgents: true, signal }),
    stopJob: async ({ job }) => (await session.openBackground()).jobs.stop(job),
    tool: (call, { signal }) => callTool(call, signal),
    goesOn: ({ after }) =>
      session.ending || session.turns.latestTurnId !== after || journal.view.queue.length > 0 ||
      session.willWake,
    relay: (params, call) =>
      runRelayed({ onHook, callTool, mcpInjection: session.mcpInjection, ended: session.ended }, params, call),
  };
}

/** Returns the host's handlers, each wrapped in a check of the caller's access. */
export function hostMethods(session: HostedSession): AnyHandlers {
  const handlers: AnyHandlers = handlersFor(session);
  return Object.fromEntries(
    Object.entries(HOST_ACCESS).map(([name, [access, what = name]]) => [
      name,
      async (params: never, call: Call<unknown>) => {
        const needed = typeof access === "function" ? access(params) : access;
        await requireAccess(needed, call.caller, { what, subject: () => session.spec.id });
        return await handlers[name]!(params, call);
      },
    ]),
  );
}
