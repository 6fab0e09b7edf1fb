// Where a session starts, what a merge lands, and how the user's branch gets into the session.
import assert from "node:assert/strict";
import { dropBranch } from "../../lib/worktree/branch/drop_branch.ts";
import { followRename, removeBranch } from "../../lib/worktree/branch/session_branch.ts";
import { reopenWorktree } from "../../lib/worktree/create/create.ts";
import { diffOf } from "../../lib/worktree/diff/session_diff.ts";
import { checkoutAt } from "../../lib/worktree/git/repository.ts";
import { mergeInto } from "../../lib/worktree/merge/merge.ts";
import { syncWorktree, targetOf } from "../../lib/worktree/merge/sync.ts";
import { saveWorktree } from "../../lib/worktree/save/save.ts";
import { isMerged, read, test } from "./fixture.ts";

const subjects = (f, ref = "HEAD") => f.sh(f.repo, `git log --topo-order --format=%s ${ref}`).split("\n");
const branches = (f) => f.sh(f.repo, "git branch --format='%(refname:short)'").split("\n");
const changed = async (f, s) => (await diffOf(s.worktree, f.options)).files.map(({ path }) => path);

async function sync(f, { worktree, path }, conflicts = []) {
  const [tree, target] = [await checkoutAt(path, f.options), await targetOf(worktree, undefined, f.options)];
  return syncWorktree(
    worktree,
    { tree, target, title: "Task", conflicts, confined: false, completionFor: () => ({}) },
    f.options,
  );
}

test("a merge refuses commits that the diff does not show, and a squash takes only the diff", async (f) => {
  f.sh(f.repo, "git checkout -qb feature; echo 1 >b; git commit -qam 'Half a feature'");
  const s = await f.finished("echo 1 >a");
  f.sh(f.repo, "git checkout -q main");
  const before = f.state();
  const refused = await mergeInto(s.worktree, f.options);
  assert.partialDeepStrictEqual(refused, { status: "foreign-commits", into: "main", count: 1 });
  assert.deepEqual([/^\w+ Half a feature$/.test(refused.commits[0]), f.state()], [true, before]);
  await mergeInto(s.worktree, f.options, { squash: true, title: "Task" });
  assert.deepEqual([subjects(f), read(f.repo, "a"), read(f.repo, "b")], [["Task", "first"], "1\n", "b\n"]);
});

test("commits are named after the task, and nothing new adds none", async (f) => {
  const s = await f.start("echo 1 >a");
  const merge = async (request = {}) => (await mergeInto(s.worktree, f.options, { title: "Task", ...request })).status;
  assert.equal(await merge(), "merged");
  f.sh(s.path, "git commit -qam 'The same, committed'");
  assert.deepEqual([await merge(), await merge({ squash: true })], ["nothing", "nothing"]);
  f.sh(s.path, "echo 2 >a; git commit -qam Second");
  assert.equal(await merge({ message: "Mine" }), "merged");
  assert.deepEqual([subjects(f)[0], subjects(f).filter((subject) => /cm_/.test(subject))], ["Mine", []]);
  const untitled = await f.finished("echo 1 >b; echo 1 >src/c");
  assert.equal(subjects(f, untitled.branch)[0], "Update b, c");
});

test("a session is squashed again and again without conflicting with itself, and then counts as merged", async (f) => {
  const s = await f.start();
  for (const round of [1, 2, 3]) {
    f.sh(s.path, `echo ${round} >a${round === 2 ? "; git commit -qam mine" : ""}`);
    f.sh(f.repo, `echo ${round} >b; git commit -qam theirs`);
    if (round === 3) assert.equal((await sync(f, s)).status, "synced");
    assert.equal((await mergeInto(s.worktree, f.options, { squash: true, title: "Task" })).status, "merged");
  }
  assert.deepEqual([subjects(f).join(), read(f.repo, "a")], ["Task,theirs,".repeat(3) + "first", "3\n"]);
  assert.deepEqual(await changed(f, s), ["a"]);
  await s.save();
  f.sh(f.repo, "echo 4 >a; git commit -qam later");
  assert.equal(await isMerged(s.worktree, s, f.options), true);
  await dropBranch(s.worktree, f.options);
  assert.equal(f.sh(f.repo, "git for-each-ref --format='%(refname)'"), "refs/heads/main");
});

