import assert from "node:assert/strict";
import { withMachine } from "./fixture.ts";

Deno.test("the code travels by git", async (t) => {
  await using cm = await withMachine();
  const commit = async (path, text) => {
    cm.write(path, text);
    await cm.git("add", path);
    await cm.git("commit", "-qm", `Write ${path}`);
  };
  await commit(".gitignore", ".env\nprivate\n");
  await commit("large", crypto.getRandomValues(new Uint8Array(65_536)).toHex().repeat(2));
  cm.write(".worktreeinclude", ".env\n");
  cm.write(".env", "LISTED=1\n");
  cm.write("private", "unlisted\n");
  const id = await cm.work("echo one >work.txt");

  await t.step("a session gets the commit, and only the ignored files that are listed", async () => {
    const { dir, worktree } = await cm.json("status", id);
    assert.ok(dir.startsWith(cm.server.home));
    assert.partialDeepStrictEqual(worktree, { base: await cm.git("rev-parse", "HEAD"), from: "main" });
    assert.equal(cm.read(`${dir}/.env`), "LISTED=1\n");
    assert.ok(!cm.exists(`${dir}/private`) && !cm.exists(`${worktree.repo}/private`));
    assert.match(await cm.ok("diff", id), /\+one/);
  });

  await t.step("work that builds on a session takes place on its machine", async () => {
    const fork = await cm.json("exec", "builtin", "--from", id, "--detach", "@@say forked");
    assert.equal(await cm.ok("queue", "wait", fork.runId), "forked\n");
    assert.partialDeepStrictEqual(await cm.json("compare", id, fork.id), [
      { id, machine: "big", added: 1 },
      { id: fork.id, machine: "big", added: 1 },
    ]);
    await cm.ok("review", "builtin", "--session", id);
    assert.match(JSON.stringify(cm.server.model.requests.at(-1)), /\+one/);
  });

  await t.step("a merge that is refused here changes nothing on either side", async () => {
    cm.write("work.txt", "mine\n");
    await cm.fails(1, /work\.txt/, "merge", id);
    assert.equal(cm.read("work.txt"), "mine\n");
    assert.equal((await cm.json("status", id)).merged, undefined);
    Deno.removeSync(cm.path("work.txt"));
  });

  await t.step("the project's check runs there once it is trusted there, and guards the merge", async () => {
    await commit(".codemonkey.json", JSON.stringify({ check: "test ! -e forbidden" }));
    await commit("forbidden", "");
    await cm.ok("trust", "--on", "big");
    assert.equal((await cm.json("check", id)).status, "passed");
    await cm.fails(1, /test ! -e forbidden/, "merge", id);
    assert.ok(!cm.exists("work.txt"));
    await cm.git("rm", "-q", "forbidden");
    await cm.git("commit", "-qm", "Allow it");
  });

  await t.step("it is merged into the checkout here, again after a squash, and once only", async () => {
    const { commit } = await cm.json("merge", id, "--squash");
    assert.deepEqual([await cm.git("rev-parse", "HEAD"), cm.read("work.txt")], [commit, "one\n"]);
    assert.partialDeepStrictEqual(await cm.json("status", id), { merged: { commit, into: "main" } });
    assert.partialDeepStrictEqual(await cm.json("audit"), [{ decision: "merge", commit }]);
    assert.equal((await cm.json("merge", id)).status, "nothing");
    await cm.ok("say", id, "@@run echo two >work.txt", "--wait");
    await cm.ok("merge", id);
    assert.equal(cm.read("work.txt"), "two\n");
  });

  await t.step("sync takes in what was committed here, and --done ends the session", async () => {
    await commit("later.txt", "later\n");
    await cm.ok("sync", id);
    assert.equal(cm.read(`${(await cm.json("status", id)).dir}/later.txt`), "later\n");
    await cm.ok("say", id, "@@run echo three >work.txt", "--wait");
    await cm.ok("merge", id, "--done");
    assert.equal(cm.read("work.txt"), "three\n");
    assert.partialDeepStrictEqual(await cm.json("status", id), { state: "exited", branch: null });
    assert.equal(await cm.git("status", "--porcelain"), "?? .worktreeinclude");
    await cm.git("fsck", "--no-dangling");
  });

  await t.step("a pull request is pushed and opened from here", async () => {
    await cm.git("init", "-q", "--bare", `${cm.root}/origin.git`);
    await cm.git("remote", "add", "origin", `${cm.root}/origin.git`);
    const gh = `#!/bin/sh
case "$2 $5" in
  create*) echo "$@" >${cm.root}/created; echo https://forge.invalid/pull/1 ;;
  "view state"*) echo '{"state":"MERGED"}' ;;
  *) echo "no pull requests found" >&2; exit 1 ;;
esac`;
    cm.write(`${cm.root}/bin/gh`, gh, 0o755);
    cm.env.PATH = `${cm.root}/bin:${cm.env.PATH}`;
    const other = await cm.work("echo fixed >fix.txt", "--branch", "fix");
    assert.partialDeepStrictEqual(await cm.json("pr", other), { url: "https://forge.invalid/pull/1", branch: "fix" });
    assert.equal(await cm.git("-C", `${cm.root}/origin.git`, "show", "fix:fix.txt"), "fixed");
    assert.match(cm.read(`${cm.root}/created`), /--head=fix --base=main/);
    assert.equal((await cm.json("status", other)).pullRequest.state, "merged");

    // The branch of that name here must not replace the one that the session works on.
    const { dir } = await cm.json("status", other);
    await cm.git("checkout", "-qb", "fix");
    await cm.ok("merge", other);
    assert.equal(await cm.git("-C", dir, "status", "--porcelain"), "");
    assert.equal(cm.read("fix.txt"), "fixed\n");
  });

  await t.step("a review sees what is not committed here", async () => {
    cm.write("draft.txt", "an unfinished thought\n");
    await cm.ok("review", "builtin", "--on", "big");
    assert.match(JSON.stringify(cm.server.model.requests.at(-1)), /\+an unfinished thought/);
    await cm.ok("review", "builtin", "--on", "big", "--base", "main");
    assert.match(JSON.stringify(cm.server.model.requests.at(-1)), /\+fixed/);
  });

  await t.step("a shallow clone can be sent", async () => {
    const cwd = `${cm.root}/shallow`;
    await cm.git("clone", "-q", "--depth=1", `file://${cm.project}`, cwd);
    const run = await cm.json("start", "shell", "--on", "big", "--", "echo deep >deep.txt", { cwd });
    await cm.ok("wait", run.id, "--for", "exit");
    await cm.ok("merge", run.id);
    assert.equal(cm.read(`${cwd}/deep.txt`), "deep\n");
  });
});
