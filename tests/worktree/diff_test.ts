import assert from "node:assert/strict";
import { join } from "node:path";
import { diffOf } from "../../lib/worktree/diff.ts";
import { diffSince, snapshotOf } from "../../lib/worktree/snapshot.ts";
import { test, write } from "./fixture.ts";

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
