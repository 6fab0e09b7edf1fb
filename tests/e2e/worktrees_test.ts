// Slow: nearly every test makes and saves a worktree.
import assert from "node:assert/strict";
import { eventually, killHard } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { installProgram } from "../support/stand_in.ts";

const COMMIT = "git -c user.name=A -c user.email=a@example.invalid commit -qm";

async function withRepository(config = undefined) {
  const cm = new Sandbox({ config });
  cm.write(".gitignore", ".env\nnode_modules/\nout/\n");
  cm.write("sub/keep.txt", "kept\n");
  await cm.initRepository();
  return cm;
}

/** Starts a shell line in a worktree, and waits until it has run. The session stays. */
async function work(cm, line, ...flags) {
  const session = await cm.json(
    "start",
    "shell",
    "--sandbox",
    "worktree",
    ...flags,
    "--",
    `${line} && echo finished && cat`,
  );
  await cm.ok("wait", session.id, "--text", "^finished");
  return session;
}

const ENDS = {
  "it is killed": (cm, { id }) => cm.ok("kill", id),
  "it exits": (cm, { id }) => cm.ok("keys", id, "CtrlD"),
  "its host and the daemon are killed": (cm, { hostPid }) => killHard(cm.daemonPid, hostPid),
};

for (const [how, end] of Object.entries(ENDS)) {
  Deno.test(`committed, modified, untracked and ignored work is all recovered when ${how}`, async () => {
    using _ = realServices();
    await using cm = await withRepository();
    cm.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", 0o755);
    const line =
      `echo 1 > a && git add a && ${COMMIT} a -n && echo 2 >> README.md && echo 3 > b && mkdir out node_modules && echo 4 > out/c && echo 5 > node_modules/d`;
    const session = await work(cm, line);
    const { id, dir, branch } = session;
    assert.deepEqual([dir, branch], [cm.sessionFile(id, "worktree"), `codemonkey/${id}`]);
    const live = await cm.ok("diff", id);
    assert.match(live, /\+2\n[^]*\+1\n[^]*\+3\n$/);

    await end(cm, session);
    assert.equal((await cm.json("wait", id, "--for", "exit")).saved.status, "removed");
    assert.ok(!cm.exists(dir) && !cm.exists("a"));
    assert.equal(await cm.ok("diff", id), live);
    assert.equal(cm.read(cm.sessionFile(id, "ignored/out/c")), "4\n");
    assert.equal(cm.read(cm.sessionFile(id, "ignored/node_modules/d")), "5\n");
    assert.match(await cm.ok("status", id), new RegExp(`on the branch ${branch}`));

    assert.match(await cm.ok("merge", id), /Merged codemonkey\/cm_\w+ into main/);
    assert.deepEqual(["a", "README.md", "b"].map((file) => cm.read(file)), ["1\n", "demo\n2\n", "3\n"]);
    assert.match(await cm.ok("merge", id), /Nothing to merge/);
  });
}

Deno.test("a tree that git will not remove, or that has become the user's checkout, stays and is reported", async () => {
  await using cm = await withRepository();
  const locked = await work(cm, "echo 1 > a && git worktree lock .");
  assert.match(await cm.ok("kill", locked.id), /The worktree stays at .*: it is locked/);
  assert.equal(cm.read(`${locked.dir}/a`), "1\n");

  const swapped = await work(cm, `cd .. && mv worktree moved && ln -s '${cm.project}' worktree`);
  cm.write("mine.txt", "mine\n");
  assert.equal((await cm.json("kill", swapped.id)).saved.left.reason, "not-our-worktree");
  assert.deepEqual((await cm.json("prune", "--older-than", "0")).map(({ kept }) => kept), [
    "tree-in-place",
    "tree-in-place",
  ]);
  assert.equal(await cm.git("status", "--short"), "?? mine.txt");
});

Deno.test("eight sessions started at once in one repository each keep their own work", async () => {
  await using cm = await withRepository({ sandbox: "worktree" });
  const sessions = await Promise.all(Array.from({ length: 8 }, (_, n) => cm.shell(`echo ${n} > same.txt`)));
  for (const [n, { id, branch }] of sessions.entries()) {
    await cm.ok("wait", id, "--for", "exit");
    assert.equal(await cm.git("show", `${branch}:same.txt`), `${n}`);
  }
  assert.equal((await cm.git("worktree", "list")).split("\n").length, 1);

  await cm.ok("merge", sessions[0].id);
  cm.write("README.md", "my own edit\n");
  const before = [await cm.git("rev-parse", "HEAD"), await cm.git("status", "--short")];
  await cm.fails(1, /checkout is as it was: conflicts in same\.txt/, "merge", sessions[1].id);
  assert.deepEqual([await cm.git("rev-parse", "HEAD"), await cm.git("status", "--short")], before);
  assert.equal(cm.read("same.txt"), "0\n");
});

