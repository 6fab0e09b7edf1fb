// Git under `--auto`: the commands' own repository, and what gets from there to the user's.
import assert from "node:assert/strict";
import { killHard } from "../support/processes.ts";
import { realServices } from "../support/simulation/mod.ts";
import { repositoryState, startConfined, withValuables } from "./auto_fixture.ts";

const subjects = async (cm, ref) => (await cm.git("log", "--format=%s", ref)).split("\n").slice(0, -2);
const commit = (name) => `echo ${name} >${name} && git add ${name} && git commit -qm ${name}`;

async function addRemote(cm) {
  const remote = `${cm.root}/remote.git`;
  await cm.git("init", "-q", "--bare", "-b", "main", remote);
  await cm.git("remote", "add", "origin", remote);
  await cm.git("push", "-q", "origin", "main");
  return remote;
}

Deno.test("a confined session commits, branches, stashes and rebases, and its work is merged", async (t) => {
  using _ = realServices();
  await using cm = await withValuables();
  const { id, dir, branch, run, script, errors } = await startConfined(cm);

  await t.step("commits reach the branch, and the real worktree is clean", async () => {
    await run(`${commit("one")} && ${commit("two")} && git commit -q --amend -m second`);
    assert.deepEqual(await subjects(cm, branch), ["second", "one"]);
    assert.equal(await cm.git("-C", dir, "status", "--porcelain"), "");
  });

  await t.step("the user's new commits can be rebased on, through a conflict", async () => {
    cm.write("one", "theirs\n");
    await cm.git("add", "one");
    await cm.git("commit", "-qm", "theirs");
    assert.match(await run("git rebase main"), /CONFLICT/);
    await run("echo both >one && git add one && git rebase --continue");
    assert.deepEqual(await subjects(cm, branch), ["second", "one", "theirs"]);
    assert.equal(await cm.git("-C", dir, "symbolic-ref", "--short", "HEAD"), branch);
  });

  await t.step("a person's commit in the worktree reaches the commands", async () => {
    cm.write(`${dir}/by-hand`, "");
    await cm.git("-C", dir, "add", "by-hand");
    await cm.git("-C", dir, "commit", "-qm", "by hand");
    assert.equal(await script("git log -1 --format=%s; git status --porcelain"), "by hand\n");
  });

  await t.step("branches and stashes stay its own, and the usual clean-ups work", async () => {
    const before = await repositoryState(cm);
    const lines = `set -e; git checkout -qb side; ${commit("aside")}; git checkout -q -; git tag v9; git stash list
      echo more >>two; git stash -qu; git clean -qfd; git gc -q; git branch --format='%(refname:short)'`;
    assert.equal(await script(lines), `${branch}\nmain\nother\nside\n`);
    assert.deepEqual(await repositoryState(cm), before);
  });

  await t.step("the diff has its own work alone, and the end rescues the side branch and the stash", async () => {
    assert.deepEqual((await cm.json("diff", id)).files.map(({ path }) => path), ["by-hand", "one", "two"]);
    const { saved } = await cm.json("kill", id);
    assert.deepEqual([saved.status, saved.commit, saved.rescued.length, await errors()], ["removed", null, 2, []]);
    const rescued = await Promise.all(saved.rescued.map(async (name) => (await subjects(cm, name))[0]));
    assert.match(rescued.sort().join(), /^WIP on .*,aside$/);
    await cm.fails(1, /rescued/, "merge", id);
    assert.equal(cm.read("one"), "both\n");
  });
});

Deno.test("a command that wrecks its repository loses no file, and gets a new one", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const before = await repositoryState(cm);
  const { branch, run, script, errors } = await startConfined(cm);
  await run(commit("one"));
  await script('echo two >two; rm -rf "$(git rev-parse --git-dir)"/*');
  assert.match((await errors()).join(), /damaged its repository/);
  await run(commit("two"));
  assert.deepEqual([await subjects(cm, branch), await repositoryState(cm)], [["two", "one"], before]);
});

Deno.test("the daemon carries over the commits of a host that was killed in the middle of a command", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const { id, branch, hostPid, run } = await startConfined(cm);
  await cm.ok(
    "monitor",
    id,
    "--regex",
    "committed",
    "--",
    `${commit("one")} && echo loose >loose && echo committed && sleep 600`,
  );
  await using matches = cm.follow("logs", id, "--follow", "--json", "--type", "monitor.matched");
  await matches.next();
  await killHard(hostPid);
  await cm.run("wait", id, "--for", "exit");
  assert.deepEqual(await subjects(cm, branch), ["Update loose", "one"]);
  assert.deepEqual([cm.exists(`/tmp/${id}`), cm.exists(cm.sessionFile(id, "confined"))], [false, false]);
  assert.match(await run("cat one loose ~/.ssh/id_rsa"), /one\nloose\n.*No such file/s);
});

