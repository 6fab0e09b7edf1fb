// From an agent's last turn to a merged change, through the program. The agent is the built-in one.
import assert from "node:assert/strict";
import { withModel } from "../agent/fixture.ts";
import { eventually, killHard, parentOf } from "../support/processes.ts";
import { BINARY, jsonLines } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";

const WORKTREE = ["--sandbox", "worktree", "--approve-all"];
const bash = (command) => ({ calls: [{ name: "Bash", input: { command } }] });
const subjects = async (cm) => (await cm.git("log", "--format=%s")).split("\n");
const branches = (cm) => cm.git("branch", "--format=%(refname:short)");
const lastMessage = (cm) => JSON.stringify(cm.model.requests.at(-1).messages.at(-1));

async function worked(cm, prompt, ...flags) {
  const session = await cm.json("start", "builtin", prompt, ...flags);
  await cm.ok("wait", session.id);
  return session;
}

Deno.test("turns are shown, undone and checked, also after the session has ended", async (t) => {
  await using cm = await withModel({ config: { check: "cat a; grep -q good a" } });
  const { id, dir } = await worked(cm, "Write a.\n@@run echo good >a", ...WORKTREE);
  const checkState = async () => (await cm.json("status", id)).check;
  await cm.ok("say", id, "@@run echo bad >a; echo 2 >b", "--wait");

  await t.step("diff shows one turn", async () => {
    assert.match(await cm.ok("diff", id, "--turn", 2), /-good\n\+bad[^]*\+2\n$/);
    await cm.fails(2, /no turn 3.*1 to 2/, "diff", id, "--turn", 3);
  });

  await t.step("a check does not wake the agent, and goes stale with an undo or an edit by hand", async () => {
    const { code, stdout } = await cm.run("check", id);
    assert.deepEqual([code, /^bad\nCheck failed after/.test(stdout), (await cm.json("status", id)).turns], [
      1,
      true,
      2,
    ]);
    assert.match(await cm.ok("undo", id), /before turn 2.*\n +a, b\n/);
    assert.match(await cm.ok("list"), /failed \(stale\)/);
    assert.equal((await cm.json("check", id)).tree, (await cm.json("diff", id)).tree);
    assert.partialDeepStrictEqual(await checkState(), { status: "passed", stale: false });
    cm.write(`${dir}/by-hand`, "");
    await eventually(async () => (await checkState()).stale, "the check went stale");
  });

  await t.step("the agent is told of the undo once, with its next message", async () => {
    await cm.ok("say", id, "hello", "--wait");
    assert.match(lastMessage(cm), /undone your last turn.*FILES.*\\na\\nb\\n.*hello/);
    await cm.ok("say", id, "again", "--wait");
    assert.doesNotMatch(lastMessage(cm), /undone/);
  });

  await t.step("nothing changes the files in the middle of a turn", async () => {
    await cm.ok("say", id, "@@slow 600");
    for (const verb of ["undo", "sync", "merge", "pr"]) await cm.fails(1, /middle of a turn/, verb, id);
    await cm.ok("abort", id);
  });

  await t.step("run and path give the folder, and an ended session's is brought back for the command", async () => {
    assert.equal(await cm.ok("path", id), `${dir}\n`);
    await cm.ok("kill", id);
    await cm.fails(1, /worktree is removed/, "path", id);
    const hangUp = ["nohup", BINARY, "run", id, "--", "kill -HUP $PPID $$; echo alive"];
    assert.partialDeepStrictEqual(await cm.exec(hangUp), { code: 0, stdout: "alive\n" });
    const { code, stdout } = await cm.run("run", id, "--", "sh", "-c", "cat a; cat >typed; exit 3", { stdin: "in" });
    assert.deepEqual([code, stdout, cm.exists(dir)], [3, "good\n", false]);
    assert.equal(await cm.git("show", `codemonkey/${id}:typed`), "in");
  });

  await t.step("an ended session is checked and undone", async () => {
    await cm.ok("check", id);
    assert.equal((await cm.json("compare", id))[0].check.stale, false);
    assert.deepEqual((await cm.json("undo", id, "--to", 1)).files, ["a", "by-hand", "typed"]);
    assert.deepEqual([(await cm.json("diff", id)).files, (await checkState()).stale, cm.exists(dir)], [
      [],
      true,
      false,
    ]);
  });
});

