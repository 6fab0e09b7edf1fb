import type { Adapter, Agent, LaunchContext } from "../../adapters/contract.ts";
import { summarizeLastOutput } from "../../adapters/last_output.ts";
import { messageOf, settlesWithin } from "../core/async.ts";
import type { SessionEvent } from "../core/session/events.ts";
import type { Action, Actor, Exit } from "../core/session/session.ts";
import { budgetLeft, spentBy } from "../core/session/spending.ts";
import { closingEvents, UNATTENDED_ACTOR } from "../core/session/view.ts";
import { toCheckoutPath } from "../core/session/worktree.ts";
import { clip } from "../core/text/escape.ts";
import { type Executor, withSpawnListener } from "../executor/mod.ts";
import { failure } from "../i18n/failure.ts";
import { repositoryRoot } from "../os/repository_root.ts";
import type { ModeInfo } from "../protocol/agents.ts";
import type { HookCall, HookResult } from "../protocol/host_methods.ts";
import type { HostSpec } from "../rpc/specs.ts";
import type { Home } from "../store/home.ts";
import { Journal } from "../store/journal.ts";
import type { Log } from "../store/log.ts";
import { Approvals } from "./approvals/approvals.ts";
import { escapeUnapprovedMentions } from "./approvals/mentions.ts";
import { Questions } from "./approvals/questions.ts";
import { Attention } from "./attention.ts";
import type { BackgroundWork } from "./background/background.ts";
import { launchUnlessOutdated } from "./launch/agent_version.ts";
import { programContext } from "./launch/launch_context.ts";
import { McpInjection } from "./launch/mcp_injection.ts";
import { relayCommand } from "./launch/relay_command.ts";
import { RunLifetime } from "./run_lifetime.ts";
import type { EndReason, SessionConfinement, SessionContext } from "./session_context.ts";
import type { SessionTerminal } from "./terminal/terminal.ts";
import { BudgetGuard } from "./turns/budget_guard.ts";
import { say } from "./turns/instructions.ts";
import { ReportRouter } from "./turns/reports.ts";
import { StallDetector } from "./turns/stalls.ts";
import { Turns } from "./turns/turns.ts";
import { ViewFeed } from "./view_feed.ts";
import type { Checkpoints } from "./work/checkpoints.ts";
import type { Checks } from "./work/checks.ts";

/** Agents take seconds to start, and many times longer on a busy machine. */
const START_TIMEOUT_MS = 120_000;
/** The processes have already ended at this point. This is only the wait for the agent's exit status. */
const EXIT_STATUS_MS = 1000;
/** How long an agent gets to quit by itself once its input is closed. */
const QUIT_MS = 200;
const NOTIFY_WAIT_MS = 3000;
const MARKER_LENGTH = 200;

/** Everything that a session needs from the process that hosts it. */
export interface HostDependencies {
  home: Home;
  log: Log;
  adapter: Adapter;
  executor: Executor;
  /** Ends every process of the session. Resolves with the ids of those that could not be ended. */
  endProcesses(): Promise<number[]>;
}

/** One session inside its host, from launching the agent to ending it and closing the session's records. */
export class HostedSession implements SessionContext {
  readonly home: Home;
  readonly log: Log;
  readonly executor: Executor;
  readonly journal: Journal;
  readonly viewFeed: ViewFeed;
  readonly turns: Turns;
  readonly budget: BudgetGuard = new BudgetGuard(this);
  readonly approvals: Approvals;
  readonly questions: Questions;
  readonly attention: Attention = new Attention(this);
  readonly capabilities: ModeInfo;
  readonly mcpInjection: McpInjection | null;
  /** Whether the agent is launched for a read-only session. A later change of the mode does not launch it again. */
  readonly launchedReadOnly: boolean;
  agent: Agent | null = null;
  terminal: SessionTerminal | null = null;
  confinement: SessionConfinement | null = null;
  checkpoints: Checkpoints | null = null;
  /** Null until the first check is needed. */
  checks: Checks | null = null;
  /** Null until the first job or child session is needed. */
  background: BackgroundWork | null = null;
  onHook: ((call: HookCall, signal: AbortSignal) => Promise<HookResult>) | null = null;
  #adapter: Adapter;
  #stallDetector: StallDetector | null;
  #runLifetime: RunLifetime | null;
  #reportRouter: ReportRouter = new ReportRouter(this);
  #endProcesses: HostDependencies["endProcesses"];
  #workspace: typeof import("./workspace.ts") | null = null;
  #workspaceOpened: Promise<void> | null = null;
  #ready = Promise.withResolvers<Agent>();
  #ending = new AbortController();
  #ended = Promise.withResolvers<void>();
  #closed = Promise.withResolvers<void>();
  #lastLogged = "";

