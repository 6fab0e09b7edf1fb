// Gives a new session or run its folder on another machine: one that is there already, or a copy of the code from here.
import { join, relative } from "node:path";
import { failure } from "../../i18n/failure.ts";
import { type Notice, notice } from "../../i18n/notice.ts";
import { repositoryRoot } from "../../os/repository_root.ts";
import { runGit } from "../../os/git.ts";
import type { Call, Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { RunSpec } from "../../protocol/params.ts";
import { capture } from "../../worktree/diff/capture.ts";
import { withTempDir } from "../../worktree/git/disk.ts";
import { makeCommit } from "../../worktree/git/refs.ts";
import type { SentRef } from "../bridge/api.ts";
import type { Fleet } from "../fleet.ts";
import type { Remote } from "../remote.ts";
import { forward } from "../routing/forward.ts";
import { type Errand, Project } from "./project.ts";

type Folder = Errand & { dir: string };
type Placed = { options: Partial<RunSpec>; notices: Notice[] };

async function projectAt(remote: Remote, { dir, ...errand }: Folder, { home }: Fleet): Promise<Project> {
  const project = await Project.at(remote, { home, dir }, errand);
  if (!project) throw failure("usage", "onNeedsGit", dir);
  return project;
}

function folderIn(top: string, { checkout }: Project, dir: string): string {
  return join(top, relative(checkout.root, Deno.realPathSync(dir)));
}

async function requireRef(project: Project, name: string): Promise<SentRef> {
  const ref = await project.resolve(name);
  if (!ref) throw failure("usage", "noSuchRef", name);
  return ref;
}

/** Sends the project that a folder is in, and returns the matching folder there. */
export async function sendFolder(remote: Remote, folder: Folder, fleet: Fleet): Promise<{ dir: string }> {
  const project = await projectAt(remote, folder, fleet);
  return { dir: folderIn((await project.send()).dir, project, folder.dir) };
}

/** A review gets a checkout of its own, because it may be about changes that are not committed. */
async function placeReview(project: Project, { dir, review }: RunSpec): Promise<Placed> {
  const { checkout, git } = project;
  const { commit: head } = await requireRef(project, "HEAD");
  if (review!.base !== null) {
    const { names } = await project.send([await requireRef(project, review!.base)]);
    const top = await project.openReview(head, head);
    return { options: { dir: folderIn(top, project, dir), review: { base: names[1]! } }, notices: [] };
  }
  const { tree } = await withTempDir((scratch) =>
    capture(checkout, { index: join(scratch, "index"), bounded: true }, git)
  );
  const snapshot = await makeCommit(checkout.root, { tree, parents: [head], message: "Changes to review" }, git);
  await project.send([{ commit: snapshot, ref: null }]);
  return { options: { dir: folderIn(await project.openReview(head, snapshot), project, dir) }, notices: [] };
}

/** `followsRun` means that the worktree starts from an earlier run's work, which naming a base would prevent. */
async function place(
  remote: Remote,
  { spec, followsRun, ...errand }: Errand & { spec: RunSpec; followsRun: boolean },
  fleet: Fleet,
): Promise<Placed> {
  const { dir, remoteDir, base, branch } = spec;
  if (remoteDir !== undefined || (spec.from ?? spec.review?.session) !== undefined) {
    const found = await remote.link.call("findDir", { dir: remoteDir ?? "." }, errand.signal);
    return { options: { dir: String(found) }, notices: [] };
  }
  if (spec.sandbox === "none") throw failure("usage", "onlyOneOf", "--on, --sandbox none");
  const project = await projectAt(remote, { dir, ...errand }, fleet);
  if (spec.review) return await placeReview(project, spec);

  const named = base === undefined || base === "HEAD" ? [] : [await requireRef(project, base)];
  const continued = branch === undefined ? null : await project.resolve(`refs/heads/${branch}`);
  if (branch !== undefined) project.note("branches", [branch]);
  const { root } = project.checkout;
  const [sent, status] = await Promise.all([
    project.send([...named, ...continued ? [continued] : []]),
    runGit(root, ["status", "--porcelain", "--untracked-files=normal"], { ...project.git, maxBytes: 1 }),
  ]);
  const start = followsRun && base === undefined ? undefined : sent.names[named.length];
  return {
    options: { dir: folderIn(sent.dir, project, dir), sandbox: "worktree", base: start },
    notices: status.stdout.length && !named.length ? [notice("uncommitted", root)] : [],
  };
}

export async function start(
  remote: Remote,
  params: Params<DaemonApi, "start">,
  call: Call,
  fleet: Fleet,
): Promise<Result<DaemonApi, "start">> {
  const { id, env, run } = params;
  const errand = { spec: params, env, signal: call.signal, followsRun: run?.after !== undefined };
  const { options, notices } = await place(remote, errand, fleet);
  remote.claim(id);
  const started = await forward(remote, "start", {
    ...params,
    ...options,
    run: run && { ...run, outputInodes: undefined },
  }, call);
  if (started.id !== id) throw failure("failed", "badAnswer", remote.name);
  return { ...started, notices: [...notices, ...started.notices ?? []] };
}

/** The project's own config can name the agent, so it is sent first. */
export async function fallbackOrder(
  remote: Remote,
  params: Params<DaemonApi, "lineup">,
  call: Call,
  fleet: Fleet,
): Promise<Result<DaemonApi, "lineup">> {
  const [{ remoteDir, env, agent, line, fallback }, { signal }] = [params, call];
  const needsProject = remoteDir === undefined && ((agent ?? line) === undefined || fallback?.length !== 0);
  const { dir } = needsProject && repositoryRoot(params.dir)
    ? await sendFolder(remote, { dir: params.dir, env, signal }, fleet)
    : { dir: await remote.link.call("findDir", { dir: remoteDir ?? "." }, signal) };
  return await forward(remote, "lineup", { ...params, dir }, call);
}

export async function addRun(
  method: "queueAdd" | "scheduleAdd",
  remote: Remote,
  params: Params<DaemonApi, "queueAdd">,
  call: Call,
  fleet: Fleet,
): Promise<unknown> {
  const { spec, env, after } = params;
  if (spec.output !== undefined) throw failure("usage", "onlyOneOf", "--on, --output");
  const { options } = await place(remote, { spec, env, signal: call.signal, followsRun: after !== undefined }, fleet);
  return await forward(remote, method, { ...params, spec: { ...spec, ...options } }, call);
}