Deno.test("with --check a failure goes back to the agent, and the exit code says whether it passed", async () => {
  await using cm = await withModel();
  const exec = async (...flags) => {
    const { code, stdout } = await cm.run(
      "exec",
      "builtin",
      "Fix it",
      "--json",
      "--check",
      "echo why; test -e ok",
      ...WORKTREE,
      ...flags,
    );
    const lines = jsonLines(stdout);
    const { status, check, branch } = lines.at(-1);
    return [code, status, check.status, lines.filter(({ type }) => type === "turn.started").length, branch !== null];
  };
  assert.deepEqual(await exec("--attempts", 2), [1, "check_failed", "failed", 2, false]);
  assert.match(lastMessage(cm), /exited with 1.*for the last time.*why/);
  cm.model.next.push({ text: "Done." }, bash("touch ok"));
  assert.deepEqual(await exec(), [0, "completed", "passed", 2, true]);
  await cm.fails(2, /Add --check/, "start", "builtin", "--attempts", 2);

  const { id } = await worked(cm, "Hello", "--check", "false");
  assert.equal((await cm.json("status", id)).turns, 3);
  const hanging = await cm.json("start", "builtin", "Hello", "--check", "echo >begun; sleep 600");
  await eventually(() => cm.exists("begun"), "the check was running");
  await cm.ok("abort", hanging.id);
  assert.equal((await cm.json("wait", hanging.id)).check.status, "cancelled");
});

Deno.test("several agents get one task, and their work is compared, landed and discarded", async (t) => {
  await using cm = await withModel();
  cm.write(".gitignore", "node_modules\n");
  cm.write(".codemonkey.json", JSON.stringify({ check: "test -e node_modules/x && ! test -e a -a -e poison" }));
  await cm.git("add", ".");
  await cm.git("commit", "-qm", "Set up");
  const task = "Name the session.\n@@run mkdir node_modules; touch node_modules/x; echo $CODEMONKEY_HOSTED_BY >a";
  const [one, two] = (await cm.ok("start", "builtin,builtin", task, "--approve-all", "--name", "try")).trim().split(
    "\n",
  );
  assert.deepEqual((await cm.json("wait", one, two)).map(({ name }) => name), ["try-builtin-1", "try-builtin-2"]);

  await t.step("compare and diff set them side by side", async () => {
    await cm.fails(2, /not trusted/, "check", one);
    await cm.ok("trust");
    await cm.ok("check", one);
    assert.match(
      await cm.ok("compare", one, two),
      /FILES +LINES +CHECK +TIME +TOKENS\n.* 1 +\+1 -0 +passed .*\n.* 1 +\+1 -0 +- /,
    );
    assert.match(await cm.ok("diff", one, two), new RegExp(`-${one}\n\\+${two}`));
  });

  await t.step("the check runs on the merged result, which has the session's packages", async () => {
    cm.write("poison", "");
    await cm.git("add", "poison");
    await cm.git("commit", "-qm", "Poison");
    await cm.fails(1, /fails on the merged result/, "merge", one);
    await cm.git("reset", "-q", "--hard", "HEAD^");
    cm.write("README.md", "new\n");
    await cm.git("commit", "-qam", "Harmless");
    await cm.fails(1, /has changed since that diff/, "merge", one, "--expect", "0123456789");
    await cm.ok("merge", one, "--squash", "--done", "--expect", (await cm.json("diff", one)).tree);
    assert.deepEqual(await subjects(cm), ["Name the session", "Harmless", "Set up", "Start"]);
    assert.partialDeepStrictEqual((await cm.json("audit", "--session", one)).at(-1), {
      decision: "merge",
      by: "tester",
    });
    assert.partialDeepStrictEqual(await cm.json("status", one), {
      state: "exited",
      branch: null,
      merged: { into: "main" },
    });
  });

  await t.step("a conflict names sync, which resumes the agent and hands it over", async () => {
    await cm.ok("kill", two);
    await cm.fails(1, new RegExp(`conflicts in a.*codemonkey sync ${two}$`, "m"), "merge", two);
    assert.match(await cm.ok("sync", two), /conflicts in a\. The agent has been asked/);
    await cm.ok("wait", two);
    assert.match(lastMessage(cm), /Resolve the conflicts with main/);
    await cm.fails(1, /markers are still in a/, "merge", two);
  });

  await t.step("a discarded session leaves no branch, comes back with a resume, and is pruned", async () => {
    await cm.ok("discard", two);
    assert.equal(await branches(cm), "main");
    await cm.fails(1, /was discarded/, "merge", two);
    const { dir } = await cm.json("resume", two);
    assert.match(cm.read(`${dir}/a`), new RegExp(two));
    await cm.ok("discard", two);
    assert.equal((await cm.json("prune", "--older-than", "0")).find(({ id }) => id === two).kept, null);
    assert.doesNotMatch(await cm.git("for-each-ref"), new RegExp(two));
  });
});