test("a session that builds on a squashed one does not conflict with it", async (f) => {
  const first = await f.finished("echo 1 >a");
  const second = await f.start("echo 2 >a", undefined, { after: { worktree: first.worktree } });
  for (const { worktree } of [first, second]) {
    assert.equal((await mergeInto(worktree, f.options, { squash: true })).status, "merged");
  }
  assert.equal(read(f.repo, "a"), "2\n");
});

test("a merge takes only the tree that the diff gave, which covers files too large to show", async (f) => {
  const s = await f.start("echo 1 >a; head -c 9000000 /dev/zero >large");
  const { tree, skipped } = await diffOf(s.worktree, f.options);
  f.sh(s.path, "cp large copy; echo >>large");
  assert.deepEqual([skipped, (await mergeInto(s.worktree, f.options, { expect: tree })).status], [
    ["large"],
    "unexpected",
  ]);
  f.sh(s.path, "mv copy large");
  assert.equal((await mergeInto(s.worktree, f.options, { expect: tree })).status, "merged");
});

test("the check sees the merged result, is repeated if the user commits meanwhile, and its failure changes nothing", async (f) => {
  const s = await f.finished("echo 1 >a");
  const before = f.state();
  await assert.rejects(mergeInto(s.worktree, f.options, { check: () => Promise.reject(new Error("red")) }), /red/);
  assert.equal(f.state(), before);
  const seen = [];
  const check = ({ commit }) => {
    if (seen.push(f.show(commit, "a") + f.show(commit, "b")) === 1) f.sh(f.repo, "echo 2 >b; git commit -qam two");
  };
  assert.deepEqual([(await mergeInto(s.worktree, f.options, { check })).status, seen], ["merged", ["1b", "12"]]);
});

test("merges into one checkout go one at a time", async (f) => {
  const sessions = [await f.finished("echo 1 >a"), await f.finished("echo 1 >b"), await f.finished("echo 1 >d")];
  const counts = [];
  const check = ({ commit }) => counts.push(f.sh(f.repo, `git rev-list --count ${commit}`));
  await Promise.all(sessions.map(({ worktree }) => mergeInto(worktree, f.options, { squash: true, check })));
  assert.deepEqual(counts, ["2", "3", "4"]);
});

test("a merge whose git is killed is rolled back, and the next one lands", async (f) => {
  const s = await f.finished("echo 1 >a; rm b; mkdir new; echo 1 >new/d; echo 1 >z");
  f.sh(f.repo, "echo 'z filter=bad' >.git/info/attributes; git config filter.bad.smudge 'kill -9 $PPID'");
  const before = f.state();
  await assert.rejects(mergeInto(s.worktree, f.options), /git was killed/);
  assert.equal(f.state(), before);
  f.sh(f.repo, "rm .git/info/attributes");
  assert.equal((await mergeInto(s.worktree, f.options)).status, "merged");
});

test("sync leaves conflicts as git would, and the merge waits until the markers are gone", async (f) => {
  const s = await f.start("echo mine >a; echo 1 >new");
  assert.equal((await sync(f, s)).status, "up-to-date");
  f.sh(f.repo, "echo theirs >a; echo 2 >b; git commit -qam two");
  const { conflicts } = await sync(f, s);
  assert.deepEqual([conflicts, f.sh(s.path, "git status --porcelain")], [["a"], "UU a\nM  b"]);
  assert.equal(read(s.path, "a"), "<<<<<<< HEAD\nmine\n=======\ntheirs\n>>>>>>> main\n");
  assert.deepEqual(await mergeInto(s.worktree, f.options, { conflicts }), { status: "unresolved", files: ["a"] });
  await assert.rejects(sync(f, s, conflicts), /markers are still in a/);
  f.sh(s.path, "echo both >a");
  assert.deepEqual(await changed(f, s), ["a", "new"]);
  await mergeInto(s.worktree, f.options, { conflicts, squash: true, title: "Task" });
  assert.deepEqual([subjects(f), read(f.repo, "a")], [["Task", "two", "first"], "both\n"]);
  await s.save();
  assert.equal(await isMerged(s.worktree, s, f.options), true);
});

