import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createWorktree, discardWorktree } from "../../lib/worktree/create/create.ts";
import { hiddenRef, sessionIdOf } from "../../lib/worktree/git/refs.ts";
import { IS_LINUX } from "../support/platform.ts";
import { assertRemoved, read, test, write } from "./fixture.ts";

const DIVERGE = "git branch other; echo ours > a; git commit -qam ours; git checkout -q other; echo theirs > a;" +
  "git commit -qam theirs; git checkout -q -";

test("committed, staged, modified, deleted and untracked work can all be recovered", async (f) => {
  const s = await f.start("echo 1 > a; git commit -qam one; echo 2 > b; git add b; echo 3 > b; echo 4 > d; rm -r src");
  const before = f.state();
  const saved = await s.save();
  assertRemoved(saved);
  assert.equal(saved.commit, f.sh(f.repo, `git rev-parse ${s.branch}`));
  assert.deepEqual(["a", "b", "d"].map((name) => f.show(s.branch, name)), ["1", "3", "4"]);
  assert.equal(f.show(`${s.branch}~`, "b"), "2");
  assert.equal(f.sh(f.repo, `git ls-tree ${s.branch} src`), "");
  assert.deepEqual([existsSync(s.path), f.state(), (await s.save()).status], [false, before, "absent"]);
});

test("a session that changed nothing makes no commit", async (f) => {
  const saved = await (await f.start()).save();
  assert.deepEqual(saved, {
    status: "removed",
    commit: null,
    rescued: [],
    switchedTo: null,
    movedIgnored: [],
    unchanged: true,
  });
});

test("hooks, signing and stale locks do not get in the way", async (f) => {
  const s = await f.start(`echo new > a; own=$(git rev-parse --git-dir); touch "$own/index.lock" "$own/HEAD.lock"`);
  for (const hook of ["pre-commit", "reference-transaction", "post-index-change"]) {
    write(s.gitDir, { [`hooks/${hook}`]: `#!/bin/sh\ntouch '${f.root}/ran'; exit 1` });
  }
  f.sh(f.repo, "chmod +x .git/hooks/*; git config commit.gpgSign true; git config gpg.program false");
  write(s.gitDir, { [`refs/heads/${s.branch}.lock`]: "" });
  assertRemoved(await s.save());
  assert.deepEqual([f.show(s.branch, "a"), existsSync(`${f.root}/ran`)], ["new", false]);
});

test("commits on a detached HEAD continue the branch", async (f) => {
  const s = await f.finished("git checkout -q --detach; echo 1 > a; git commit -qam one; echo 2 > b");
  assert.deepEqual([f.show(s.branch, "a"), f.show(s.branch, "b")], ["1", "2"]);
});

test("detached commits that the agent abandoned are rescued", async (f) => {
  const s = await f.start("git checkout -q --detach; echo 1 > a; git commit -qam one; git checkout -q -");
  assert.deepEqual((await s.save()).rescued.map((branch) => f.show(branch, "a")), ["1"]);
});

test("a branch that the agent switched to is not moved", async (f) => {
  const s = await f.start(`${DIVERGE}; git checkout -q other; echo left > b`);
  const saved = await s.save();
  assertRemoved(saved);
  assert.deepEqual([saved.switchedTo, f.show("other", "b"), f.show(s.branch, "a")], ["other", "b", "ours"]);
  assert.deepEqual(saved.rescued.map((branch) => f.show(branch, "b")), ["left"]);
});

test("the session's branch is not moved under a user who has checked it out", async (f) => {
  const s = await f.start("git checkout -q --detach; echo left > b");
  f.sh(f.repo, `git checkout -q ${s.branch}`);
  const before = f.state();
  assert.deepEqual((await s.save()).rescued.map((branch) => f.show(branch, "b")), ["left"]);
  assert.equal(f.state(), before);
});

for (const operation of ["merge", "cherry-pick"]) {
  test(`an unfinished ${operation} is saved as it stands`, async (f) => {
    const s = await f.finished(`${DIVERGE}; git ${operation} other || echo half >> a`);
    assert.match(f.show(s.branch, "a"), /ours\n=+\ntheirs\n.*\nhalf/);
  });
}

test("an unfinished rebase keeps the branch, the half-made work and the autostash", async (f) => {
  const s = await f.start(`${DIVERGE}; echo stashed > b; git rebase --autostash other || echo half > a`);
  const saved = await s.save();
  assertRemoved(saved);
  assert.equal(f.show(s.branch, "a"), "ours");
  const rescued = saved.rescued.map((branch) => `${f.show(branch, "a")} ${f.show(branch, "b")}`);
  assert.deepEqual(rescued.sort(), ["half b", "ours stashed"]);
});

test("changes that index flags hide are saved", async (f) => {
  const s = await f.finished(
    "git update-index --skip-worktree a; git update-index --assume-unchanged b; echo 1 >a; echo 2 >b",
  );
  assert.deepEqual([f.show(s.branch, "a"), f.show(s.branch, "b")], ["1", "2"]);
});

test("what a sparse checkout leaves out is not taken for deleted", async (f) => {
  const s = await f.finished("git sparse-checkout init --cone; test ! -e src; mkdir out; echo 1 > out/x");
  assert.deepEqual([f.show(s.branch, "src/c"), f.show(s.branch, "out/x")], ["c", "1"]);
});

