// Changes a checkout's files so that the change happens either whole or not at all, whatever is killed. The plan is
// stored in the checkout's git folder first, and whoever finds one there finishes it or rolls it back.
import { dirname, join } from "node:path";
import { randomHex } from "../../core/ids.ts";
import { ifPresent, namesIn, removeIfPresent, replaceFile } from "../../os/files.ts";
import { git, GitError, runGit, type RunOptions } from "../../os/git.ts";
import { killTree, ORPHAN_GRACE_MS } from "../../os/process/process_tree.ts";
import { withSessionMark } from "../../os/self.ts";
import { appendLine } from "../../store/line_file.ts";
import type { GitOptions } from "../types.ts";
import { lstatOrNull, withTempDir } from "./disk.ts";
import { withFolderLock } from "./folder_lock.ts";
import { decodeName, joinRaw, parseNameStatus, records } from "./names.ts";
import { commitAt, currentBranch, isAncestor, updateRefs } from "./refs.ts";
import type { Checkout } from "./repository.ts";
import { withIndexFile } from "./scratch_index.ts";
import { removeLocksThatStay } from "./stale_locks.ts";

const PLAN_FILE = "codemonkey-update.json";
/** Git locks the index as it starts, so a lock that is created later than this is somebody else's. */
const GIT_START_MS = 30_000;

/** What is left to do once the files are written. Each step can be repeated. */
export interface Completion {
  /** Commands of `update-ref`, without old values. */
  refs?: string[];
  renames?: [from: string, to: string][];
  removals?: string[];
  writes?: [path: string, text: string][];
  appends?: [path: string, line: string][];
}

export interface FileUpdate {
  /** Git trees. With `movesHead`, they are commits. */
  from: string;
  to: string;
  /** Set if writing the files also updates the index and HEAD, as a fast-forward does. */
  movesHead?: true;
  completion: Completion;
}

export interface FileChange {
  status: string;
  /** The raw path (see `names.ts`). */
  path: string;
}

interface Plan extends FileUpdate {
  /** The session mark of the programs that write the files. */
  mark: string;
  at: number;
  /** The variables that git needs to find the trees. */
  variables: RunOptions["variables"];
  changes: (FileChange & { stamp: string })[];
  isWritten: boolean;
}

/** How an update was cut short: git reported an error, git was killed, or the process that ran git was. */
type End = "failed" | "killed" | "abandoned";

export async function changesBetween(
  dir: string,
  from: string,
  to: string,
  options: RunOptions,
): Promise<FileChange[]> {
  return parseNameStatus(
    await records(dir, ["diff-tree", "-r", "-z", "--name-status", "--no-renames", from, to], options),
  );
}

/** A rewritten file often has the same inode and size, so its time is needed. Deno gives ctime in whole seconds. */
function stampOf(root: string, path: string): string {
  const info = lstatOrNull(join(root, decodeName(path)));
  return info && !info.isDirectory ? `${info.ino} ${info.size} ${info.mode} ${info.mtime?.getTime()}` : "";
}

/** Whether a file is as git leaves it at some point of writing it: missing, partly written, or whole. */
async function isFromGit(
  root: string,
  { status, path }: FileChange,
  to: string,
  options: RunOptions,
): Promise<boolean> {
  const name = decodeName(path);
  const info = lstatOrNull(join(root, name));
  if (!info?.isFile) return true;
  if (status === "D") return false;
  const args = ["cat-file", "--filters", `${to}:${name}`];
  const whole = await runGit(root, args, { ...options, maxBytes: info.size }).catch(() => null);
  return whole?.stdout.equals(Deno.readFileSync(join(root, name))) ?? info.size === 0;
}

