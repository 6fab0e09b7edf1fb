import type { Agent, AgentConfinement } from "../../adapters/contract.ts";
import type { EventOf, SessionEvent } from "../core/session/events.ts";
import type { Action, Actor, DevServer } from "../core/session/session.ts";
import type { Executor } from "../executor/mod.ts";
import type { ConfinementFacts } from "../policy/types.ts";
import type { ModeInfo } from "../protocol/agents.ts";
import type { HostSpec } from "../rpc/specs.ts";
import { Home } from "../store/home.ts";
import { Journal } from "../store/journal.ts";
import type { Log } from "../store/log.ts";
import type { Approvals } from "./approvals/approvals.ts";
import { Questions } from "./approvals/questions.ts";
import { McpInjection } from "./launch/mcp_injection.ts";
import { Turns } from "./turns/turns.ts";

export type EndReason = EventOf<"session.exited">["reason"];

/** The confinement of a session's commands, as the session's other parts see it. */
export interface SessionConfinement {
  readonly forAgent: AgentConfinement;
  /** The environment in which a program's `bash` is the launcher. */
  readonly agentEnv: Record<string, string>;
  readonly facts: ConfinementFacts;
  open(): Promise<void>;
  /** Resolves once the commits of the commands that have ended are on the session's branch. */
  settled(): Promise<void>;
  servers(): DevServer[];
  onEvent(event: SessionEvent): void;
  stop(): void;
  close(): Promise<void>;
}

/** The checkpoints of a session's files, as the session's other parts see them. */
export interface SessionCheckpoints {
  /** Resolves once the agent may change files in the turn that has started. */
  readonly turnReady: Promise<unknown>;
  /** Looks at the files again, and resolves with their git tree, or with null if git cannot give one. */
  refresh(): Promise<string | null>;
  onEvent(event: SessionEvent): void;
}

/** The interface of a hosted session that its parts use: the terminal, the jobs, the children and the report router. */
export interface SessionContext {
  readonly spec: HostSpec;
  readonly home: Home;
  readonly log: Log;
  readonly executor: Executor;
  readonly journal: Journal;
  readonly turns: Turns;
  readonly budget: { check(): void };
  readonly approvals: Approvals;
  readonly questions: Questions;
  readonly capabilities: ModeInfo;
  readonly mcpInjection: McpInjection | null;
  /** Null in a session whose commands are not confined. */
  readonly confinement: SessionConfinement | null;
  /** Null outside a git repository. */
  readonly checkpoints: SessionCheckpoints | null;
  /** This is null until the agent has started. */
  readonly agent: Agent | null;
  /** Whether the session has begun to end. */
  readonly ending: boolean;
  /** Whether a job or a child session may still start another turn. */
  readonly willWake: boolean;
  /** The actor that is recorded when the host does something because the agent asked for it. */
  readonly agentActor: Actor;
  /** Ends every process of the session, saves its work, and closes its records. The first reason given is recorded. */
  end(reason: EndReason): Promise<void>;
  /** Asks the session's policy about something that the host would do for the agent. Throws unless it is approved. */
  requireApproval(action: Action, signal: AbortSignal): Promise<void>;
  /** Returns whether an action that has no request of the agent's own is approved. */
  isApproved(action: Action): Promise<boolean>;
  /** Throws once the session has begun to end. */
  assertLive(): void;
}