Deno.test("without a repository or a commit there is no worktree, and start says so", async () => {
  await using cm = new Sandbox({ config: { sandbox: "worktree" } });
  const { stdout, stderr } = await cm.run("start", "shell", "--", "true");
  assert.match(stderr, /No worktree.*not in a git repository/);
  await cm.fails(1, /nothing to compare with/, "diff", stdout.trim());
  await cm.fails(2, /has no worktree/, "merge", stdout.trim());
  await cm.git("init", "-q");
  const session = await cm.shell("true");
  assert.partialDeepStrictEqual(session, { sandbox: "none", branch: null, dir: cm.project });
  assert.match(session.notices[0].message, /has no commits/);
});

Deno.test("a worktree starts in the same subfolder, with the included files and after the setup", async () => {
  await using cm = await withRepository({ worktree: { setup: "mkdir node_modules && cp .env node_modules/set-up" } });
  cm.write(".env", "KEY=1\n");
  cm.write(".worktreeinclude", ".env\n");
  const session = await work(cm, "cat keep.txt ../node_modules/set-up", "--dir", "sub");
  assert.equal(session.dir, cm.sessionFile(session.id, "worktree/sub"));
  assert.deepEqual(session.notices.map(({ kind }) => kind), ["uncommitted"]);
  assert.match(await cm.ok("screen", session.id), /^kept\nKEY=1\n/);
});

Deno.test("a failed setup or agent leaves no tree, branch or session", async () => {
  await using cm = await withRepository({
    sandbox: "worktree",
    worktree: { setup: "touch junk; echo no network >&2; exit 4" },
  });
  await cm.fails(1, /worktree.setup command failed \(exit 4\): no network/, "start", "shell");
  cm.configure({ sandbox: "worktree" });
  installProgram(cm, "opencode", "exit 1");
  await cm.fails(1, /ended while starting/, "start", "opencode");
  assert.deepEqual([await cm.git("branch", "--list", "codemonkey/*"), [...Deno.readDirSync(`${cm.home}/sessions`)]], [
    "",
    [],
  ]);
  assert.equal((await cm.git("worktree", "list")).split("\n").length, 1);
});