/** `mayBeEdited` means that a person has had time to change the files since, and such changes are kept. */
async function rollBack({ root }: Checkout, plan: Plan, mayBeEdited: boolean, options: RunOptions): Promise<void> {
  const written: FileChange[] = [];
  for (const change of plan.changes.filter(({ path, stamp }) => stampOf(root, path) !== stamp)) {
    if (!mayBeEdited || await isFromGit(root, change, plan.to, options)) written.push(change);
  }
  for (const { path } of written.filter(({ status }) => status === "A")) {
    const file = join(root, decodeName(path));
    if (!lstatOrNull(file)?.isDirectory) removeIfPresent(file);
    for (let dir = dirname(file); dir !== root && lstatOrNull(dir)?.isDirectory && !namesIn(dir).length;) {
      Deno.removeSync(dir);
      dir = dirname(dir);
    }
  }
  if (!written.length) return;
  await withTempDir(async (dir) => {
    const scratch = withIndexFile(join(dir, "index"), options);
    await git(root, ["read-tree", plan.from], scratch);
    const input = joinRaw(written.filter(({ status }) => status !== "A").map(({ path }) => path));
    await git(root, ["checkout-index", "--force", "-z", "--stdin"], { ...scratch, input });
  });
  if (!plan.movesHead) return;
  const input = joinRaw(plan.changes.map(({ path }) => `:(literal)${path}`));
  await git(root, ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD"], { ...options, input });
}

async function complete({ root }: Checkout, completion: Completion, options: RunOptions): Promise<void> {
  const { refs = [], renames = [], removals = [], writes = [], appends = [] } = completion;
  if (refs.length) await updateRefs(root, refs, "update", options);
  for (const [from, to] of renames) ifPresent(() => Deno.renameSync(from, to));
  for (const path of removals) removeIfPresent(path);
  // The session's folder may have been pruned since.
  for (const [path, line] of appends) ifPresent(() => appendLine(path, line, { once: true }));
  for (const [path, text] of writes) ifPresent(() => replaceFile(path, text));
}

/** Removes the locks that a killed git has left. */
async function removeStaleLocks(checkout: Checkout, plan: Plan, options: RunOptions): Promise<void> {
  const { root, gitDir, privateGitDir } = checkout;
  const refs = [
    `refs/heads/${await currentBranch(root, options)}`,
    ...(plan.completion.refs ?? []).map((command) => command.split(" ")[1]!),
  ];
  const index = join(privateGitDir, "index.lock");
  const indexLockedAt = (lstatOrNull(index)?.birthtime ?? lstatOrNull(index)?.mtime)?.getTime() ?? Infinity;
  await removeLocksThatStay([
    ...plan.movesHead && indexLockedAt < plan.at + GIT_START_MS ? [index] : [],
    ...["HEAD.lock", "ORIG_HEAD.lock"].map((name) => join(privateGitDir, name)),
    ...refs.map((ref) => join(gitDir, `${ref}.lock`)),
  ]);
}

/** Brings an update that was cut short to an end. Returns whether it has taken effect. */
async function settle(checkout: Checkout, plan: Plan, end: End, { env }: GitOptions): Promise<boolean> {
  const { root, privateGitDir } = checkout;
  const options = { env, variables: plan.variables };
  await killTree({ sessionId: plan.mark, home: privateGitDir, ancestors: [] }, ORPHAN_GRACE_MS);
  if (end !== "failed") await removeStaleLocks(checkout, plan, options);
  const head = plan.movesHead ? await commitAt(root, "HEAD", options) : null;
  const isDone = plan.isWritten || head !== null && await isAncestor(root, plan.to, head, options);
  if (isDone) await complete(checkout, plan.completion, options);
  // If a person has moved on to another commit since, the files are theirs.
  else if (!head || head === plan.from) await rollBack(checkout, plan, end === "abandoned", options);
  removeIfPresent(join(privateGitDir, PLAN_FILE));
  return isDone;
}

function withUpdateLock(checkout: Checkout, action: (planFile: string) => Promise<unknown>): Promise<unknown> {
  const { privateGitDir } = checkout;
  const waitsUntil = new AbortController().signal;
  return withFolderLock(privateGitDir, () => action(join(privateGitDir, PLAN_FILE)), { waitsUntil });
}

/** Finishes or rolls back an update whose process was killed, if there is one. */
export async function finishInterruptedUpdate(checkout: Checkout, options: GitOptions): Promise<void> {
  if (!lstatOrNull(join(checkout.privateGitDir, PLAN_FILE))) return;
  await withUpdateLock(checkout, async (file) => {
    const text = ifPresent(() => Deno.readTextFileSync(file));
    if (text) await settle(checkout, JSON.parse(text), "abandoned", options);
  });
}

/** Calls `write` to take the files from one tree to another. If that fails, they are put back, and its error is thrown. */
export async function updateFiles(
  checkout: Checkout,
  update: FileUpdate & { changes: FileChange[] },
  write: (options: RunOptions) => Promise<unknown>,
  options: RunOptions,
): Promise<void> {
  await withUpdateLock(checkout, async (file) => {
    const changes = update.changes.map((change) => ({ ...change, stamp: stampOf(checkout.root, change.path) }));
    const [mark, { variables }] = [`update_${randomHex(12)}`, options];
    const plan: Plan = { ...update, mark, at: Date.now(), variables, changes, isWritten: false };
    replaceFile(file, JSON.stringify(plan), { durable: true });
    const marked = { ...options, env: withSessionMark(mark, options.env) };
    try {
      await write(marked);
      replaceFile(file, JSON.stringify(Object.assign(plan, { isWritten: true })));
      await complete(checkout, plan.completion, marked);
      Deno.removeSync(file);
    } catch (error) {
      const wasKilled = error instanceof GitError && (error.exitCode ?? Infinity) > 128;
      if (!await settle(checkout, plan, wasKilled ? "killed" : "failed", options)) throw error;
    }
  });
}