test("a sync that is refused or fails changes nothing", async (f) => {
  const s = await f.start("echo 1 >a; git add a; mkdir dist; echo mine >dist/x");
  f.sh(f.repo, "mkdir dist; echo 2 >dist/x; echo 2 >b; echo 2 >z; git add -f .; git commit -qm two");
  let before = f.state(s.path);
  await assert.rejects(sync(f, s), /would be overwritten: dist\/x/);
  assert.equal(f.state(s.path), before);
  f.sh(s.path, "rm -r dist");
  f.sh(
    f.repo,
    `echo 'z filter=bad' >.git/info/attributes; git config filter.bad.smudge 'case $PWD in */worktree) kill -9 $PPID; esac; cat'`,
  );
  before = f.state(s.path);
  await assert.rejects(sync(f, s), /git was killed/);
  assert.equal(f.state(s.path), before);
});

test("a session starts from a ref, on a named branch, or continues one that is never removed", async (f) => {
  f.sh(
    f.repo,
    "git tag old; echo 2 >b; git commit -qam two; git checkout -qb topic; echo 1 >d; git add d; git commit -qm d; git checkout -q main",
  );
  const named = await f.start("echo 1 >a", undefined, { base: "old", branch: "fix/a" });
  assert.deepEqual([read(named.path, "b"), await changed(f, named)], ["b\n", ["a"]]);
  await named.save();
  assert.equal(await isMerged(named.worktree, named, f.options), false);

  const continued = await f.start("echo 2 >d", undefined, { branch: "topic" });
  assert.deepEqual(await changed(f, continued), ["d"]);
  await assert.rejects(f.plan(f.repo, { branch: "topic" }), /topic is checked out in/);
  await continued.save();
  await removeBranch(continued.worktree, f.options);
  assert.equal(f.show("topic", "d"), "1");
  await f.resume(continued);
  assert.equal(f.show("topic", "d"), "2");
  await continued.save();
  await dropBranch(continued.worktree, f.options);
  assert.deepEqual(branches(f), ["fix/a", "main", "topic"]);
  for (const target of [{ branch: "a..b" }, { branch: "-f" }, { base: "nowhere" }, { base: "--all" }]) {
    await assert.rejects(f.plan(f.repo, target), /cannot be the name|not a commit/);
  }
});

test("a branch that is renamed stays the session's, but an older one of the same name does not become it", async (f) => {
  f.sh(f.repo, "git branch fix; GIT_COMMITTER_DATE='2020-01-01 00:00Z' git branch -m fix older");
  const s = await f.start("echo 1 >a; git branch -m nicer", undefined, { branch: "fix" });
  f.sh(f.repo, "git branch -m nicer nicest");
  const worktree = await followRename(s.worktree, f.options);
  const saved = await saveWorktree(worktree, s, f.options);
  assert.deepEqual([worktree.branch, saved.switchedTo, f.show("nicest", "a")], ["nicest", null, "1"]);
  f.sh(f.repo, "git branch -qD nicest");
  assert.equal((await followRename(s.worktree, f.options)).branch, "fix");
});

test("a removed branch comes back with a resume, under another name if its own is taken", async (f) => {
  const idle = await f.start();
  assert.deepEqual([(await idle.save()).unchanged, branches(f), await changed(f, idle)], [true, ["main"], []]);
  const s = await f.start(
    "git checkout -q --detach; git commit -qm stray --allow-empty; git checkout -q -; echo 1 >a",
    undefined,
    { branch: "fix" },
  );
  const { rescued } = await s.save();
  await removeBranch(s.worktree, f.options);
  assert.deepEqual([branches(f), await changed(f, s)], [["main"], ["a"]]);
  f.sh(f.repo, "git branch fix");
  const { branch } = await reopenWorktree(s.worktree, { dir: s.path, keptDir: s.keptDir }, f.options);
  assert.deepEqual([branches(f), read(s.path, "a"), f.show("fix", "a")], [
    [branch, ...rescued, "fix", "main"],
    "1\n",
    "a",
  ]);
});
