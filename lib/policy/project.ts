// Applies the policy to one folder. It combines the config's rules with the stored grants, and applies the permission
// mode to a verdict.
import { relative } from "node:path";
import type { PermissionMode } from "../core/session/permission_mode.ts";
import type { Action } from "../core/session/session.ts";
import { repositoryRoot } from "../os/repository_root.ts";
import { EVERY_PROJECT, type Grant } from "../protocol/approvals.ts";
import { readGrants } from "../store/grants.ts";
import type { Home } from "../store/home.ts";
import { projectRoot } from "../worktree/project_root.ts";
import type { ConfinementFacts, Judgement, PolicyContext } from "./types.ts";

export interface Project {
  /** The path under which grants are stored. All worktrees and subfolders of a repository share it. */
  root: string;
  /** The folder's path relative to the root of its checkout. It ends in a slash unless it is empty. */
  subfolder: string;
}

export async function projectOf(dir: string, env: Record<string, string>): Promise<Project> {
  const top = repositoryRoot(dir);
  if (!top) return { root: dir, subfolder: "" };
  const root = await projectRoot(top, { env });
  return { root, subfolder: top === dir ? "" : `${relative(top, dir)}/` };
}

export function hasRelativePath({ kind, pattern }: Grant): boolean {
  return (kind === "edit" || kind === "read") && !pattern.startsWith("/");
}

/** Converts a grant made in a subfolder so that its path is relative to the project's root. */
export function toProjectGrant({ subfolder }: Project, grant: Grant): Grant {
  return hasRelativePath(grant) ? { ...grant, pattern: subfolder + grant.pattern } : grant;
}

export interface PolicyLocation {
  project: Project;
  workspace: string;
  env: Record<string, string>;
  agent?: string;
  confinement?: ConfinementFacts;
}

type Rules = Pick<PolicyContext, "allow" | "deny">;

/** Builds the context for judging actions. If `rules` is null, only the built-in rules apply and grants are ignored. */
export function policyContextOf(
  home: Home,
  { project, workspace, env, agent, confinement }: PolicyLocation,
  rules: Rules | null,
): PolicyContext {
  const grants = (rules ? readGrants(home.grants) : []).flatMap(
    (grant): Grant[] => {
      if (grant.project === EVERY_PROJECT) return hasRelativePath(grant) ? [] : [grant];
      if (grant.project !== project.root) return [];
      if (!hasRelativePath(grant)) return [grant];
      return grant.pattern.startsWith(project.subfolder)
        ? [{ ...grant, pattern: grant.pattern.slice(project.subfolder.length) }]
        : [];
    },
  );
  const userHome = env.HOME || Deno.env.get("HOME") || "/nonexistent";
  return {
    workspace,
    userHome,
    codemonkeyHome: home.dir,
    env,
    agent,
    allow: rules?.allow ?? [],
    deny: rules?.deny ?? [],
    grants,
    confinement,
  };
}

/** Returns how `judge` is to be called in a permission mode. */
export function judgeOptionsFor(mode: PermissionMode): { readsAsk: boolean; isAuto: boolean } {
  return { readsAsk: mode === "ask", isAuto: mode === "auto" };
}

/** Describes the confinement that a session would have in `tree`, for judging a command without running it. */
export function imaginedConfinement(tree: string): ConfinementFacts {
  return { tree, tmp: `${Deno.realPathSync("/tmp")}/cm_000000000000`, writable: [tree], guarded: [] };
}

/** Returns whether the action can be approved without a person. No mode, rule, grant or timeout overrides this. */
export function canAutoApprove({ verdict, understood }: Judgement, { incomplete, ownRule }: Action): boolean {
  return verdict !== "danger" && understood && !incomplete && ownRule?.decision !== "ask";
}

/**
 * Returns the decision that the permission mode makes immediately, with the name to record as its author. Returns null
 * if a person must decide.
 */
export function automaticDecision(
  mode: PermissionMode,
  judgement: Judgement,
  action: Action,
): { decision: "allow" | "deny"; by: string } | null {
  if (mode === "deny-all") return { decision: "deny", by: mode };
  const approvable = canAutoApprove(judgement, action);
  if (mode === "read-only") return { decision: approvable && judgement.basis === "read" ? "allow" : "deny", by: mode };
  if (!approvable) return null;
  if (judgement.verdict === "allow") {
    return { decision: "allow", by: judgement.basis === "read" ? "read-only" : judgement.basis! };
  }
  const covered = mode === "approve-all" || (mode === "approve-edits" && judgement.editsWorkspace);
  return covered ? { decision: "allow", by: mode } : null;
}
