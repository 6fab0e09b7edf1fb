import assert from "node:assert/strict";
import { branchHasWork } from "../../lib/core/session/worktree.ts";
import { GitError } from "../../lib/os/git.ts";
import { createWorktree } from "../../lib/worktree/create/create.ts";
import { dropBranch } from "../../lib/worktree/branch/drop_branch.ts";
import { mergeInto } from "../../lib/worktree/merge/merge.ts";
import { unmergedWork } from "../../lib/worktree/branch/unmerged.ts";
import { isMerged, read, test } from "./fixture.ts";

test("a merge preserves the user's uncommitted work, and then the branch can be dropped", async (f) => {
  const s = await f.finished("echo 1 > a");
  f.sh(f.repo, "echo 2 > b; git commit -qam two; echo mine > src/c; git add src; echo loose > d");
  f.sh(f.repo, "git config branch.main.mergeOptions --squash; git config merge.ff false");
  assert.equal((await dropBranch(s.worktree, f.options)).status, "unmerged");
  const merge = await mergeInto(s.worktree, f.options);
  assert.ok(merge.status === "merged" && merge.into === "main" && !merge.fastForward);
  assert.deepEqual([read(f.repo, "a"), f.sh(f.repo, "git status --porcelain")], ["1\n", "M  src/c\n?? d"]);
  assert.equal((await mergeInto(s.worktree, f.options)).status, "nothing");
  assert.equal(await isMerged(s.worktree, s, f.options), true);
  assert.equal((await dropBranch(s.worktree, f.options)).status, "dropped");
  assert.equal((await dropBranch(s.worktree, f.options)).status, "absent");
});

const REFUSALS: [string, string, unknown][] = [
  ["a conflict", "echo 2 > a; git commit -qam two; echo mine > b", { status: "conflict", files: ["a"], into: "main" }],
  ["a modified file", "echo mine > a", { status: "checkout-dirty", files: ["a"] }],
  ["a deleted file", "rm a", { status: "checkout-dirty", files: ["a"] }],
  ["a hidden change", "git update-index --assume-unchanged a; echo mine >a", {
    status: "checkout-dirty",
    files: ["a"],
  }],
  ["an untracked file", "echo mine > d", { status: "checkout-dirty", files: ["d"] }],
  ["an ignored file", "mkdir dist; echo mine > dist/x", { status: "checkout-dirty", files: ["dist/x"] }],
  ["a lock", "touch .git/index.lock", { status: "checkout-busy", operation: "lock" }],
  ["a bisection", "git bisect start", { status: "checkout-busy", operation: "bisect" }],
  ["another history", "git checkout -q --orphan new; git commit -qm new", { status: "unrelated" }],
];
for (const [obstacle, script, expected] of REFUSALS) {
  test(`${obstacle} stops a merge, and the checkout is as it was`, async (f) => {
    const s = await f.finished("echo 1 > a; echo 1 > d; mkdir dist; echo 1 > dist/x; git add -f dist");
    f.sh(f.repo, script);
    const before = f.state();
    assert.deepEqual(await mergeInto(s.worktree, f.options), expected);
    assert.equal(f.state(), before);
  });
}

test("a merge that fails halfway is rolled back", async (f) => {
  const s = await f.finished("echo 1 > a; rm b; mkdir new; echo 1 > new/d; echo 1 > z");
  f.sh(f.repo, "echo 'z filter=bad' > .git/info/attributes; git config filter.bad.smudge false");
  f.sh(f.repo, "git config filter.bad.required true; echo mine > src/c");
  const before = f.state();
  await assert.rejects(mergeInto(s.worktree, f.options), GitError);
  assert.equal(f.state(), before);
});

test("a merge follows renames and the repository's merge attributes", async (f) => {
  f.sh(f.repo, "echo 'b merge=union' > .gitattributes; git add .; git commit -qm union");
  const s = await f.finished("echo 1 >> a; echo theirs >> b");
  f.sh(f.repo, "git mv a moved; echo ours >> b; git commit -qam ours");
  assert.equal((await mergeInto(s.worktree, f.options)).status, "merged");
  assert.deepEqual([read(f.repo, "moved"), read(f.repo, "b")], ["a\n1\n", "b\nours\ntheirs\n"]);
});

test("a live session is merged undisturbed, and its later changes merge on top", async (f) => {
  const s = await f.start("echo 1 > a; echo 1 > d");
  const before = f.state(s.path);
  const merge = await mergeInto(s.worktree, f.options);
  assert.ok(merge.status === "merged" && merge.live);
  assert.equal(f.state(s.path), before);
  assert.equal((await mergeInto(s.worktree, f.options)).status, "nothing");
  f.sh(s.path, "echo 2 > a; rm d");
  await s.save();
  assert.equal(await isMerged(s.worktree, s, f.options), false);
  assert.equal((await mergeInto(s.worktree, f.options)).status, "merged");
  assert.equal(f.sh(f.repo, "cat a; ls"), "2\na\nb\nsrc");
  assert.equal((await dropBranch(s.worktree, f.options)).status, "dropped");
  assert.equal(f.sh(f.repo, "git for-each-ref --format='%(refname)'"), "refs/heads/main");
});

