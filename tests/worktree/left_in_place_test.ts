import assert from "node:assert/strict";
import { join } from "node:path";
import { saveWorktree } from "../../lib/worktree/save/save.ts";
import { IS_LINUX } from "../support/platform.ts";
import { assertLeft, assertRemoved, type Fixture, isMerged, read, type Session, test } from "./fixture.ts";

const ALLOW = "git -c protocol.file.allow=always submodule -q";
const INIT = `${ALLOW} update --init`;

function withSubmodule(f: Fixture, script: string): Promise<Session> {
  f.sh(f.repo, `git clone -q . ../library; ${ALLOW} add ../library sub; git commit -qm sub`);
  return f.start(script);
}

test("a locked tree is committed but stays whole, and is removed once unlocked", async (f) => {
  const s = await f.start("echo 1 > a; echo s > .env; git worktree lock .");
  assertLeft(await s.save(), "locked");
  assert.deepEqual([f.show(s.branch, "a"), read(s.path, "a"), read(s.path, ".env")], ["1", "1\n", "s\n"]);
  assert.equal(await isMerged(s.worktree, s, f.options), false);
  f.sh(s.path, "git worktree unlock .");
  const saved = await s.save();
  assertRemoved(saved);
  assert.equal(saved.commit, null);
});

test("the user's checkout, a link to it and a folder in it are never touched", async (f) => {
  const s = await f.plan();
  f.sh(f.repo, `echo mine > a; echo s > .env; ln -s "$PWD" '${s.path}'`);
  const before = f.state();
  for (const path of [f.repo, s.path, join(f.repo, "src")]) {
    assertLeft(await saveWorktree({ ...s.worktree, path }, s, f.options), "not-our-worktree");
  }
  assert.equal(f.state(), before);
});

test("a tree whose repository has moved stays", async (f) => {
  const s = await f.start("echo 1 > a");
  Deno.renameSync(f.repo, `${f.repo} moved`);
  assertLeft(await s.save(), "no-repository");
  assert.equal(read(s.path, "a"), "1\n");
});

test("a tree stays when there is no git to save it with", async (f) => {
  const s = await f.start("echo 1 > a");
  assertLeft(await saveWorktree(s.worktree, s, { env: { PATH: f.root } }), "git-refused");
});

test("a file that git cannot add stays, and the rest is committed", async (f) => {
  const s = await f.start("echo 'bad filter=bad' > .gitattributes; echo 1 > bad; echo 2 > good");
  f.sh(f.repo, "git config filter.bad.clean false; git config filter.bad.required true");
  assertLeft(await s.save(), "unsaved-files", ["bad"]);
  assert.deepEqual([f.show(s.branch, "good"), read(s.path, "bad")], ["2", "1\n"]);
});

test("nested repositories stay, even one in a tracked folder", async (f) => {
  for (const folder of ["inner", "src"]) {
    const s = await f.start(`git init -q ${folder}; echo 1 > ${folder}/x; echo 2 > a`);
    assertLeft(await s.save(), "nested-repository", [folder]);
    assert.equal(f.show(s.branch, "a"), "2");
  }
});

if (IS_LINUX) {
  test("an ignored file whose name is not UTF-8 is not deleted", async (f) => {
    const s = await f.start(`echo '*.log' >> .gitignore; echo raw > "$(printf '\\377.log')"`);
    assertLeft(await s.save(), "unsaved-files");
    assert.equal(f.sh(s.path, "cat *.log"), "raw");
  });
}

const SUBMODULE_WORK = {
  "uncommitted work": `${INIT}; echo 1 > sub/a`,
  "an unpushed commit": `${INIT}; cd sub; echo 1 > a; git commit -qam one`,
  "a file but no checkout": "rm -rf sub; mkdir sub; echo 1 > sub/x",
};
for (const [work, script] of Object.entries(SUBMODULE_WORK)) {
  test(`a submodule with ${work} stays`, async (f) => {
    assertLeft(await (await withSubmodule(f, script)).save(), "nested-repository", ["sub"]);
  });
}

test("a submodule that holds nothing of its own does not keep the tree", async (f) => {
  assertRemoved(await (await withSubmodule(f, INIT)).save());
  assertRemoved(await (await f.start()).save());
});

test("a tree in which another session is halfway through a git command is not touched", async (f) => {
  const s = await f.start("echo 1 > a; git bisect start");
  const before = f.state(s.path);
  const saved = await saveWorktree(s.worktree, { ...s, users: () => ["cm_other"] }, f.options);
  assertLeft(saved, "unsaved-files");
  assert.deepEqual([saved.usedBy, f.state(s.path)], [["cm_other"], before]);
});
