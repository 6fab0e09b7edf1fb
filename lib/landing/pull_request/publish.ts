// Pushes a session's branch, and opens or updates its pull request.
import type { PullRequest } from "../../core/session/work.ts";
import { failure } from "../../i18n/failure.ts";
import { notice } from "../../i18n/notice.ts";
import { git, gitOrNull } from "../../os/git.ts";
import type { ChangeSet, PullRequestProposal } from "../../protocol/repo_changes.ts";
import { subjectFor } from "../../worktree/branch/commit_work.ts";
import { committedSecrets } from "../../worktree/diff/new_secret_files.ts";
import { diffOf } from "../../worktree/diff/session_diff.ts";
import { withFolderLock } from "../../worktree/git/folder_lock.ts";
import { commitAt, isAncestor } from "../../worktree/git/refs.ts";
import { originalCheckoutOf, sessionCheckoutOf } from "../../worktree/git/repository.ts";
import { presentWorkOf, withConflictMarkers } from "../../worktree/merge/present_work.ts";
import { commitToBranch, targetOf } from "../../worktree/merge/sync.ts";
import type { GitOptions, Worktree } from "../../worktree/types.ts";
import type { Landing } from "../context.ts";
import type { Operations } from "../spec.ts";
import { describe, withDescription } from "./description.ts";
import { forgeFor } from "./forges.ts";
import { runProgram } from "./program.ts";

type Changes = ChangeSet & { tree: string };

interface Destination {
  /** The remote to push to, and its URL as the config has it. */
  remote: string;
  url: string;
  /** The branch that the pull request is for, and the remote that has it. */
  base: string;
  baseRemote: string;
}

async function destinationOf(worktree: Worktree, options: GitOptions): Promise<Destination> {
  const { repo, branch, fromRemote } = worktree;
  const setting = (name: string): Promise<string | null> => gitOrNull(repo, ["config", name], options);
  const remotes = (await git(repo, ["remote"], options)).split("\n").filter(Boolean);
  const { branch: target } = await targetOf(worktree, undefined, options);
  const named = fromRemote && remotes.find((name) => target.startsWith(`${name}/`));
  const upstream = named || await setting(`branch.${target}.remote`);
  const baseRemote = [upstream, "origin", remotes.length === 1 && remotes[0]].find((name) =>
    remotes.includes(name || "")
  );
  if (!baseRemote) throw failure("failed", "noRemote", repo);
  const merge = upstream === baseRemote && !named ? await setting(`branch.${target}.merge`) : null;
  const base = named ? target.slice(named.length + 1) : merge?.replace("refs/heads/", "") ?? target;
  if (base === branch || base === "HEAD") throw failure("failed", "noBaseBranch", branch);
  const remote = await setting(`branch.${branch}.pushRemote`) ?? await setting("remote.pushDefault") ?? baseRemote;
  return { remote, url: await setting(`remote.${remote}.url`) ?? "", base, baseRemote };
}

/** Returns the commit to push. Uncommitted work is committed to the session's branch first. */
function commitToPush(landing: Landing, worktree: Worktree): Promise<string> {
  const { paths, session: { title, conflicts = [], confined = false }, git: options } = landing;
  const approve = async (commit: string): Promise<void> => {
    const secrets = await committedSecrets(worktree, [commit], options);
    if (secrets.length) throw failure("failed", "secretsNotPushed", secrets);
  };
  return withFolderLock(paths.dir, async () => {
    landing.assertIdle("pr");
    const tree = await sessionCheckoutOf(worktree, options);
    if (tree) return await commitToBranch(worktree, { tree, title, conflicts, confined, approve }, options);
    const work = await presentWorkOf(worktree, options);
    if (!work) throw failure("failed", "branchGone", worktree.branch);
    const unresolved = await withConflictMarkers(worktree, { tree: work.tree, files: conflicts }, options);
    if (unresolved.length) throw failure("failed", "conflictsUnresolved", unresolved);
    await approve(work.tips[0]);
    return work.tips[0];
  });
}

