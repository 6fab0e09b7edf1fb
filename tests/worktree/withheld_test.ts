import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { pendingChanges } from "../../lib/worktree/diff/pending.ts";
import { snapshotOf } from "../../lib/worktree/diff/snapshot.ts";
import { mergeInto } from "../../lib/worktree/merge/merge.ts";
import { diffOf } from "../../lib/worktree/diff/session_diff.ts";
import { assertRemoved, diffSince, read, test, write } from "./fixture.ts";

const KEY = "-----BEGIN OPENSSH PRIVATE KEY-----";
const SECRETS = `: > .gitignore; echo hidden > .env; echo hidden > src/id_rsa; printf '%s\\nhidden' '${KEY}' > deploy`;
const NAMES = [".env", "deploy", "src/id_rsa"];
const everCommitted = (f) => f.sh(f.repo, "git log --all --format= --name-only main.. | sort -u").split("\n");

for (const [how, script] of Object.entries({ new: ":", staged: "git add -A", "to be added": "git add -N ." })) {
  test(`secrets that are ${how} are kept, and are in no diff or commit`, async (f) => {
    const s = await f.start(`${SECRETS}; echo 1 > .env.example; ${script}`);
    const diff = await diffOf(s.worktree, f.options);
    assert.deepEqual([diff.skipped, diff.patch.includes("hidden")], [NAMES, false]);
    const saved = await s.save();
    assertRemoved(saved);
    assert.deepEqual([saved.withheld, everCommitted(f)], [NAMES, [".env.example", ".gitignore"]]);
    await f.resume(s);
    assert.equal(read(s.path, "src/id_rsa"), "hidden\n");
    assert.deepEqual((await mergeInto(s.worktree, f.options)).leftOut, NAMES);
    assert.equal(f.sh(f.repo, "git ls-files .env deploy src"), "src/c");
  });
}

test("secrets stay out of a rescued branch", async (f) => {
  const s = await f.start(`echo 1 > a; git commit -qam one; git checkout -q --detach @~; ${SECRETS}`);
  assert.equal((await s.save()).rescued.length, 1);
  assert.deepEqual(everCommitted(f), [".gitignore", "a"]);
});

test("a snapshot and a review name new secrets, and do not show them", async (f) => {
  const start = await snapshotOf(f.repo, { store: `${f.root}/store` }, f.options);
  f.sh(f.repo, SECRETS);
  for (const changes of [await diffSince(start, null, f.options), await pendingChanges(f.repo, null, f.options)]) {
    assert.deepEqual([changes.skipped, changes.patch.includes("hidden")], [NAMES, false]);
  }
});

test("tracked files with the names of secrets can be changed and moved", async (f) => {
  f.sh(f.repo, "echo 1 > .npmrc; echo 1 > src/test.pem; echo 2 > src/other.pem; git add .; git commit -qm keys");
  const s = await f.start("echo 2 > .npmrc; git mv src/other.pem .; git commit -qm move; mv src lib");
  assert.equal((await s.save()).withheld, undefined);
  assert.equal((await mergeInto(s.worktree, f.options)).status, "merged");
  assert.deepEqual([".npmrc", "lib/test.pem", "other.pem"].map((name) => read(f.repo, name)), ["2\n", "1\n", "2\n"]);
});

test("what was copied in or set up as ignored stays out when the rule is gone, also after a resume", async (f) => {
  write(f.repo, { ".worktreeinclude": "dist/local.json\n", "dist/local.json": "hidden" });
  const s = await f.start(
    ": > .gitignore; echo more >> dist/local.json",
    "mkdir node_modules; echo 1 > node_modules/x",
  );
  assertRemoved(await s.save());
  await f.resume(s);
  assert.deepEqual((await s.save()).withheld, ["dist/local.json"]);
  assert.deepEqual([everCommitted(f), read(s.keptDir, "dist/local.json")], [[".gitignore"], "hiddenmore\n"]);
});

test("secrets that the agent committed stop a merge, even when it deleted them again", async (f) => {
  const s = await f.start(`${SECRETS}; git add -A; git commit -qm all; git rm -q .env; git commit -qm oops`);
  const before = f.state();
  assert.deepEqual((await s.save()).committedSecrets.sort(), NAMES);
  const { status, files } = await mergeInto(s.worktree, f.options);
  assert.deepEqual([status, files.sort(), f.state()], ["secrets", NAMES, before]);
});

test("in a merge commit, only a secret that the agent added counts", async (f) => {
  const s = await f.start("echo 1 > a; git commit -qam one");
  f.sh(f.repo, "echo 1 > .npmrc; git add .; git commit -qm npm");
  f.sh(s.path, "git merge -q --no-commit main; echo hidden > id_rsa; git add .; git commit -qm merge");
  assert.deepEqual(await mergeInto(s.worktree, f.options), { status: "secrets", files: ["id_rsa"] });
});

for (const [how, script] of Object.entries({ left: ":", committed: "git add -A; git commit -qm all" })) {
  test(`a link that the setup made and the agent ${how} does not block a merge`, async (f) => {
    write(f.repo, { "dist/x": "mine" });
    const s = await f.start(`echo 1 > a; ${script}`, `ln -s '${f.repo}/dist' dist`);
    const saved = await s.save();
    assert.deepEqual([saved.status, saved.deleted, existsSync(s.keptDir)], ["removed", ["dist"], false]);
    assert.equal((await mergeInto(s.worktree, f.options)).status, "merged");
    assert.deepEqual([read(f.repo, "a"), read(f.repo, "dist/x")], ["1\n", "mine"]);
  });
}

test("the setup's files are the agent's work only once it changes them, and links into the checkout never", async (f) => {
  const script = `echo more >> changed; ln -s '${f.repo}/dist' dist; ln -s a own`;
  const s = await f.start(script, "echo 1 > changed; echo 1 > generated");
  assert.deepEqual([(await s.save()).withheld, everCommitted(f)], [["dist", "generated"], ["changed", "own"]]);
});
