import { join, relative } from "node:path";
import { failure } from "../../i18n/failure.ts";
import { git, GitError, gitOrNull, runGit } from "../../os/git.ts";
import { sessionTip } from "../branch/session_branch.ts";
import { BRANCH_PREFIX, checkoutsOf, commitAt, currentBranch, sessionIdOf, tipOf } from "../git/refs.ts";
import { checkoutAt } from "../git/repository.ts";
import type { GitOptions, Worktree, WorktreePlan } from "../types.ts";
import { uninitializedSubmodules } from "./submodules.ts";

export interface Target {
  sessionId: string;
  path: string;
  /** The ref to start from, in place of HEAD. */
  base?: string;
  /** The name of a new branch, or of one to continue. */
  branch?: string;
  /** The session whose work to start with. Without `commit`, that is what its branch has. */
  after?: { worktree: Worktree; commit?: string; takesOver?: boolean } | null;
}

type Origin = Pick<Worktree, "base" | "from" | "fromRemote" | "start" | "after" | "takesOver" | "continues">;

/**
 * Plans a worktree without changing anything, so that the plan can be recorded before anything exists on disk. If git
 * cannot use the repository, the start fails, because the agent would otherwise edit the checkout that the worktree was
 * meant to protect.
 */
export function planWorktree(dir: string, target: Target, options: GitOptions): Promise<WorktreePlan> {
  return plan(dir, target, options).catch((error) => {
    throw error instanceof GitError ? failure("failed", "gitStopsWorktree", ...error.why) : error;
  });
}

async function originAt(root: string, ref: string, options: GitOptions): Promise<Origin> {
  const base = ref.startsWith("-") ? null : await commitAt(root, ref, options);
  if (!base) throw failure("usage", "noSuchRef", ref);
  const name = await git(root, ["rev-parse", "--symbolic-full-name", ref], options);
  const [, kind, from] = /^refs\/(heads|remotes)\/(.+)/.exec(name) ?? [];
  return { base, ...from && { from }, ...kind === "remotes" && { fromRemote: true } };
}

async function originAfter(
  { worktree, commit, takesOver }: NonNullable<Target["after"]>,
  options: GitOptions,
): Promise<Origin | null> {
  const start = commit ?? await sessionTip(worktree, options);
  const { base, from, fromRemote, after = [] } = worktree;
  return start
    ? { base, from, fromRemote, start, after: [sessionIdOf(worktree), ...after], ...takesOver && { takesOver } }
    : null;
}

/** Gives the worktree the branch that the user has named. The commits of one that exists count as the session's work. */
async function withNamedBranch(planned: Worktree, branch: string, options: GitOptions): Promise<Worktree> {
  const { repo, base } = planned;
  const isValid = !/^(-|HEAD$|@$|refs\/)/.test(branch) && !branch.startsWith(BRANCH_PREFIX) &&
    await gitOrNull(repo, ["check-ref-format", `refs/heads/${branch}`], options) !== null;
  if (!isValid) throw failure("usage", "badBranchName", branch);
  const worktree = { ...planned, branch, namedAt: Math.floor(Date.now() / 1000) };
  const tip = await tipOf(worktree, branch, options);
  if (!tip) return worktree;
  const [user] = await checkoutsOf(worktree, branch, options);
  if (user) throw failure("usage", "branchInUse", branch, user);
  if (planned.start && planned.start !== tip) throw failure("usage", "branchExists", branch);
  const fork = await gitOrNull(repo, ["merge-base", base, tip], options);
  const { from, fromRemote: _, ...rest } = worktree;
  return { ...from === branch ? rest : worktree, base: fork ?? tip, start: tip, continues: true };
}

async function plan(dir: string, target: Target, options: GitOptions): Promise<WorktreePlan> {
  const { sessionId, path, after } = target;
  const checkout = await checkoutAt(dir, options);
  if (!checkout) return { kind: "fallback", reason: "no-repository" };
  const { root, gitDir } = checkout;
  // These two commands fail on a damaged HEAD, which would otherwise look like a branch with no commits yet.
  const status = await runGit(root, ["status", "--porcelain", "--untracked-files=normal"], { ...options, maxBytes: 1 });
  const from = await currentBranch(root, options);
  const head = await commitAt(root, "HEAD", options);
  const inherited = after?.worktree.gitDir === gitDir ? await originAfter(after, options) : null;
  const given = inherited ?? (target.base === undefined ? null : await originAt(root, target.base, options));
  const origin = given ?? (head ? { base: head, ...from && { from } } : null);
  if (!origin) return { kind: "fallback", reason: "no-commits" };
  const worktree = { repo: root, gitDir, path, branch: BRANCH_PREFIX + sessionId, ...origin };
  return {
    kind: "worktree",
    worktree: target.branch === undefined ? worktree : await withNamedBranch(worktree, target.branch, options),
    dir: join(path, relative(root, Deno.realPathSync(dir))),
    dirty: status.stdout.length > 0 && (target.base ?? "HEAD") === "HEAD" && !after?.commit,
    emptySubmodules: await uninitializedSubmodules(root, options),
  };
}