async function requireChanges(landing: Landing): Promise<Changes> {
  const { paths, session, git: options } = landing;
  const worktree = session.worktree!;
  if (!await originalCheckoutOf(worktree, options)) throw failure("failed", "repositoryGone", worktree.repo);
  landing.assertIdle("pr");
  const changes = await withFolderLock(paths.dir, () => diffOf(worktree, options));
  if (changes.status !== "ok") throw failure("failed", "branchGone", worktree.branch);
  if (!changes.files.length) throw failure("failed", "nothingToPublish", session.id);
  return changes;
}

/** Commits the session's work, and describes it. */
export async function propose(landing: Landing, known?: Changes): Promise<PullRequestProposal> {
  const { paths, session: { title, worktree }, git: options, spec: { env } } = landing;
  const changes = known ?? await requireChanges(landing);
  const commit = await commitToPush(landing, worktree!);
  const subject = await subjectFor(worktree!.repo, { title, from: worktree!.base, to: commit }, options);
  return { commit, subject, description: await describe(landing.view, { events: paths.events, ...changes, env }) };
}

export interface PullRequestOrder {
  worktree: Worktree;
  /** What was last pushed for the session. */
  earlier: PullRequest | undefined;
  draft: boolean;
  title: string | undefined;
  env: Record<string, string>;
  signal: AbortSignal;
  /** Is called once the forge has answered. The commit has to be in the worktree's repository by then. */
  propose(): Promise<PullRequestProposal>;
}

export async function openPullRequest(order: PullRequestOrder): Promise<Operations["publish"]["result"]> {
  const { worktree, worktree: { repo }, draft, title, env, signal } = order;
  const options = { env };
  const { remote, url: remoteUrl, base, baseRemote } = await destinationOf(worktree, options);
  // The branch keeps its name on the remote, or a rename would open a second pull request.
  const earlier = order.earlier?.remote === remote ? order.earlier : undefined;
  const branch = earlier?.branch ?? worktree.branch;
  const head = { branch, forkOwner: remote === baseRemote ? null : /([^/:]+)\/[^/]+\/?$/.exec(remoteUrl)?.[1] ?? null };
  const [forge, place] = [forgeFor(remoteUrl, env), { dir: repo, env, signal }];
  // Asking first shows a missing program or login before anything is pushed.
  const open = await forge.find(head, place);

  const { commit, subject, description } = await order.propose();
  // The agent may have rebased. Only what this session itself has pushed is ever replaced.
  const isRewritten = earlier &&
    !await isAncestor(repo, earlier.commit, commit, options);
  const lease = isRewritten ? [`--force-with-lease=refs/heads/${branch}:${earlier.commit}`] : [];
  await runProgram(["git", "push", "--quiet", ...lease, "--", remote, `${commit}:refs/heads/${branch}`], place);

  if (open) await forge.update(open, { title, draft, body: withDescription(open.body, description) }, place);
  const url = open?.url ??
    await forge.create({ ...head, base, draft, body: description, title: title ?? subject }, place);
  const remoteBase = await commitAt(repo, `refs/remotes/${baseRemote}/${base}`, options);
  const unpushed = remoteBase
    ? Number(await git(repo, ["rev-list", "--count", worktree.base, `^${remoteBase}`], options))
    : 0;
  const notices = unpushed ? [notice("baseNotPushed", unpushed, `${baseRemote}/${base}`)] : [];
  return { url, remote, branch, commit, created: !open, notices };
}

export async function publish(
  landing: Landing,
  { draft, title }: Operations["publish"]["params"],
): Promise<Operations["publish"]["result"]> {
  const { session: { worktree, pullRequest: earlier }, signal, spec: { env, actor } } = landing;
  const changes = await requireChanges(landing);
  const order = { worktree: worktree!, earlier, draft, title, env, signal, propose: () => propose(landing, changes) };
  const result = await openPullRequest(order);
  const { url, remote, branch, commit } = result;
  return landing.record(result, { type: "work.published", url, remote, branch, commit, ...actor });
}
