import assert from "node:assert/strict";
import { join } from "node:path";
import { snapshotOf } from "../../lib/worktree/diff/snapshot.ts";
import { diffOf } from "../../lib/worktree/diff/session_diff.ts";
import { diffSince, test, write } from "./fixture.ts";

const GIT_FILES = "find .git -type f -exec cksum {} + | sort";

test("a diff is the same live and ended, and writes nothing to the repository", async (f) => {
  const s = await f.start("git mv a moved; git commit -qm mv; echo 2 >> b; rm src/c; printf '\\0' > bin; touch .env");
  f.sh(f.repo, "git config diff.external false; git config color.ui always");
  const before = f.sh(f.repo, GIT_FILES);
  const live = await diffOf(s.worktree, f.options);
  assert.equal(f.sh(f.repo, GIT_FILES), before);
  assert.ok(live.status === "ok");
  assert.deepEqual(live.files, [
    { path: "b", change: "modified", from: null, added: 1, removed: 0 },
    { path: "bin", change: "added", from: null, added: null, removed: null },
    { path: "moved", change: "renamed", from: "a", added: 0, removed: 0 },
    { path: "src/c", change: "deleted", from: null, added: 0, removed: 1 },
  ]);
  assert.match(live.patch, /^\+2$/m);
  await s.save();
  assert.deepEqual(await diffOf(s.worktree, f.options), live);
  f.sh(f.repo, `git branch -D ${s.branch}`);
  assert.deepEqual(await diffOf(s.worktree, f.options), { status: "no-branch" });
});

test("a long patch is cut at a line, and says so", async (f) => {
  const s = await f.start();
  write(s.path, { long: `${"x".repeat(99)}\n`.repeat(60_000) });
  const diff = await diffOf(s.worktree, f.options);
  assert.ok(diff.status === "ok" && diff.truncated && diff.patch.endsWith("x\n"));
  assert.equal(diff.files[0]?.added, 60_000);
});

test("snapshots show only what changed between them, and write nothing to the repository", async (f) => {
  f.sh(f.repo, "git config core.splitIndex true; echo earlier > a; echo earlier > loose; git add a");
  write(f.repo, { huge: "x".repeat(9 * 1024 * 1024) });
  const before = f.sh(f.repo, GIT_FILES);
  const store = { store: join(f.root, "store") };
  const start = (await snapshotOf(join(f.repo, "src"), store, f.options))!;
  f.sh(f.repo, "echo later >> loose; echo new > d; echo small > huge");
  const live = await diffSince(start, null, f.options);
  assert.ok(live.status === "ok");
  assert.deepEqual([live.files.map(({ path }) => path), live.skipped], [["d", "loose"], ["huge"]]);
  const end = await snapshotOf(f.repo, store, f.options);
  write(f.repo, { b: "afterwards" });
  assert.deepEqual(await diffSince(start, end, f.options), live);
  assert.equal(f.sh(f.repo, GIT_FILES), before);
});

test("a snapshot needs a repository, but no commit", async (f) => {
  const store = { store: join(f.root, "store") };
  assert.equal(await snapshotOf(f.root, store, f.options), null);
  f.sh(f.root, "git init -q empty");
  const start = (await snapshotOf(join(f.root, "empty"), store, f.options))!;
  write(f.root, { "empty/x": "x" });
  const diff = await diffSince(start, null, f.options);
  assert.ok(diff.status === "ok" && diff.files.length === 1);
});

const USER_GOES_ON = "echo user > theirs; echo user >> b; git add .; git commit -qm user";
const OWN = "echo own >> a; git commit -qam own";
const TAKING_IN = {
  "a merge": `${OWN}; git merge -q --no-edit main`,
  "an unfinished merge": `${OWN}; git merge -q --no-commit main`,
  "a rebase": `${OWN}; echo more >> a; git commit -qam more; git rebase -q main`,
  "a fast-forward": `git merge -q main; ${OWN}`,
  "a branch on the side": `git switch -qc side main; ${OWN}; git switch -q -; git merge -q side`,
};

async function changed(f, s) {
  const diff = await diffOf(s.worktree, f.options);
  return diff.files.map(({ path }) => path);
}

for (const [how, script] of Object.entries(TAKING_IN)) {
  test(`what came from the user by ${how} is not the session's work, before or after it is merged`, async (f) => {
    f.sh(f.repo, "git config core.logAllRefUpdates false");
    const s = await f.start();
    f.sh(f.repo, USER_GOES_ON);
    f.sh(s.path, `${script}; echo staged > loose; git add loose; echo later >> loose`);
    const live = await diffOf(s.worktree, f.options);
    assert.deepEqual(await changed(f, s), ["a", "loose"]);
    await s.save();
    assert.deepEqual(await diffOf(s.worktree, f.options), live);
    f.sh(f.repo, "git switch -qc elsewhere HEAD~");
    assert.deepEqual(await diffOf(s.worktree, f.options), live);
    f.sh(f.repo, `git switch -q main; git merge -q ${s.branch}; git reflog expire --expire=now --all`);
    assert.deepEqual(await diffOf(s.worktree, f.options), live);
  });
}

test("work that was merged, and came back with the user's, is still the session's", async (f) => {
  const s = await f.start(OWN);
  for (const round of [1, 2]) {
    f.sh(f.repo, `git merge -q ${s.branch}; echo user >> b; echo ${round} > theirs; git add .; git commit -qm user`);
    f.sh(s.path, `git merge -q main; touch own${round}; git add .; git commit -qm own`);
  }
  const before = f.sh(f.repo, GIT_FILES);
  assert.deepEqual(await changed(f, s), ["a", "own1", "own2"]);
  assert.equal(f.sh(f.repo, GIT_FILES), before);
  await s.save();
  assert.deepEqual(await changed(f, s), ["a", "own1", "own2"]);
});

test("what was pulled from the remote is not the session's work, and what it pushed there is", async (f) => {
  f.sh(f.root, `git clone -q --bare "my repo" remote; git clone -q remote other; cd other; ${USER_GOES_ON}`);
  f.sh(f.repo, "git remote add origin ../remote; git fetch -q; git branch -qu origin/main; git -C ../other push -q");
  const remote = join(f.root, "remote");
  const s = await f.start(`git remote set-url origin ${remote}; ${OWN}; git pull -q --rebase origin main`);
  assert.deepEqual(await changed(f, s), ["a"]);
  f.sh(s.path, "git push -q origin HEAD:main");
  assert.deepEqual(await changed(f, s), ["a"]);
});
