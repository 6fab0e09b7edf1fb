import type { Agent, LaunchContext, Report } from "../../adapters/contract.ts";
import { lastWords } from "../../adapters/last_words.ts";
import { findAdapter } from "../../adapters/registry.ts";
import { settlesWithin } from "../core/async.ts";
import type { EventOf } from "../core/events.ts";
import type { Exit } from "../core/session.ts";
import { closingEvents } from "../core/view.ts";
import { failure } from "../i18n/failure.ts";
import { killTree } from "../os/process_tree.ts";
import { selfCommand, SERVICE_MARK, serviceEnv, SESSION_MARK } from "../os/self.ts";
import type { HostSpec } from "../rpc/host_api.ts";
import type { Home } from "../store/home.ts";
import { Journal } from "../store/journal.ts";
import type { Log } from "../store/log.ts";
import { Approvals } from "./approvals.ts";
import { Questions } from "./questions.ts";
import type { SessionTerminal } from "./terminal.ts";
import { Turns } from "./turns.ts";

/** Agents take seconds to start, and many times that on a busy machine. */
const START_TIMEOUT_MS = 120_000;
/** The processes are gone by then; this only waits for word of it. */
const EXIT_STATUS_MS = 1000;

type EndReason = EventOf<"session.exited">["reason"];

/** A session's life: it launches the agent, routes its reports, and sees it out. */
export class HostedSession {
  readonly journal: Journal;
  readonly turns: Turns;
  readonly approvals: Approvals;
  readonly questions: Questions;
  agent: Agent | null = null;
  terminal: SessionTerminal | null = null;
  #home: Home;
  #log: Log;
  #guardian = Deno.ppid;
  #ending = new AbortController();
  #ended = Promise.withResolvers<void>();
  #lastLogged = "";

  constructor(readonly spec: HostSpec, home: Home, log: Log) {
    const { id, name, agent, mode, model, dir } = spec;
    this.#home = home;
    this.#log = log;
    this.journal = Journal.create(home.session(id), id, {
      name,
      agent,
      mode,
      model,
      dir,
      branch: null,
      hostPid: Deno.pid,
    });
    // What is answered on the agent's side is answered by whoever sits at its terminal.
    const atAgent = { by: agent, frontend: mode === "native" ? "agent" : "terminal" };
    this.approvals = new Approvals(this.journal, () => this.agent!, atAgent);
    this.questions = new Questions(this.journal, () => this.agent!, atAgent);
    this.turns = new Turns(this.journal, { approvals: this.approvals, questions: this.questions, atAgent });
  }

  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  get ending(): boolean {
    return this.#ending.signal.aborted;
  }

  /** Resolves once the agent is ready. */
  async start(): Promise<void> {
    const { spec } = this;
    if (spec.prompt !== null) this.turns.say(spec.prompt, spec.actor);
    // The agent's files are made as its caller would make them. Ours all name their mode.
    Deno.umask(spec.umask);
    const launch = findAdapter(spec.agent)!.launch(this.#launchContext());
    const outcome = Promise.race([launch, this.ended]).catch((error) =>
      this.ending ? this.ended : Promise.reject(error)
    );
    if (!await settlesWithin(outcome, START_TIMEOUT_MS)) {
      const words = lastWords(this.terminal?.screen.text() || this.#lastLogged);
      throw failure("timeout", "startTimedOut", spec.agent, START_TIMEOUT_MS / 1000, words);
    }
    if (this.ending) throw failure("interrupted", "killedWhileStarting", spec.id);

    const agent = this.agent = await launch;
    this.journal.record({ type: "session.ready", pid: agent.pid, agentSessionId: agent.sessionId });
    this.turns.attach(agent);
    agent.exited.then(() => this.end("exited"));
  }

  /** Ends every process of the session, then closes its records. The first reason given stands. */
  end(reason: EndReason): Promise<void> {
    if (!this.ending) this.#end(reason).then(this.#ended.resolve, this.#ended.reject);
    return this.ended;
  }

  async #end(reason: EndReason): Promise<void> {
    const { spec, journal } = this;
    this.#ending.abort();
    this.turns.detach();
    this.approvals.cancelAll("the session is ending");
    if (reason === "killed") this.terminal?.keepPicture();
    this.agent?.hangUp?.();

    const ancestors = Deno.ppid === this.#guardian ? [Deno.pid, this.#guardian] : [Deno.pid];
    const survivors = await killTree({ sessionId: spec.id, home: this.#home.dir, ancestors }, spec.killGraceMs);
    let exit: Exit = { exitCode: null, signal: null };
    if (this.agent && await settlesWithin(this.agent.exited, EXIT_STATUS_MS)) exit = await this.agent.exited;
    await this.terminal?.close();

    if (survivors.length) {
      journal.record({ type: "session.error", message: `Could not end: pid ${survivors.join(", ")}`, fatal: true });
    }
    journal.record(...closingEvents(journal.view, "exited"), { type: "session.exited", reason, ...exit });
    journal.close();
  }

  #launchContext(): LaunchContext {
    const { id, mode, model, dir, command, env } = this.spec;
    const paths = this.#home.session(id);
    // A hook is the session's own process, and goes with it.
    const { [SERVICE_MARK]: _, ...hookEnv } = serviceEnv(this.#home.dir);
    const assignments = Object.entries({ ...hookEnv, [SESSION_MARK]: id }).map(([name, value]) => `${name}=${value}`);
    return {
      sessionId: id,
      mode,
      model,
      dir,
      command,
      env: { ...env, PWD: dir, [SESSION_MARK]: id },
      scratch: paths.scratch,
      hookCommand: ["/usr/bin/env", "-i", ...assignments, ...selfCommand("hook"), paths.socket],
      signal: this.#ending.signal,
      report: (report) => this.#route(report),
      log: (message) => this.#log(this.#lastLogged = message),
      openTerminal: async (command, env) => {
        const { SessionTerminal } = await import("./terminal.ts");
        this.terminal ??= new SessionTerminal(this.journal, this.spec);
        return await this.terminal.run(command, env, this.#ending.signal);
      },
    };
  }

  #route(report: Report): void {
    if (this.ending) return;
    switch (report.type) {
      case "permission.asked":
        return this.approvals.onAsked(report);
      case "permission.resolved":
        return this.approvals.onResolved(report);
      case "input.needed":
        return this.questions.onAsked(report);
      case "input.resolved":
        return this.questions.onResolved(report);
      case "session.error":
        return this.journal.record(report);
      default:
        return this.turns.onReport(report);
    }
  }
}