Deno.test("a session starts on another's present work: as a fork, as a review, and after it in the queue", async () => {
  await using cm = await withModel();
  cm.model.next.push(bash("echo 1 >a"), { text: "I chose the number one." });
  const first = await worked(cm, "Pick a number", ...WORKTREE, "--branch", "number");
  await cm.git("branch", "-m", "number", "renamed");
  assert.equal((await cm.json("status", first.id)).branch, "renamed");

  const fork = await worked(cm, "Go on", "--from", first.id);
  assert.match(lastMessage(cm), /User: Pick a number.*builtin: I chose the number one.*added: a.*Go on/);
  assert.deepEqual([cm.read(`${fork.dir}/a`), await cm.git("-C", first.dir, "status", "-s")], ["1\n", "?? a"]);
  await cm.ok("kill", fork.id);

  await cm.ok("review", "builtin", "--session", first.id, "--prompt", "Mind the units");
  assert.match(lastMessage(cm), /Pick a number.*Mind the units.*\+1/);
  assert.equal(await branches(cm), "main\nrenamed");

  const earlier = await cm.json("queue", "add", "builtin", "@@run echo 1 >b", ...WORKTREE);
  const later = await cm.json("queue", "add", "builtin", "@@run cat b >c", ...WORKTREE, "--after", earlier.id);
  assert.equal(await cm.git("show", `${(await cm.json("queue", "wait", later.id)).result.branch}:c`), "1");

  await cm.fails(2, /--base, --sandbox none/, "start", "builtin", "--base", "main", "--sandbox", "none");
  await cm.fails(2, /needs a git repository/, "start", "builtin,builtin", "Task", "--dir", cm.userHome);
});

Deno.test("a merge that is killed with everything around it is rolled back by the next, which spares later edits", async () => {
  using _ = realProcesses();
  await using cm = await withModel();
  const { id } = await worked(cm, "@@run echo 1 >README.md; echo 1 >a; echo 1 >b; echo 1 >z", ...WORKTREE);
  cm.write(".git/info/attributes", "z filter=slow\n");
  await cm.git("config", "filter.slow.smudge", `echo $PPID >${cm.root}/git; exec sleep 600`);
  await using merging = cm.follow("merge", id);
  await eventually(() => cm.exists(`${cm.root}/git`) && cm.read(`${cm.root}/git`), "git was halfway");
  const git = Number(cm.read(`${cm.root}/git`));
  for (const pid of [merging.child.pid, cm.daemonPid]) Deno.kill(pid, "SIGSTOP");
  for (const pid of [merging.child.pid, cm.daemonPid, parentOf(git), git]) await killHard(pid);
  assert.deepEqual([cm.read("a"), cm.exists(".git/index.lock")], ["1\n", true]);
  cm.write(".git/info/attributes", "");
  cm.write("b", "mine\n");
  await cm.fails(1, /your own uncommitted files are in the way: b\./, "merge", id);
  assert.deepEqual([await cm.git("status", "-s"), cm.read("b")], ["?? b", "mine\n"]);
  Deno.removeSync(cm.path("b"));
  await cm.ok("merge", id);
  assert.deepEqual([await cm.git("status", "-s"), cm.read("z")], ["", "1\n"]);
});
