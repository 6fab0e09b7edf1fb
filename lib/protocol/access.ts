// The kinds of caller, and the checks on who may make a call. A transport identifies the caller once, so handlers never
// look at process ids.
import { isWider, type PermissionMode } from "../core/session/permission_mode.ts";
import type { Actor, Session } from "../core/session/session.ts";
import { failure } from "../i18n/failure.ts";

export type Caller =
  | { kind: "person" }
  /** The daemon, which acts for a person in a chat, or forwards a call that it has already checked. */
  | { kind: "daemon" }
  /** A process inside a session. It runs under the user's account, but must not be treated as the user. */
  | {
    kind: "session";
    id: string;
    permissionMode: PermissionMode;
    allow?: string[];
    allowHosts?: string[];
    isHost: boolean;
  }
  /** A program that CodeMonkey runs outside any session, such as a git hook during a merge. */
  | { kind: "helper" };

export type Access =
  /** Any caller that can be identified. */
  | "anyone"
  /** Only a person, never an agent. Such a call widens what agents may do, or takes their work out of its worktree. */
  | "person"
  /** A person, or a process of the session that the call is about. */
  | "own-session"
  /** Only a process of the session that the call is about. */
  | "agent"
  /** Only the host of the session that the call is about. */
  | "host"
  | "daemon";

export function isPerson({ kind }: Caller): boolean {
  return kind === "person" || kind === "daemon";
}

/** Throws unless the caller is a person. `what` is the command or flag to name in the error. */
export function requirePerson(caller: Caller, what: string): void {
  if (!isPerson(caller)) throw failure("failed", "fromInsideSession", what);
}

/** Throws unless the caller has the given access. `subject` finds the id of the session that the call is about. */
export async function requireAccess(
  access: Access,
  caller: Caller,
  { what, subject }: { what: string; subject(): string | Promise<string> },
): Promise<void> {
  if (access === "anyone") return;
  if (access === "person") return requirePerson(caller, what);
  if (access === "daemon") {
    if (caller.kind !== "daemon") throw failure("usage", "badCall", `only the daemon calls ${what}`);
    return;
  }
  if (isPerson(caller) && access === "own-session") return;
  if (isPerson(caller) && access === "agent") throw failure("usage", "notInSession");
  const id = await subject();
  const isOwn = caller.kind === "session" && caller.id === id && (access !== "host" || caller.isHost);
  if (!isOwn) throw failure("failed", "notOwnSession", id);
}

/**
 * Returns the actor to record. The claimed actor is trusted from a person, and from a session's host, which states
 * itself that it acts for its agent.
 */
export function actorFor(caller: Caller, claimed: Actor): Actor {
  if (isPerson(caller) || (caller.kind === "session" && caller.isHost)) return claimed;
  return { by: caller.kind === "session" ? caller.id : "unknown", frontend: "session" };
}

/** Returns whether the session was given an `--allow` rule that the caller's own session lacks. */
export function hasRulesBeyond({ allow = [], allowHosts, autoCheck, confined }: Session, caller: Caller): boolean {
  // A check runs whatever the agent has written, without a request.
  if (autoCheck && !confined) return true;
  if (
    allowHosts?.length && (caller.kind !== "session" || allowHosts.some((host) => !caller.allowHosts?.includes(host)))
  ) {
    return true;
  }
  return allow.some((pattern) => caller.kind !== "session" || !caller.allow?.includes(pattern));
}

/**
 * Throws unless the caller may send a message to the session `to`. A message makes a session act, so no session may
 * send one to a session that has wider permissions, or whose actions the policy does not judge.
 */
export function requireCanMessage(caller: Caller, to: Session, { isJudged }: { isJudged: boolean }): void {
  if (caller.kind !== "session" || !isJudged) return requirePerson(caller, "say");
  if (isWider(to.permissionMode, caller.permissionMode)) {
    throw failure("failed", "sayToWider", to.id, to.permissionMode, caller.id);
  }
  if (hasRulesBeyond(to, caller)) throw failure("failed", "sayToWider", to.id, "rules of its own", caller.id);
}