  constructor(readonly spec: HostSpec, { home, log, adapter, executor, endProcesses }: HostDependencies) {
    const { id, agent, origin } = spec;
    const paths = home.session(id);
    [this.home, this.log, this.executor] = [home, log, executor];
    this.#adapter = adapter;
    this.#endProcesses = endProcesses;
    this.journal = origin
      ? Journal.create(paths, id, { ...origin, hostPid: Deno.pid })
      : Journal.resume(paths, { confined: spec.confinement && true });
    this.viewFeed = new ViewFeed(this.journal);
    this.journal.onEvent = (event) => this.#onEvent(event);
    const { mode, permissionMode } = this.journal.view.session;
    this.launchedReadOnly = (spec.permissionMode ?? permissionMode) === "read-only";
    this.mcpInjection = spec.injectsMcp && !this.launchedReadOnly ? new McpInjection(home, id) : null;
    this.capabilities = this.#adapter.modes[mode]!;
    // This actor is recorded for answers given on the agent's side, which come from whoever is at its terminal.
    const atAgent = { by: agent, frontend: mode === "native" ? "agent" : "terminal" };
    const shared = { agent: this.#ready.promise, atAgent, onSettled: () => this.turns.startNext() };
    this.approvals = new Approvals(this.journal, {
      ...shared,
      auditPath: home.audit,
      // A turn that began in the agent's own terminal may not have its checkpoint yet.
      agent: () => this.checkpoints?.turnReady.then(() => shared.agent) ?? shared.agent,
    });
    this.questions = new Questions(this.journal, shared);
    this.turns = new Turns(this.journal, {
      approvals: this.approvals,
      questions: this.questions,
      atAgent,
      checkMentions: (text) => escapeUnapprovedMentions(this.agent!, text, (read) => this.isApproved(read)),
      checkpointed: () => this.checkpoints?.turnReady,
      isWatched: () => this.attention.isWatched,
      budget: this.budget,
      takesNotes: !adapter.runsItsArguments,
      onFree: () => this.background?.wakeups.deliver(),
    });
    // A plain program gets no watchdog. It only runs a shell command, which may be silent for any length of time.
    this.#stallDetector = this.#adapter.runsItsArguments ? null : new StallDetector(this.journal, spec.limits);
    this.#runLifetime = spec.run && new RunLifetime(this, spec.run);
  }

  /** Resolves when the session has closed, or when a full disk stops it from closing. */
  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  /** Resolves once the session's work and records have been written to disk. */
  get closed(): Promise<void> {
    return this.#closed.promise;
  }

  get ending(): boolean {
    return this.#ending.signal.aborted;
  }

  get willWake(): boolean {
    return this.background?.willWake ?? false;
  }

  get agentActor(): Actor {
    return { by: this.spec.agent, frontend: "agent" };
  }

  /** Launches the agent, and resolves once it is ready. */
  async start(): Promise<void> {
    const { spec } = this;
    const { prompt, actor } = spec;
    if (spec.permissionMode) this.approvals.setMode(spec.permissionMode, actor);
    if (spec.budget) this.journal.record({ type: "budget.set", budget: spec.budget });
    const imported = spec.conversation &&
      new (await import("./turns/imported.ts")).ImportedConversation(this, spec.conversation);
    if (spec.brief) this.journal.record({ type: "session.briefed", ...spec.brief });
    if (prompt && !prompt.attachments.length) this.turns.say(prompt, actor);
    // The agent creates files with its caller's umask. CodeMonkey's own files are all created with an explicit mode.
    Deno.umask(spec.umask);
    const context = this.#launchContext();
    context.onReplayed = imported?.onReplayed;
    // An agent that asks for approval changes nothing until it is ready, so the folder's snapshot can be taken while it
    // starts.
    const needsWorkspace = !this.capabilities.approvals || this.journal.view.session.worktree || spec.confinement;
    const workspace = (): Promise<void> => this.#workspaceOpened ??= this.#openWorkspace(context);
    if (needsWorkspace) await this.#unlessKilled(workspace());
    // Starting git would hold up starting the agent, so it comes second. A failure is reported below.
    else context.executor = withSpawnListener(this.executor, () => workspace().catch(() => null));

    if (this.journal.view.session.autoCheck) await this.openChecks();
    await this.#runLifetime?.prepare();
    context.untrusted = await this.#unlessKilled(this.#untrustedConfig(context));
    this.#reportRouter.watchForSilentChanges();
    const launch = this.#unlessKilled(
      launchUnlessOutdated(this.#adapter, context, this.home).then((agent) => workspace().then(() => agent)),
    );
    if (!await settlesWithin(launch, START_TIMEOUT_MS)) {
      const words = summarizeLastOutput(this.terminal?.screen.text() || this.#lastLogged);
      throw failure("timeout", "startTimedOut", spec.agent, START_TIMEOUT_MS / 1000, words);
    }
    const agent = await launch;
    this.agent = agent;
    // Any requests that the agent made while starting must be recorded before it counts as ready.
    await this.#unlessKilled(this.#reportRouter.caughtUp);
    imported?.finish(agent);
    const restored = spec.resumes || imported ? agent.restored : undefined;
    const { worktree } = this.journal.view.session;
    const files = (agent.leftOut ?? context.untrusted).map((path) => toCheckoutPath(path, worktree));
    const leftOut = files.length ? files : undefined;
    this.journal.record({ type: "session.ready", pid: agent.pid, agentSessionId: agent.sessionId, restored, leftOut });
    this.#ready.resolve(agent);
    this.turns.attach(agent);
    // A prompt with attachments is sent only now, because only a running agent can say which files it accepts.
    if (prompt?.attachments.length) await say(this, { ...prompt, actor });
    agent.exited.then(() => this.#reportRouter.caughtUp).then(() => this.end("exited"));
  }

  end(reason: EndReason): Promise<void> {
    if (!this.ending) {
      this.#closed.resolve(this.#end(reason));
      const isStuck = this.journal.changes.until(() => this.journal.closeError !== null);
      Promise.race([this.closed, isStuck]).then(this.#ended.resolve, this.#ended.reject);
    }
    return this.ended;
  }

  /** Ends the session. Throws if a full disk still stops it from closing. */
  async kill(): Promise<void> {
    await this.end("killed");
    await Promise.race([this.closed, this.journal.retryClosing()]);
  }

  async openBackground(): Promise<BackgroundWork> {
    const { BackgroundWork } = await import("./background/background.ts");
    // A plain program is never woken, because text typed into it might be executed.
    return this.background ??= new BackgroundWork(this, { wakes: !this.#adapter.runsItsArguments });
  }

  async openChecks(): Promise<Checks> {
    const { Checks } = await import("./work/checks.ts");
    return this.checks ??= new Checks(this);
  }

  async requireApproval(action: Action, signal: AbortSignal): Promise<void> {
    await this.#reportRouter.openPolicy();
    this.assertLive();
    await this.approvals.requireApproval(action, { hold: this.turns.aborting, signal });
  }

  /**
   * Returns whether an action that the agent would take without a request is approved. With `atOnce`, it does not wait
   * for a person to answer.
   */
  async isApproved(action: Action, { atOnce = false } = {}): Promise<boolean> {
    await this.#reportRouter.openPolicy();
    this.assertLive();
    if (this.turns.aborting) return false;
    const waiting = new AbortController();
    const answer = this.approvals.ask(action, { hold: false, signal: waiting.signal });
    if (atOnce) waiting.abort();
    return (await answer).decision === "allow";
  }

  assertLive(): void {
    if (this.ending) throw this.journal.closeError ?? failure("failed", "sessionEnded", this.spec.id);
  }

  /** Prepares the session's folder. The git code is loaded only for sessions that need it. */
  async #openWorkspace(context: LaunchContext): Promise<void> {
    const { spec, journal } = this;
    if (!journal.view.session.worktree && !repositoryRoot(spec.dir)) return;
    this.#workspace = await import("./workspace.ts");
    const checkpoints = new this.#workspace.Checkpoints(this);
    await this.#workspace.openWorkspace(this, context, { checkpoints, confine: () => this.#confine(context) });
    this.checkpoints = checkpoints;
    // The first snapshot takes longest, so it is taken while the agent starts.
    if (spec.prompt && journal.view.session.worktree) checkpoints.refresh();
  }

  /** Confines every command that is started with this context from now on. */
  async #confine(context: LaunchContext): Promise<void> {
    const { Confinement } = await import("./confinement/confinement.ts");
    this.#ending.signal.throwIfAborted();
    const confinement = this.confinement = new Confinement(this, this.#adapter.shellWrapper);
    await confinement.open();
    [context.env, context.confinement] = [confinement.agentEnv, confinement.forAgent];
  }

  async #untrustedConfig(context: LaunchContext): Promise<string[]> {
    const paths = await this.#adapter.projectConfig?.(context) ?? [];
    // A trusted hook or server would run the project's code outside, after a confined command has changed it.
    if (!paths.length || context.readOnly || context.confinement) return paths;
    const { isAllTrusted } = await import("../config/agent_trust.ts");
    return isAllTrusted(this.home, paths, this.journal.view.session.worktree) ? [] : paths;
  }

  async #unlessKilled<T>(step: Promise<T>): Promise<T> {
    const result = await Promise.race([step, this.ended]).catch((error) => this.ending || Promise.reject(error));
    if (this.ending) throw failure("interrupted", "killedWhileStarting", this.spec.id);
    return result as T;
  }

  async #end(reason: EndReason): Promise<void> {
    const { spec, journal } = this;
    this.#ending.abort();
    this.turns.detach();
    this.approvals.cancelAll("the session is ending");
    if (reason === "killed" || reason === "done") this.terminal?.saveAlternateScreen();
    this.agent?.hangUp?.();
    if (reason === "done" && this.agent?.closeInput) {
      this.agent.closeInput();
      await settlesWithin(this.agent.exited, QUIT_MS);
    }
    this.confinement?.stop();

    // The notification command is one of the session's processes.
    if (reason !== "killed") await settlesWithin(this.attention.sent, NOTIFY_WAIT_MS);
    const [, survivors] = await Promise.all([this.background?.close(), this.#endProcesses()]);
    let exit: Exit = { exitCode: null, signal: null };
    if (reason !== "done" && this.agent && await settlesWithin(this.agent.exited, EXIT_STATUS_MS)) {
      exit = await this.agent.exited;
    }
    await Promise.allSettled([this.terminal?.close(), this.#workspaceOpened]);
    await this.confinement?.close();
    if (survivors.length) {
      journal.record({ type: "session.error", message: `Could not kill: pid ${survivors.join(", ")}`, fatal: true });
    }

    const { session } = journal.view;
    const git = { env: spec.env };
    const neverRan = reason === "failed" && !spec.resumes;
    if (neverRan && session.worktree) await this.#workspace?.discardWorktree(session.worktree, git).catch(this.log);
    const saved = neverRan ? [] : await this.#workspace?.saveWorkspace(journal, git, this.checkpoints) ?? [];
    journal.record(...saved, ...closingEvents(journal.view, "exited"), { type: "session.exited", reason, ...exit });
    // The records of a session that never ran are about to be deleted.
    if (neverRan) journal.finish();
    else await journal.close();
  }

  #launchContext(): LaunchContext {
    const { spec, journal } = this;
    const { mode, model, agentSessionId, budget } = journal.view.session;
    return {
      ...programContext(spec, this.executor, this.#ending.signal, (message) => this.log(this.#lastLogged = message)),
      sessionId: spec.id,
      project: journal.view.session.project,
      mode,
      model,
      resume: [agentSessionId, journal.view.standIn].filter((id) => id !== null),
      untrusted: [],
      scratch: journal.paths.scratch,
      readOnly: this.launchedReadOnly,
      confinement: null,
      isRun: spec.run !== null,
      budget: budget && budgetLeft(budget, spentBy(journal.view.session)),
      mcp: this.mcpInjection?.server ?? null,
      report: (report) => this.#reportRouter.route(report),
      onActivity: () => this.#stallDetector?.onActivity(),
      hookCommand: (handler) => {
        this.onHook = handler;
        return relayCommand(this.home, spec.id, "hook");
      },
      openTerminal: async (command, env) => {
        const { SessionTerminal } = await import("./terminal/terminal.ts");
        this.#ending.signal.throwIfAborted();
        if (!this.terminal) {
          this.terminal = new SessionTerminal(this);
          // Terminal output counts as activity only for agents that report no events. Events say more than a spinner
          // does.
          if (!this.capabilities.events) this.terminal.changes.listen(() => this.#stallDetector?.onActivity());
        }
        return await this.terminal.run(command, env, this.#ending.signal);
      },
    };
  }

  #onEvent(event: SessionEvent): void {
    this.viewFeed.onEvent(event);
    this.#stallDetector?.onEvent(event);
    this.confinement?.onEvent(event);
    this.checkpoints?.onEvent(event);
    this.checks?.onEvent(event);
    this.background?.wakeups.onEvent(event);
    this.#runLifetime?.onEvent(event);
    if (event.type === "turn.started") this.#reportRouter.onTurnStarted();
    if (event.type === "permission.changed") this.#reportRouter.onModeChanged(event);
    if (event.type === "permission.asked") {
      const { kind, command, paths, tool } = event.request;
      this.terminal?.markRecording(clip(`${kind}: ${command ?? (paths.join(" ") || tool)}`, MARKER_LENGTH));
    }
    this.attention.onEvent(event);
    if (event.type === "permission.asked" && !event.automatic && this.spec.run?.unattended) {
      queueMicrotask(() => this.#denyUnrecordedRequest(event.request.id));
    }
  }

  /**
   * Denies a request in an unattended run. If a full disk stops an approval from being recorded, the request is left
   * for a person, and an unattended run has nobody to answer it.
   */
  #denyUnrecordedRequest(requestId: string): void {
    if (this.turns.aborting) return;
    const reason = "Its approval could not be recorded.";
    this.approvals.decide({ requestId, decision: "deny", reason, ...UNATTENDED_ACTOR }).catch((error) =>
      this.log(messageOf(error))
    );
  }
}
