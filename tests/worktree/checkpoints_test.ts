import * as fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { addCheckpoint } from "../../lib/worktree/checkpoints/history.ts";
import { Snapshotter } from "../../lib/worktree/checkpoints/snapshotter.ts";
import { undo } from "../../lib/worktree/checkpoints/undo.ts";
import { skippedIn, snapshotOf } from "../../lib/worktree/diff/snapshot.ts";
import { checkoutAt } from "../../lib/worktree/git/repository.ts";
import { read, test } from "./fixture.ts";

/** Plays turns in a checkout as a host would record them. */
async function turnsIn(f, dir, worktree) {
  const [checkout, store] = [await checkoutAt(dir, f.options), join(f.root, "snapshots")];
  const snapshotter = new Snapshotter(checkout, { store, index: join(f.root, "index"), worktree }, f.options);
  let lastTurn = 0;
  return {
    snapshotter,
    async turn(script) {
      addCheckpoint(store, { turn: ++lastTurn, before: await snapshotter.take() });
      f.sh(dir, script);
      addCheckpoint(store, { turn: lastTurn, after: await snapshotter.take() });
    },
    undo: (to) => undo(checkout, { store, worktree, to, lastTurn, completionFor: () => ({}) }, f.options),
  };
}

test("a quick snapshot has the same tree as a full one, whatever is done to the files", async (f) => {
  const path = fc.constantFrom("a", "b", "src", "src/c", "src/deep/er/d", "new dir/*", "ü", "dist/x", "id_rsa");
  const change = fc.tuple(path, fc.nat(3), fc.nat(9)).map(([name, kind, text]) => {
    const clear =
      `p='${name}'; rm -rf "$p" 2>&- || :; d=$p; while d=$(dirname "$d"); [ "$d" != . ]; do [ -d "$d" ] && [ ! -L "$d" ] || rm -f "$d" 2>&- || :; done`;
    const made = [`echo ${text} >"$p"`, `echo ${text} >"$p"; chmod +x "$p"`, `ln -s nowhere${text} "$p"`][kind];
    return made ? `${clear}; mkdir -p "$(dirname "$p")"; ${made}` : clear;
  });
  const step = fc.oneof({ arbitrary: change, weight: 12 }, fc.constantFrom("git add a || :", "echo b >>.gitignore"));
  const { snapshotter } = await turnsIn(f, f.repo);
  for (const script of await fc.sample(step, { seed: 19, numRuns: 50 })) {
    f.sh(f.repo, script);
    const [quick, full] = [
      await snapshotter.take(),
      await snapshotOf(f.repo, { store: join(f.root, "full") }, f.options),
    ];
    assert.deepEqual([quick.tree, skippedIn(quick).sort()], [full.tree, skippedIn(full).sort()], script);
  }
});

test("undo takes turns back and forth in a worktree, and leaves the index and the branch alone", async (f) => {
  const s = await f.start();
  const { turn, undo } = await turnsIn(f, s.path, s.worktree);
  const describe = `perl -le 'print join " ", $_, (lstat)[2], readlink for @ARGV'`;
  const files = () => f.sh(s.path, `find . -name .git -prune -o -exec ${describe} {} + | sort; cat a`);
  const states = [files()];
  for (
    const script of [
      "echo 1 >a; rm -r src; echo 1 >src; git add -A; git commit -qm one",
      "mkdir -p x/y; ln -s a x/y/l; chmod +x b; echo 2 >a",
    ]
  ) {
    await turn(script);
    states.push(files());
  }
  const git = () => f.sh(s.path, "git rev-parse HEAD; git ls-files -s; git for-each-ref");
  const before = git();
  assert.partialDeepStrictEqual(await undo(), { turn: 2, files: ["a", "b", "x/y/l"] });
  assert.equal(files(), states[1]);
  assert.equal((await undo()).turn, null);
  assert.equal(files(), states[2]);
  await undo(1);
  assert.deepEqual([files(), git(), (await undo(1)).files], [states[0], before, []]);
  await undo();
  assert.equal(files(), states[2]);
  assert.throws(() => undo(3), /turns are 1 to 2/);
});

test("undo spares what was ignored or secret, and what it replaces can come back", async (f) => {
  const s = await f.start("mkdir dist; echo built >dist/x; echo mine >notes");
  const { turn, undo } = await turnsIn(f, s.path, s.worktree);
  await turn("echo notes >.gitignore; echo theirs >notes; echo key >id_rsa");
  assert.deepEqual((await undo()).skipped, ["id_rsa"]);
  assert.deepEqual(["dist/x", "notes", "id_rsa"].map((name) => read(s.path, name)), ["built\n", "mine\n", "key\n"]);
  await undo();
  assert.deepEqual(["dist/x", "notes"].map((name) => read(s.path, name)), ["built\n", "theirs\n"]);
});

test("undo keeps what the session has since taken from the user's branch", async (f) => {
  const s = await f.start();
  const { turn, undo } = await turnsIn(f, s.path, s.worktree);
  await turn("echo 1 >a");
  f.sh(f.repo, "echo 2 >b; git commit -qam two");
  await turn("git commit -qam one; git merge -q --no-edit main");
  assert.deepEqual((await undo(1)).files, ["a"]);
  assert.deepEqual([read(s.path, "a"), read(s.path, "b")], ["a\n", "2\n"]);
});

test("in the user's checkout, undo touches only the turn's files, and refuses any that have changed since", async (f) => {
  f.sh(f.repo, "echo before >a");
  const { turn, undo } = await turnsIn(f, f.repo);
  await turn("echo 1 >a; echo 1 >new");
  f.sh(f.repo, "echo mine >b; echo mine >>new");
  await turn("echo 2 >a; echo 2 >new");
  const before = f.state();
  await assert.rejects(undo(1), /changed since that turn: new\./);
  assert.equal(f.state(), before);
  f.sh(f.repo, "echo mine >src/c");
  await undo();
  assert.deepEqual(["a", "b", "new", "src/c"].map((name) => read(f.repo, name)), [
    "1\n",
    "mine\n",
    "1\nmine\n",
    "mine\n",
  ]);
  f.sh(f.repo, "echo later >a");
  await assert.rejects(undo(), /changed since that turn: a\./);
});

test("an undo that fails halfway changes nothing", async (f) => {
  const s = await f.start("echo 0 >z");
  const { turn, undo } = await turnsIn(f, s.path, s.worktree);
  await turn("echo 1 >a; echo 1 >new; rm z");
  f.sh(f.repo, "echo 'z filter=bad' >.git/info/attributes; git config filter.bad.smudge 'kill -9 $PPID'");
  const before = f.state(s.path);
  await assert.rejects(undo(), /git was killed/);
  assert.equal(f.state(s.path), before);
});