Deno.test("without a worktree, diff shows what changed during the session and nothing else", async () => {
  await using cm = await withRepository();
  cm.write("before.txt", "mine\n");
  const { id } = await cm.shell("printf 'new\\033[2K\\n' > during.txt; echo more >> README.md");
  await cm.ok("wait", id, "--for", "exit");
  cm.write("after.txt", "mine\n");
  assert.equal(await cm.ok("diff", id, "--stat"), "+1  -0  README.md\n+1  -0  during.txt\n");
  assert.match(await cm.ok("diff", id), /^\+new\\x1b\[2K$/m);
  assert.ok((await cm.json("diff", id)).patch.includes("+new\x1b[2K\n"), "JSON has the exact patch");
});

Deno.test("prune frees old sessions, and keeps running ones and unmerged work", async () => {
  await using cm = await withRepository();
  const [merged, unmerged, ignored] = [
    await work(cm, "touch a"),
    await work(cm, "touch b"),
    await work(cm, "echo 1 > .env"),
  ];
  const [plain, running] = [await cm.shell("true"), await cm.shell("cat")];
  for (const { id } of [merged, unmerged, ignored, plain]) await cm.ok("kill", id);
  await cm.ok("merge", merged.id);

  assert.deepEqual(await cm.json("prune"), []);
  await cm.fails(2, /duration such as 30d/, "prune", "--older-than", "30");
  const plan = await cm.json("prune", "--older-than", "0s", "--dry-run");
  assert.deepEqual(plan.map(({ kept }) => kept), [null, "branch", "ignored-files", null]);
  assert.equal((await cm.json("history")).length, 4);
  assert.deepEqual(await cm.json("prune", "--older-than", "0s"), plan);
  assert.deepEqual((await cm.json("history")).map(({ id }) => id), [unmerged.id, ignored.id]);
  assert.deepEqual((await cm.json("list")).map(({ id }) => id), [running.id]);
  assert.equal(await cm.git("branch", "--list", merged.branch), "");
});

Deno.test("a resumed session has its worktree back, ignored files too", async () => {
  await using cm = await withRepository();
  const { id, dir } = await work(cm, "echo x >> count && mkdir -p out && echo y >> out/count && cat count out/count");
  await cm.ok("kill", id);
  assert.equal((await cm.json("resume", id)).dir, dir);
  await cm.ok("wait", id, "--text", "x\\nx\\ny\\ny\\nfinished");
  await cm.ok("kill", id);
  assert.equal(await cm.git("show", `codemonkey/${id}:count`), "x\nx");
  assert.equal(cm.read(cm.sessionFile(id, "ignored/out/count")), "y\ny\n");
});

Deno.test("files that a failed resume could not check out never count as deleted", async () => {
  await using cm = await withRepository();
  cm.write(".git/info/attributes", "keep.txt filter=big\n");
  await cm.git("config", "filter.big.clean", "cat");
  await cm.git("config", "filter.big.smudge", `test ! -e '${cm.root}/offline' && cat`);
  await cm.git("config", "filter.big.required", "true");
  const { id, dir } = await work(cm, "touch new.txt");
  await cm.ok("kill", id);

  cm.write(`${cm.root}/offline`, "");
  await cm.fails(1, /Cannot prepare the worktree/, "resume", id);
  assert.deepEqual((await cm.json("diff", id)).files.map(({ path }) => path), ["new.txt"]);
  Deno.removeSync(`${cm.root}/offline`);
  await cm.ok("resume", id);
  assert.equal(cm.read(`${dir}/sub/keep.txt`), "kept\n");
  await cm.ok("kill", id);
  await cm.ok("merge", id);
  assert.ok(cm.exists("new.txt") && cm.exists("sub/keep.txt"));
});

Deno.test("resume makes a tree again that was deleted by hand, and refuses a folder that is no longer one", async () => {
  await using cm = await withRepository();
  const { id } = await work(cm, "cat keep.txt", "--dir", "sub");
  const tree = cm.sessionFile(id, "worktree");
  Deno.removeSync(tree, { recursive: true });
  await cm.ok("kill", id);
  Deno.removeSync(cm.path("sub"), { recursive: true });
  await cm.ok("resume", id);
  await cm.ok("wait", id, "--text", "kept\\nfinished");

  Deno.removeSync(`${tree}/.git`);
  await cm.ok("kill", id);
  await cm.fails(1, /no longer a git worktree/, "resume", id);
  assert.ok(cm.exists(`${tree}/sub/keep.txt`));
});

Deno.test("a merge outlives the daemon, and makes files as its caller would", async () => {
  using _ = realServices();
  await using cm = await withRepository();
  const { id } = await work(cm, "echo 1 >> README.md && mkdir new && echo 2 > new/slow.txt");
  await cm.ok("kill", id);
  await cm.exec(["mkfifo", `${cm.root}/go`]);
  cm.write(".git/info/attributes", "slow.txt filter=slow\n");
  await cm.git(
    "config",
    "filter.slow.smudge",
    `test -e '${cm.root}/begun' || { touch '${cm.root}/begun'; cat '${cm.root}/go'; }; cat`,
  );

  const merging = cm.exec(["sh", "-c", 'umask 002; exec "$@"', "sh", BINARY, "merge", id]);
  await eventually(() => cm.exists(`${cm.root}/begun`), "the merge was under way");
  await killHard(cm.daemonPid);
  await cm.exec(["sh", "-c", `: > '${cm.root}/go'`]);
  assert.equal((await merging).code, 0);
  assert.deepEqual([cm.read("new/slow.txt"), await cm.git("status", "--short")], ["2\n", ""]);
  assert.deepEqual(["README.md", "new"].map((path) => Deno.statSync(cm.path(path)).mode & 0o777), [0o664, 0o775]);
});

Deno.test("diff leaves out what the agent merged from the user's branch, and keeps its own after merge", async () => {
  await using cm = await withRepository();
  const merge = "git -c user.name=A -c user.email=a@example.invalid merge -q --no-edit main";
  const first = `echo 1 > a && git add a && ${COMMIT} a && echo 2 > b`;
  const { id } = await work(cm, `${first} && echo finished && read go && ${merge} && echo caught up`);
  const own = await cm.ok("diff", id);
  cm.write("users.txt", "mine\n");
  await cm.git("add", ".");
  await cm.git("commit", "-qm", "Go on");
  await cm.ok("keys", id, "Enter");
  await cm.ok("wait", id, "--text", "caught up");
  for (const step of ["status", "merge", "kill", "merge"]) {
    await cm.ok(step, id);
    assert.equal(await cm.ok("diff", id), own, step);
  }
});

Deno.test(".worktreeinclude is read whatever its lines end in", async () => {
  await using cm = await withRepository();
  const files = [".env", "out/a", "out/b"];
  for (const file of [...files, "out/unlisted"]) cm.write(file, "");
  cm.write(".worktreeinclude", "# copied\r.env\rout/a\r\nout/b\r");
  const { dir } = await work(cm, "true");
  assert.deepEqual([...files, "out/unlisted"].filter((file) => cm.exists(`${dir}/${file}`)), files);
});

Deno.test("without a snapshot of its end, later changes are not attributed to the session", async () => {
  await using cm = await withRepository();
  const { id } = await cm.shell("mv .git git-away");
  await cm.ok("wait", id, "--for", "exit");
  Deno.renameSync(cm.path("git-away"), cm.path(".git"));
  cm.write("later.txt", "the user's\n");
  await cm.fails(1, /nothing to compare with/, "diff", id);
});

Deno.test("a repository that git refuses fails a start in a worktree, and still takes one in place", async () => {
  await using cm = await withRepository();
  cm.write(".git/config", "[broken");
  await cm.fails(
    1,
    /Cannot prepare the worktree: git cannot read its settings/,
    "start",
    "shell",
    "--sandbox",
    "worktree",
    "--",
    "touch x",
  );
  assert.ok(!cm.exists("x"));
  await cm.ok("wait", (await cm.shell("touch x")).id, "--for", "exit");
  assert.ok(cm.exists("x"));
});

Deno.test("kill and merge name the secrets and the setup's links that they leave out", async () => {
  await using cm = await withRepository({
    worktree: { setup: 'ln -s "$CODEMONKEY_CHECKOUT/node_modules" node_modules' },
  });
  cm.write("node_modules/a/i.js", "");
  cm.write(".env", "KEY=1\n");
  cm.write(".worktreeinclude", ".env\n");
  const { id } = await work(cm, "echo out > .gitignore && echo key > sub/id_rsa");
  const told = await cm.ok("kill", id);
  assert.match(told, /Not committed.*: \.env, sub\/id_rsa\. They are in .*ignored\./);
  assert.match(told, /Deleted.*: node_modules\./);
  assert.deepEqual((await cm.json("merge", id)).leftOut, [".env", "sub/id_rsa"]);
  assert.equal(await cm.git("diff", "--name-only", "HEAD~"), ".gitignore");

  await cm.ok("resume", id);
  await cm.ok("kill", id);
  assert.deepEqual([...Deno.readDirSync(cm.path("node_modules"))].map(({ name }) => name), ["a"]);
  const careless = await work(cm, `echo key > id_rsa && git add id_rsa && ${COMMIT} key`);
  await cm.fails(1, /Not merged: the agent committed .*id_rsa/, "merge", careless.id);
});

Deno.test("work in a repository that the agent made is not reported as on the branch", async () => {
  await using cm = await withRepository();
  const { id } = await work(cm, "git init -q app && echo 1 > app/x");
  for (const command of ["kill", "status"]) {
    const told = await cm.ok(command, id);
    assert.match(told, /does not have all of its work[^]*stays at .*\(app\)/);
    assert.doesNotMatch(told, /is on the branch/);
  }
  await cm.fails(1, /lacks some of the work: app/, "merge", id);
});

for (const [how, end] of Object.entries(ENDS)) {
  Deno.test(`a tree stays for another session that works there when ${how}, and goes after that one`, async () => {
    await using cm = await withRepository();
    const owner = await work(cm, "echo 1 > a");
    Deno.symlinkSync(`${owner.dir}/sub`, `${cm.root}/link`);
    const guest = await cm.json(
      "start",
      "shell",
      "--dir",
      `${cm.root}/link`,
      "--",
      "read go; echo 2 > b; echo wrote; cat",
    );
    await end(cm, owner);
    const { saved } = await cm.json("wait", owner.id, "--for", "exit");
    assert.deepEqual([saved.left.reason, saved.usedBy], ["in-use", [guest.id]]);
    assert.equal(await cm.git("show", `${owner.branch}:a`), "1");

    await cm.ok("keys", guest.id, "Enter");
    await cm.ok("wait", guest.id, "--text", "wrote");
    await end(cm, guest);
    await cm.ok("wait", guest.id, "--for", "exit");
    await eventually(
      async () => (await cm.json("status", owner.id)).saved.status === "removed",
      "the tree was removed",
    );
    assert.equal(await cm.git("show", `${owner.branch}:sub/b`), "2");
    assert.equal(await cm.ok("diff", guest.id, "--stat"), "+1  -0  sub/b\n");
  });
}

Deno.test("submodules are filled from the user's checkout, or else named", async () => {
  await using cm = await withRepository();
  const submodule = (...args) => cm.git("-c", "protocol.file.allow=always", "submodule", "-q", ...args);
  await cm.git("clone", "-q", ".", `${cm.root}/library`);
  for (const name of ["used", "unused"]) await submodule("add", `${cm.root}/library`, name);
  await cm.git("commit", "-qm", "Add submodules");
  await submodule("deinit", "unused");
  Deno.removeSync(`${cm.root}/library`, { recursive: true });
  const { id, dir, notices } = await work(cm, "true");
  assert.equal(cm.read(`${dir}/used/sub/keep.txt`), "kept\n");
  assert.match(notices.map(({ message }) => message).join(), /empty in the worktree too: unused$/);
  assert.equal((await cm.json("kill", id)).saved.status, "removed");
});