test("odd names, and files that became folders or links, are saved", async (f) => {
  const s = await f.start("rm -r a src; mkdir a; echo 1 > a/x; ln -s a src");
  const names = ["-rf", ":(top)x", "*", "two\nlines", 'q"\t', "模块", " "];
  write(s.path, Object.fromEntries(names.map((name) => [name, "odd"])));
  if (IS_LINUX) f.sh(s.path, `echo raw > "$(printf 'z\\377')"`);
  assertRemoved(await s.save());
  for (const name of names) assert.equal(f.show(s.branch, name), "odd");
  assert.deepEqual([f.show(s.branch, "a/x"), f.show(s.branch, "src")], ["1", "a"]);
  if (IS_LINUX) assert.match(f.sh(f.repo, `git ls-tree ${s.branch}`), /z\\377/);
});

test("ignored files are kept without overwriting", async (f) => {
  const s = await f.start();
  write(s.path, { ".env": "new", "dist/x": "x", "dist/.DS_Store": "", "own/.gitignore": "*", "own/z": "z" });
  write(s.keptDir, { ".env": "old" });
  const saved = await s.save();
  assertRemoved(saved);
  assert.deepEqual(saved.movedIgnored, [".env.1", "dist", "own/.gitignore", "own/z"]);
  assert.deepEqual([".env", ".env.1", "dist/x"].map((name) => read(s.keptDir, name)), ["old", "new", "x"]);
});

test("a branch that was deleted by hand is made again, with its commits", async (f) => {
  const s = await f.start("echo 1 > a; git commit -qam one; echo 2 > b");
  f.sh(f.repo, `git update-ref -d refs/heads/${s.branch}`);
  assertRemoved(await s.save());
  assert.deepEqual([f.show(`${s.branch}~`, "a"), f.show(s.branch, "b")], ["1", "2"]);
});

test("the detached commits of a tree that was deleted by hand are rescued", async (f) => {
  const s = await f.start("git checkout -q --detach; echo 1 > a; git commit -qam one");
  Deno.removeSync(s.path, { recursive: true });
  const { status, rescued } = await s.save();
  assert.deepEqual([status, rescued.map((branch) => f.show(branch, "a"))], ["absent", ["1"]]);
});

test("a checkout or a removal that was cut short is not saved as deletions", async (f) => {
  for (const cut of [`rm "$own/index"`, `touch "$own/codemonkey-incomplete"`]) {
    const saved = await (await f.start(`own=$(git rev-parse --git-dir); ${cut}; rm a`)).save();
    assertRemoved(saved);
    assert.equal(saved.commit, null);
  }
});

test("two saves at once save once", async (f) => {
  const s = await f.start("echo 1 > a");
  assert.deepEqual((await Promise.all([s.save(), s.save()])).map(({ status }) => status).sort(), ["absent", "removed"]);
});

test("ignored files and repositories beside a force-added file are kept", async (f) => {
  const s = await f.finished(
    "mkdir dist; echo 1 > dist/in; echo 2 > dist/out; git add -f dist/in; git init -q dist/r; echo 3 > d; git add -N d",
  );
  assert.deepEqual([f.show(s.branch, "dist/in"), read(s.keptDir, "dist/out"), f.show(s.branch, "d")], [
    "1",
    "2\n",
    "3",
  ]);
  assert.ok(existsSync(`${s.keptDir}/dist/r/.git/HEAD`));
});

test("a session that was started from another session's tree outlives it", async (f) => {
  const parent = await f.start();
  const child = await f.plan(parent.path);
  await createWorktree(child.worktree, child.dir, f.options);
  write(child.path, { a: "child" });
  assertRemoved(await parent.save());
  assertRemoved(await child.save());
  assert.equal(f.show(child.branch, "a"), "child");
});

const LOCK_AS_WORKTREE_ADD = `echo initializing > "$(git rev-parse --git-dir)/locked"`;

test("the locks of a killed git stop neither a save nor a resume", async (f) => {
  const lockRefs = (s) =>
    write(s.gitDir, { [`refs/heads/${s.branch}.lock`]: "", [`${hiddenRef(sessionIdOf(s), "removed")}.lock`]: "" });
  for (const script of [":", "echo new > a"]) {
    const s = await f.start(`${script}; ${LOCK_AS_WORKTREE_ADD}`);
    lockRefs(s);
    const saved = await s.save();
    assertRemoved(saved);
    assert.equal(saved.unchanged ?? false, script === ":");
    lockRefs(s);
    await f.resume(s);
    assert.equal(read(s.path, "a"), script === ":" ? "a\n" : "new\n");
  }
});

test("a worktree that a killed git had not finished adding can be discarded", async (f) => {
  const s = await f.start(LOCK_AS_WORKTREE_ADD);
  await discardWorktree(s.worktree, f.options);
  assert.deepEqual([existsSync(s.path), f.sh(f.repo, "git branch")], [false, "* main"]);
});

test("a worktree record that a killed git left half written is removed, and the session resumes", async (f) => {
  const s = await f.finished("echo new > a");
  for (const cutShort of ['"$own/commondir"', '"$own/HEAD"', ".git", '"$own/gitdir"; rm .git']) {
    f.sh(f.repo, `git worktree add -q --no-checkout '${s.path}' ${s.branch}`);
    f.sh(s.path, `${LOCK_AS_WORKTREE_ADD}; own=$(git rev-parse --git-dir); : > ${cutShort}`);
    assert.equal((await s.save()).status, "absent");
    await f.resume(s);
    assert.equal(read(s.path, "a"), "new\n");
    assertRemoved(await s.save());
  }
});

test("a session resumes after a killed git had hidden its branch without deleting it", async (f) => {
  const s = await f.finished(":");
  f.sh(f.repo, `git branch ${s.branch} main`);
  await f.resume(s);
  assert.equal(f.sh(s.path, "git branch --show-current"), s.branch);
});
