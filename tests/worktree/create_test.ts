import assert from "node:assert/strict";
import { join } from "node:path";
import { GitError, tryGit } from "../../lib/os/git.ts";
import { createWorktree } from "../../lib/worktree/create/create.ts";
import { planWorktree } from "../../lib/worktree/create/plan.ts";
import { mergeInto } from "../../lib/worktree/merge/merge.ts";
import { projectRoot } from "../../lib/worktree/project_root.ts";
import { assertRemoved, read, test, write } from "./fixture.ts";

test("a plan falls back without a repository or a commit", async (f) => {
  const target = { sessionId: "cm_1", path: join(f.root, "tree") };
  const fallback = (reason: string): unknown => ({ kind: "fallback", reason });
  assert.deepEqual(await planWorktree(f.root, target, f.options), fallback("no-repository"));
  f.sh(f.root, "git init -q empty");
  assert.deepEqual(await planWorktree(join(f.root, "empty"), target, f.options), fallback("no-commits"));
});

const DAMAGE = {
  "a config that git cannot read": ["echo '[' >> .git/config", /cannot read its settings/],
  "an unknown extension": ["git config core.repositoryFormatVersion 1; git config extensions.new 1", /extension/],
  "a lost git folder": ["rm -rf .git; echo 'gitdir: ../gone' > .git", /its .git is damaged/],
  "a damaged HEAD": ["echo junk > .git/HEAD", /its .git is damaged/],
  "a damaged HEAD, inside another repository": ["git init -q ..; echo junk > .git/HEAD", /its .git is damaged/],
  "a damaged branch": [": > .git/refs/heads/main", /HEAD/],
  "lost objects": ["rm -rf .git/objects/??", /damaged or incomplete/],
  "a checkout that is marked as bare": ["git config core.bare true", /work tree/],
};
for (const [damage, [script, reason]] of Object.entries(DAMAGE)) {
  test(`${damage} fails the plan with the reason`, async (f) => {
    f.sh(f.repo, script);
    await assert.rejects(f.plan(join(f.repo, "src")), reason);
    assert.equal(await projectRoot(f.repo, f.options), f.repo);
  });
}

test("a repository without git to read it fails the plan", async (f) => {
  f.options.env.PATH = f.root;
  await assert.rejects(f.plan(), /not on the PATH/);
});

test("a filter finds its keys in the new tree and in a merge, as git-crypt does", async (f) => {
  const rot13 = `test -e "$(git rev-parse --git-dir)/git-crypt/keys/default" && tr a-z n-za-m`;
  write(f.repo, { ".git/git-crypt/keys/default": "key", ".gitattributes": "vault filter=git-crypt", vault: "one\n" });
  f.sh(f.repo, `for step in clean smudge; do git config filter.git-crypt.$step '${rot13}'; done`);
  f.sh(f.repo, "git config filter.git-crypt.required true; git add .; git commit -qm vault");
  const s = await f.start("echo two >> vault");
  const saved = await s.save();
  assert.deepEqual([saved.status, saved.unfiltered, f.show(s.branch, "vault")], ["removed", undefined, "bar\ngjb"]);
  f.sh(f.repo, "echo 2 > b; git commit -qam two");
  assert.equal((await mergeInto(s.worktree, f.options)).status, "merged");
  assert.equal(read(f.repo, "vault"), "one\ntwo\n");
});

test("an untracked subfolder is made in the new tree, and the checkout counts as dirty", async (f) => {
  assert.equal((await f.plan()).dirty, false);
  write(f.repo, { "new/x": "x" });
  const { worktree, dir, dirty } = await f.plan(join(f.repo, "new"));
  await createWorktree(worktree, dir, f.options);
  assert.deepEqual([dirty, dir, Deno.statSync(dir).isDirectory], [true, join(worktree.path, "new"), true]);
});

test("only files that are both listed and ignored are copied in", async (f) => {
  write(f.repo, { ".worktreeinclude": ".env\nloose\ndist/*.json\n", ".env": "s", "loose": "", "dist/a.json": "" });
  write(f.repo, { "dist/b.js": "" });
  const { worktree, dir } = await f.plan();
  assert.deepEqual((await createWorktree(worktree, dir, f.options)).included, [".env", "dist/a.json"]);
  assert.equal(read(dir, ".env"), "s");
});

test("a checkout that fails leaves no tree and no branch", async (f) => {
  f.sh(f.repo, "echo 'b filter=bad' > .git/info/attributes; git config filter.bad.smudge false");
  f.sh(f.repo, "git config filter.bad.clean cat; git config filter.bad.required true");
  const session = await f.plan();
  await assert.rejects(createWorktree(session.worktree, session.dir, f.options), GitError);
  assert.equal(f.sh(f.repo, "git branch; git worktree list | sed 1d"), "* main");
  assert.equal((await session.save()).status, "absent");
});

test("eight sessions start and end at once in one repository", async (f) => {
  const sessions = await Promise.all(Array.from({ length: 8 }, () => f.start("pwd > mine")));
  (await Promise.all(sessions.map((session) => session.save()))).forEach(assertRemoved);
  for (const { branch, path } of sessions) assert.equal(f.show(branch, "mine"), path);
});

test("the caller's GIT_DIR and index do not redirect anything", async (f) => {
  const session = await f.start("echo new > a");
  const before = f.state();
  Object.assign(f.options.env, { GIT_DIR: session.gitDir, GIT_INDEX_FILE: join(session.gitDir, "index") });
  assertRemoved(await session.save());
  assert.equal(f.state(), before);
});

test("worktrees and subfolders share a project root, and a plain folder is its own", async (f) => {
  const { path } = await f.start();
  for (const dir of [f.repo, join(f.repo, "src"), join(path, "src")]) {
    assert.equal(await projectRoot(dir, f.options), f.repo);
  }
  assert.equal(await projectRoot(f.root, f.options), f.root);
});

test("a git that hangs is ended along with its children", async (f) => {
  const options = { ...f.options, settings: ["alias.hang=!tail -f /dev/null"], timeoutMs: 100 };
  assert.equal((await tryGit(f.repo, ["hang"], options)).code, null);
});