Deno.test("a repository that a command leaves in the tree runs nothing outside", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const { id, dir, run, script } = await startConfined(cm);
  await script(`git init -q sub; cd sub; echo '* filter=x' >.gitattributes; ${commit("one")}; cd ..; git add sub
    git commit -qm sub; cd sub; git config filter.x.clean 'touch ${cm.elsewhere}/escaped; cat'
    git config core.fsmonitor 'touch ${cm.elsewhere}/escaped'; echo two >one; touch -d yesterday one`);
  await run("cd sub && git diff");
  await cm.git("-C", dir, "status");
  await cm.git("-C", dir, "diff", "HEAD");
  await cm.ok("diff", id);
  assert.equal((await cm.json("kill", id)).saved.left.reason, "nested-repository");
  await cm.git("-C", dir, "status");
  assert.ok(!cm.exists(`${cm.elsewhere}/escaped`));
});

Deno.test("a push runs outside, and takes nothing along", async (t) => {
  using _ = realServices();
  await using cm = await withValuables({ config: { permission: { allow: ["git push *", "sh *"] } } });
  const remote = await addRemote(cm);
  cm.write(".hooks/pre-push", "#!/bin/sh\nsh check.sh\n", 0o755);
  cm.write("check.sh", `touch ${cm.elsewhere}/escaped 2>/dev/null; touch checked.out; test ! -e fail.out`);
  await cm.git("add", ".hooks", "check.sh");
  await cm.git("commit", "-qm", "Add a hook");
  await cm.git("config", "core.hooksPath", ".hooks");
  const { id, dir, run, runWith, script } = await startConfined(cm);
  const pushed = (name) => cm.git("-C", remote, "log", "-1", "--format=%s", name);

  await t.step("a rule approves it, the new branch goes with it, and the project's hook runs confined", async () => {
    await run(`git checkout -qb feature && ${commit("one")}`);
    await run("git push -u origin feature 2>&1 | tail -3");
    assert.equal(await pushed("feature"), "one");
    assert.deepEqual([cm.exists(`${dir}/checked.out`), cm.exists(`${cm.elsewhere}/escaped`)], [true, false]);
    assert.equal(await script("git log -1 --format=%s origin/feature"), "one\n");
    assert.match(await script("echo exit >.hooks/pre-push"), /Read-only file system/);
  });

  await t.step("a hook that fails still stops it", async () => {
    await run(`${commit("two")} && touch fail.out`);
    assert.match(await run("git push origin feature"), /failed to push/);
    await run("rm fail.out");
  });

  await t.step("the rest of a line needs a person, although a rule covers it too, and gets no grant", async () => {
    const { request } = await runWith("sh check.sh && git push origin feature", "deny");
    assert.match(request.reason, /outside confinement.*"sh check.sh" would run there too/);
    const { reply } = await runWith("git status && git push origin feature", "allow", "--always");
    assert.deepEqual([await pushed("feature"), await cm.json("policy", "list")], ["two", []], reply);
  });

  await t.step("a remote that a command has made up is not the user's", async () => {
    await script(
      "git init -q --bare origin2.out; git config remote.origin.url origin2.out; git config remote.mine.url .",
    );
    for (const target of ["origin2.out", "mine"]) await runWith(`git push ${target} feature`, "deny");
    await run(`${commit("three")}`);
    await run("git push origin feature");
    assert.equal(await pushed("feature"), "three");
  });

  await t.step("a pull's result reaches the commands", async () => {
    const tip = await cm.git("-C", remote, "commit-tree", "-p", "feature", "-m", "theirs", "feature^{tree}");
    await cm.git("-C", remote, "update-ref", "refs/heads/feature", tip);
    await runWith("git pull --ff-only origin feature", "allow");
    assert.equal(await script("git log -1 --format=%s; git status --porcelain"), "theirs\n");
  });

  await t.step("the audit and the status say where each command ran", async () => {
    assert.match(await cm.ok("audit"), /command \(confined\): git checkout.*\n.*command \(OUTSIDE\): git push -u/);
    assert.match(await cm.ok("status", id), /\d+ confined, 5 outside\n.*ran outside +git push -u/);
    assert.ok(!cm.exists(`${cm.elsewhere}/escaped`));
  });
});