test("a session that changed nothing after a live merge counts as merged", async (f) => {
  const s = await f.start("echo 1 > a");
  await mergeInto(s.worktree, f.options);
  await s.save();
  assert.equal(await isMerged(s.worktree, s, f.options), true);
});

test("a live session in the middle of an operation is not merged", async (f) => {
  const s = await f.start("git bisect start");
  assert.deepEqual(await mergeInto(s.worktree, f.options), { status: "session-busy", operation: "bisect" });
});

test("no changes and a squash merge count as merged, but undone commits do not", async (f) => {
  const idle = await f.finished(":");
  const squashed = await f.finished("echo 1 > a");
  const undone = await f.finished("echo 1 > b; git commit -qam one; git revert --no-edit HEAD");
  f.sh(f.repo, `git merge --squash ${squashed.branch}; git commit -qm squash; echo 2 > b; git commit -qam two`);
  const verdicts = await Promise.all([idle, squashed, undone].map((s) => isMerged(s.worktree, s, f.options)));
  assert.deepEqual(verdicts, [true, true, false]);
});

test("kept files are unmerged work unless the checkout has the same", async (f) => {
  const s = await f.finished("echo s > .env");
  assert.deepEqual(await unmergedWork(s.worktree, s, f.options), [{ kind: "ignored-files" }]);
  f.sh(f.repo, "echo s > .env");
  assert.equal(await isMerged(s.worktree, s, f.options), true);
});

test("rescued work and a branch that is checked out are not dropped", async (f) => {
  const strayed = await f.finished("git checkout -q --detach; echo 1 > a; git commit -qam one; git checkout -q -");
  assert.equal((await dropBranch(strayed.worktree, f.options)).status, "unmerged");
  const used = await f.finished("echo 1 > a");
  await mergeInto(used.worktree, f.options);
  f.sh(f.repo, `git checkout -q ${used.branch}`);
  assert.equal((await dropBranch(used.worktree, f.options)).status, "checked-out");
});

test("a folder that becomes a file does not take the user's ignored files with it", async (f) => {
  const s = await f.finished("rm -r src; echo 1 > src");
  f.sh(f.repo, "echo mine > src/.env");
  const before = f.state();
  assert.deepEqual(await mergeInto(s.worktree, f.options), { status: "checkout-dirty", files: ["src"] });
  assert.equal(f.state(), before);
});

test("a worktree of a bare repository can be started from and merged into", async (f) => {
  f.sh(f.root, "git clone -q --bare 'my repo' bare.git; git -C bare.git worktree add -q ../linked main");
  const s = await f.plan(`${f.root}/linked`);
  await createWorktree(s.worktree, s.dir, f.options);
  f.sh(s.path, "echo 1 > a");
  assert.equal((await s.save()).status, "removed");
  f.sh(s.repo, "echo 2 > b; git commit -qam two");
  assert.equal((await mergeInto(s.worktree, f.options)).status, "merged");
  assert.equal(read(s.repo, "a"), "1\n");
});

const ASTRAY = {
  "a repository that the agent made": ["git init -q app; echo 1 > app/x", /^app$/],
  "another branch": [
    "git checkout -qb feature; echo 1 > d; git add d; git commit -qm d; git checkout -q -",
    /^feature$/,
  ],
  "a stash": ["echo 1 > d; git stash -qu", /^stash [0-9a-f]{12}$/],
  "a rescued branch": ["git checkout -q --detach; echo 1 > b; git commit -qam one; git checkout -q -", /-rescued-/],
  "a folder that is no longer the tree": ["echo 1 > d; rm .git; git init -q", /worktree$/],
};
for (const [place, [script, name]] of Object.entries(ASTRAY)) {
  test(`work in ${place} is not reported as on the branch, or as merged`, async (f) => {
    const s = await f.start(`echo 1 > a; git commit -qam one; ${script}`);
    assert.equal(branchHasWork(await s.save()), false);
    const [first, second] = [await mergeInto(s.worktree, f.options), await mergeInto(s.worktree, f.options)];
    assert.deepEqual([first.status, first.commit, read(f.repo, "a")], [
      "incomplete",
      f.sh(f.repo, "git rev-parse @"),
      "1\n",
    ]);
    assert.match(first.missing.join(), name);
    assert.deepEqual(second, { ...first, commit: null });
  });
}

test("a gitlink to a commit that exists only in the worktree is not merged", async (f) => {
  const s = await f.start("git init -q app; git -C app commit -qm app --allow-empty; git add app; git commit -qm app");
  const before = f.state();
  assert.deepEqual(await mergeInto(s.worktree, f.options), { status: "incomplete", commit: null, missing: ["app"] });
  assert.equal(f.state(), before);
});

test("a branch that the agent made and stayed on is all merged", async (f) => {
  const s = await f.start("git checkout -qb feature; echo 1 > a; git commit -qam one; echo 2 > b");
  assert.equal(branchHasWork(await s.save()), true);
  assert.equal((await mergeInto(s.worktree, f.options)).status, "merged");
});

test("a damaged branch is not taken for a deleted one", async (f) => {
  const s = await f.finished("echo 1 > a");
  f.sh(f.repo, `: > .git/refs/heads/${s.branch}`);
  await assert.rejects(isMerged(s.worktree, s, f.options), /damaged or incomplete/);
});
