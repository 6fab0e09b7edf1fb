// Lands the work of a session on another machine in the checkout that its code came from. That machine makes and checks
// the commit, because the check runs the agent's code. This machine only fast-forwards to it, or pushes it.
import { dirname } from "node:path";
import type { Session } from "../../core/session/session.ts";
import type { PullRequest } from "../../core/session/work.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { makePrivateDir } from "../../os/files.ts";
import type { MergeAuditRecord } from "../../protocol/approvals.ts";
import type { Call, Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { MergeProposal } from "../../protocol/repo_changes.ts";
import { finishInterruptedUpdate } from "../../worktree/git/file_update.ts";
import { withFolderLock } from "../../worktree/git/folder_lock.ts";
import { BRANCH_PREFIX, commitAt, currentBranch, isAncestor } from "../../worktree/git/refs.ts";
import { fastForwardCheckout } from "../../worktree/merge/fast_forward.ts";
import { operationUnderWay } from "../../worktree/merge/merge.ts";
import type { Fleet } from "../fleet.ts";
import type { Remote } from "../remote.ts";
import { forward } from "../routing/forward.ts";
import { isObjectId } from "./pack.ts";
import { Project } from "./project.ts";

type MergeParams = Params<DaemonApi, "merge">;

/** How often a merge is made again because the checkout has moved on meanwhile. */
const MAX_TRIES = 10;

/** A merge that has landed here. A repeated call gets its result from this, and the next one records it if need be. */
interface Receipt {
  callId: string;
  proposal: MergeProposal;
  isRecorded?: true;
}

async function sessionAndProject(
  remote: Remote,
  { session: id, env }: { session: string; env: Record<string, string> },
  call: Call,
): Promise<{ session: Session; project: Project | null }> {
  const session = await forward(remote, "status", { session: id }, call);
  if (session.id !== id) throw failure("failed", "badAnswer", remote.name);
  return { session, project: await Project.of(remote, session, { env, signal: call.signal }) };
}

/** Returns null if the checkout has moved on since the commit was made. */
async function landHere(
  { remote, project, session, fleet }: { remote: Remote; project: Project; session: Session; fleet: Fleet },
  params: MergeParams,
  call: Call,
): Promise<MergeProposal | null> {
  const { checkout, checkout: { root }, git } = project;
  const requireFree = async (): Promise<void> => {
    const operation = await operationUnderWay(checkout, await currentBranch(root, git), git);
    if (operation) throw failure("failed", "gitBusy", root, operation);
  };
  await requireFree();
  const { head } = await project.send();
  const given = await forward(remote, "proposeMerge", params, call);
  if (given.status === "nothing") return given;
  if (given.proposal?.ours !== head.commit) return null;
  const { commit, tree, squash } = given;
  await project.fetch(commit, [head.commit, session.worktree!.base]);
  if (!isObjectId(tree) || !await isAncestor(root, head.commit, commit, git)) {
    throw failure("failed", "badAnswer", remote.name);
  }
  return await withFolderLock(root, async () => {
    const into = await currentBranch(root, git);
    if (await commitAt(root, "HEAD", git) !== head.commit || (into && `refs/heads/${into}`) !== head.ref) return null;
    await requireFree();
    const [proposal, { id: sessionId, agent }] = [{ ...given, into }, session];
    const ts = new Date().toISOString();
    const line: MergeAuditRecord = {
      ts,
      agent,
      sessionId,
      decision: "merge",
      commit,
      into,
      tree,
      squash,
      ...params.actor,
    };
    const receipt = remote.records.pathOf(`merges/${sessionId}`);
    makePrivateDir(dirname(receipt));
    const files = await fastForwardCheckout(checkout, {
      ...{ from: head.commit, to: commit, branch: into },
      completion: {
        writes: [[receipt, JSON.stringify({ callId: params.callId, proposal } satisfies Receipt)]],
        appends: [[fleet.home.audit, JSON.stringify(line)]],
      },
    }, git);
    if (files.length) throw failure("failed", "checkoutDirty", files);
    return proposal;
  }, { waitsUntil: call.signal });
}

export async function merge(
  remote: Remote,
  params: MergeParams,
  call: Call,
  fleet: Fleet,
): Promise<Result<DaemonApi, "merge">> {
  const { session, project } = await sessionAndProject(remote, params, call);
  if (!project) return await forward(remote, "merge", params, call);
  const [{ records, name }, { id }, { callId, done = false }] = [remote, session, params];
  const recordThere = async (): Promise<Receipt | null> => {
    const receipt = records.read<Receipt>(`merges/${id}`);
    if (!receipt || receipt.isRecorded || receipt.proposal.status !== "merged") return receipt;
    const { commit, into, tree, squash, proposal } = receipt.proposal;
    const merged = { commit, into, tree, squash, theirs: proposal!.theirs };
    await project.send();
    await forward(
      remote,
      "recordLanding",
      { ...params, callId: `${receipt.callId}-record`, merged, done: false },
      call,
    );
    records.write(`merges/${id}`, { ...receipt, isRecorded: true });
    return receipt;
  };

  await withFolderLock(project.checkout.root, () => finishInterruptedUpdate(project.checkout, project.git));
  const earlier = await recordThere();
  let landed = earlier?.callId === callId ? earlier.proposal : null;
  for (let tries = 0; !landed; tries++) {
    if (tries === MAX_TRIES) throw failure("failed", "checkoutKeepsMoving", project.checkout.root);
    landed = await landHere({ remote, project, session, fleet }, params, call);
  }
  if (landed.status === "merged") {
    const { branch, commit, proposal } = landed;
    await recordThere().catch((error) => {
      throw failure("failed", "mergedNotRecorded", commit.slice(0, 10), name, Failure.from(error).message);
    });
    if (proposal!.missing.length) {
      throw failure("failed", "mergedInPart", branch, commit.slice(0, 10), proposal!.missing, `${name}:${session.dir}`);
    }
  }
  if (done) await forward(remote, "recordLanding", { ...params, callId: `${callId}-done` }, call);
  return { ...landed, ...landed.status === "merged" && { proposal: undefined }, sessionId: id, done };
}

/** Pushes with this machine's credentials, so where the commit goes is decided here alone. */
export async function pr(
  remote: Remote,
  params: Params<DaemonApi, "pr">,
  call: Call,
): Promise<Result<DaemonApi, "pr">> {
  const { session, project } = await sessionAndProject(remote, params, call);
  if (!project) return await forward(remote, "pr", params, call);
  const { openPullRequest } = await import("../../landing/pull_request/publish.ts");
  const [{ id }, there, { root, gitDir }] = [session, session.worktree!, project.checkout];
  if (!isObjectId(there.base)) throw failure("failed", "badAnswer", remote.name);
  const branch = project.record.branches.includes(there.branch) ? there.branch : BRANCH_PREFIX + id;
  const proposal = await forward(remote, "proposePr", params, call);
  const { created, notices, ...published } = await openPullRequest({
    worktree: { ...there, repo: root, gitDir, branch },
    earlier: remote.records.read<PullRequest>(`pulls/${id}`) ?? undefined,
    ...{ draft: params.draft ?? false, title: params.title, env: params.env, signal: call.signal },
    async propose() {
      await project.fetch(proposal.commit, [there.base]);
      return proposal;
    },
  });
  remote.records.write(`pulls/${id}`, published);
  await forward(remote, "recordLanding", { ...params, callId: `${params.callId}-record`, published }, call);
  return { sessionId: id, ...published, created, notices };
}

/** Sends the branch as it is here, for the session to take in. */
export async function sync(
  remote: Remote,
  params: Params<DaemonApi, "sync">,
  call: Call,
): Promise<Result<DaemonApi, "sync">> {
  const { session, project } = await sessionAndProject(remote, params, call);
  if (!project) return await forward(remote, "sync", params, call);
  const { from, fromRemote } = session.worktree!;
  // Only a person chooses which of the branches here another machine gets.
  const started = from && project.record.refs.find((ref) => ref === `refs/${fromRemote ? "remotes" : "heads"}/${from}`);
  const name = params.branch ?? started;
  const target = name ? await project.resolve(name) : null;
  if (!target && params.branch !== undefined) throw failure("usage", "noSuchRef", params.branch);
  const { names } = await project.send(target ? [target] : []);
  return await forward(remote, "sync", { ...params, branch: names.at(-1) }, call);
}

/** A pull request that was opened from here is asked about from here, where the login to the forge is. */
export async function status(
  remote: Remote,
  { session: id, env }: Params<DaemonApi, "status">,
  call: Pick<Call, "signal">,
): Promise<Result<DaemonApi, "status">> {
  const pullRequest = env && remote.records.read<PullRequest>(`pulls/${id}`);
  const session = await forward(remote, "status", { session: id, env: pullRequest ? undefined : env }, call);
  if (!pullRequest) return session;
  const { withForgeStatus } = await import("../../landing/pull_request/forges.ts");
  return { ...session, pullRequest: await withForgeStatus(pullRequest, { dir: "/", env, signal: call.signal }) };
}
