// The handlers that explain the policy's verdict on a command, and that list, add and revoke grants.
import { resolve } from "node:path";
import { resolveConfig } from "../../config/resolve.ts";
import { checkedPatterns, matchesEveryCommand, ruleNotices } from "../../config/rule_syntax.ts";
import type { Action } from "../../core/session/session.ts";
import { policyEn, wordReason } from "../../i18n/en/policy.ts";
import { failure } from "../../i18n/failure.ts";
import { type Notice, notice } from "../../i18n/notice.ts";
import { repositoryRoot } from "../../os/repository_root.ts";
import { judge } from "../../policy/judge.ts";
import {
  automaticDecision,
  imaginedConfinement,
  judgeOptionsFor,
  policyContextOf,
  projectOf,
} from "../../policy/project.ts";
import { EVERY_PROJECT, type ProjectGrant, type StoredGrant } from "../../protocol/approvals.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import { addMissingGrants, findGrant, readGrants, removeGrants } from "../../store/grants.ts";
import type { Home } from "../../store/home.ts";
import { requireDir } from "./launch.ts";

/** Stands for the workspace when a pattern is judged. A grant applies in many folders, so none of them is used. */
const ANY_WORKSPACE = "/workspace";

function commandAction(command: string, cwd: string): Action {
  return { kind: "command", tool: "shell", command, cwd, paths: [], diff: null };
}

export async function checkCommand(
  home: Home,
  { command, env, ...params }: Params<DaemonApi, "policyCheck">,
): Promise<Result<DaemonApi, "policyCheck">> {
  const dir = requireDir(params.dir);
  const { permission, confine } = resolveConfig(home, dir).config;
  const mode = params.permissionMode ?? permission.mode;
  const confinement = mode === "auto" ? imaginedConfinement(repositoryRoot(dir) ?? dir) : undefined;
  confinement?.writable.push(
    ...confine.write.map((path) => resolve(confinement.tree, path.replace(/^~(?=\/|$)/, env.HOME ?? "~"))),
  );
  const place = { project: await projectOf(dir, env), workspace: dir, env, confinement };
  const action = commandAction(command, dir);
  const judgement = judge(action, policyContextOf(home, place, permission), judgeOptionsFor(mode));
  const { verdict, rule, reason: why, confined } = judgement;
  const decision = automaticDecision(mode, judgement, action)?.decision ?? null;
  return {
    verdict,
    rule,
    reason: wordReason(policyEn, why, confined),
    why,
    confined,
    mode,
    decision,
    notices: ruleNotices(permission),
  };
}

export async function listGrants(
  home: Home,
  { dir, global, env }: Params<DaemonApi, "grants">,
): Promise<StoredGrant[]> {
  const root = global ? EVERY_PROJECT : dir && (await projectOf(requireDir(dir), env)).root;
  return readGrants(home.grants).filter(({ project }) => !root || project === root || project === EVERY_PROJECT);
}

/** Returns a warning if the pattern covers every command, or names a dangerous one, which no grant can approve. */
function patternNotices(home: Home, pattern: string, env: Record<string, string>): Notice[] {
  if (matchesEveryCommand(pattern)) return [notice("everyCommand", pattern)];
  const place = { project: { root: ANY_WORKSPACE, subfolder: "" }, workspace: ANY_WORKSPACE, env };
  const action = commandAction(pattern.replace(/\s+\*$/, ""), ANY_WORKSPACE);
  const { verdict, rule } = judge(action, policyContextOf(home, place, null));
  return verdict === "danger" ? [notice("grantForDanger", pattern, rule!)] : [];
}

export async function grantCommands(
  home: Home,
  { dir, global, env, actor, ...params }: Params<DaemonApi, "grant">,
): Promise<Result<DaemonApi, "grant">> {
  if (Boolean(global) === (dir !== undefined)) throw failure("usage", "onlyOneOf", "--dir, --global");
  const patterns = checkedPatterns(params.patterns);
  const project = dir === undefined ? EVERY_PROJECT : (await projectOf(requireDir(dir), env)).root;
  const notices = patterns.flatMap((pattern) => patternNotices(home, pattern, env));
  const wanted = patterns.map((pattern): ProjectGrant => ({ kind: "command", pattern, project, asWritten: true }));
  const before = readGrants(home.grants);
  const existing = wanted.flatMap((grant) => findGrant(before, grant) ?? []);
  return { added: addMissingGrants(home.grants, wanted, actor.by), existing, notices };
}

/**
 * Revokes grants. Each is selected by its id, a unique prefix of its id, or its pattern among the grants that apply in
 * the caller's project. Without any, the project's own grants are revoked, or with `global` the global ones.
 */
export async function revokeGrants(
  home: Home,
  { grants, dir, global, env }: Params<DaemonApi, "revoke">,
): Promise<StoredGrant[]> {
  const all = readGrants(home.grants);
  const here = await listGrants(home, { dir, global, env });
  const ids = grants?.flatMap((name) => {
    const byPattern = here.filter(({ pattern }) => pattern === name);
    const byId = all.filter(({ id }) => name !== "" && (id.startsWith(name) || id.startsWith(`grant_${name}`)));
    if (!byPattern.length && byId.length !== 1) throw failure("not_found", "noSuchGrant", name);
    return (byPattern.length ? byPattern : byId).map(({ id }) => id);
  }) ?? here.filter(({ project }) => global || project !== EVERY_PROJECT).map(({ id }) => id);
  return removeGrants(home.grants, ({ id }) => ids.includes(id));
}
