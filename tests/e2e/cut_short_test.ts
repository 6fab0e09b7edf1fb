// Timings that random fault injection rarely hits, set up on purpose.
import assert from "node:assert/strict";
import { withModel } from "../agent/fixture.ts";
import { withFake } from "../adapters/acp/fixture.ts";
import { asks, script } from "../run/fixture.ts";
import { eventually, isAlive, killHard, parentOf } from "../support/processes.ts";
import { BINARY, jsonLines, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { installProgram } from "../support/stand_in.ts";

/** The tree is git's last argument. */
const HALF_REMOVE = 'for tree; do :; done; rm "$tree/.git" "$tree/README.md"';

/** A start that is repeated after a daemon's death leaves two hosts for one session. This is the one that lost. */
function secondHost(cm: Sandbox, id: string, stdin: string) {
  return cm.run("__guard", id, { stdin, env: { CODEMONKEY_SERVICE: cm.home } });
}

/** The startup input for the host of a session like `model`, which ends at once. */
async function specLike(cm: Sandbox, model: string, id: string) {
  const [{ seq: _seq, sessionId: _id, ...origin }] = await cm.events(model);
  const program = {
    agent: "shell",
    definition: {},
    command: ["/bin/sh", "-c", ":"],
    dir: cm.project,
    env: {},
    umask: 0o22,
  };
  const limits = { cols: 80, rows: 24, killGraceMs: 0, recordingMaxBytes: 1e6 };
  return JSON.stringify({ id, origin, ...program, ...limits, resumes: false });
}

/** Puts a git on the PATH that runs `instead` for the first command that has these words. */
function interceptGit(cm: Sandbox, words: string, instead: string) {
  const once = `mkdir '${cm.root}/intercepted' 2>/dev/null`;
  installProgram(cm, "git", `case "$*" in *'${words}'*) ${once} && { ${instead}; };; esac; exec /usr/bin/git "$@"`);
}

Deno.test("a second host that dies leaves the first one's agent alone", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const { id, pid } = await cm.shell("cat");
  await secondHost(cm, id, '{"id":');
  assert.ok(isAlive(pid));
});

Deno.test("a second host that comes after the session has ended leaves its records alone", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const { id } = await cm.shell("echo kept");
  await cm.ok("kill", id);
  const events = await cm.events(id);
  await secondHost(cm, id, await specLike(cm, id, id));
  assert.deepEqual(await cm.events(id), events);
});

Deno.test("a host whose guardian dies during startup leaves its new parent's other children alone", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const id = "cm_000000000000";
  const stdin = await specLike(cm, (await cm.shell("true")).id, id);
  // This shell stands for init, which is the parent of every orphan and the ancestor of all else.
  const script =
    `sleep 600 >/dev/null 2>&1 & CODEMONKEY_SERVICE="$1" "$0" __host >/dev/null; kill -USR1 $!; wait $!; kill -l $?`;
  assert.equal((await cm.exec(["sh", "-c", script, BINARY, cm.home], { stdin })).stdout, "USR1\n");
  assert.equal((await cm.json("status", id)).exitCode, 0);
});

Deno.test("an expired request is audited once, whoever died between the audit line and the event", async () => {
  await using cm = withFake();
  const { id, hostPid } = await cm.json("start", "fake", "--prompt", script(asks("touch x")));
  await cm.requests(id);
  await killHard(cm.daemonPid, hostPid);
  const files = ["events.jsonl", "meta.json"].map((name) => cm.sessionFile(id, name));
  const before = files.map((path) => cm.read(path));
  await cm.ok("stop-daemon");
  files.forEach((path, index) => cm.write(path, before[index]));
  assert.equal((await cm.json("status", id)).state, "orphaned");
  assert.deepEqual(jsonLines(cm.read(`${cm.home}/audit.jsonl`)).map(({ decision }) => decision), ["cancelled"]);
});

Deno.test("temporary files and empty folders left by killed processes are removed", async () => {
  await using cm = new Sandbox();
  const { id, hostPid } = await cm.shell("cat");
  await killHard(cm.daemonPid, hostPid);
  const unborn = "cm_000000000000";
  const litter = [cm.sessionFile(id, "stream.cast.tmp"), cm.sessionFile(unborn, "events.jsonl")].concat(
    [`run/${unborn}.lock`, `run/${unborn}.owner`, "grants.json.7.tmp"].map((name) => `${cm.home}/${name}`),
  );
  for (const path of litter) Deno.utimeSync(cm.write(path, ""), 0, 0);
  const inUse = cm.write(`${cm.home}/run/cm_111111111111.owner`, "");
  await cm.ok("stop-daemon");
  assert.deepEqual([...litter, cm.sessionFile(unborn, ""), inUse].filter((path) => cm.exists(path)), [inUse]);
});

Deno.test("half a file from a checkout that was killed is not saved as an edit", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await cm.initRepository();
  interceptGit(cm, "reset --hard", `printf de > "$3/README.md"; touch '${cm.root}/stuck'; sleep 600`);
  const starting = cm.run("start", "shell", "--sandbox", "worktree", "--name", "torn", "--", "cat");
  await eventually(() => cm.exists(`${cm.root}/stuck`), "the checkout had begun");
  await killHard((await cm.json("status", "torn")).hostPid);
  await starting;
  const { branch, saved } = await cm.json("wait", "torn", "--for", "exit");
  assert.equal(branch, null);
  assert.partialDeepStrictEqual(saved, { status: "removed", unchanged: true });
});

for (const step of ["update-index -z --add", "--numstat"]) {
  Deno.test(`a turn's checkpoint is taken again if the session's end kills git in ${step}`, async () => {
    await using cm = await withModel();
    interceptGit(cm, step, "exec sleep 600");
    await cm.ok("start", "builtin", "--approve-all", "--name", "run", "@@run echo work > new");
    await eventually(() => cm.exists(`${cm.root}/intercepted`), "git was reached");
    await cm.ok("kill", "run");
    assert.deepEqual((await cm.json("status", "run")).changes, { files: 1, added: 1, removed: 0 });
    assert.match(await cm.ok("diff", "run", "--turn", 1), /^\+work$/m);
    await cm.ok("undo", "run");
    assert.ok(!cm.exists("new"));
  });
}

Deno.test("a worktree can be resumed after git was killed while removing it", async () => {
  await using cm = new Sandbox();
  await cm.initRepository();
  interceptGit(cm, "worktree remove", `${HALF_REMOVE}; kill -9 $$`);
  const { id, dir } = await cm.json("start", "shell", "--sandbox", "worktree", "--", "cat");
  assert.equal((await cm.json("kill", id)).saved.status, "left-in-place");
  await cm.ok("resume", id);
  assert.equal(cm.read(`${dir}/README.md`), "demo\n");
});

Deno.test("a git that outlives its host is ended, and the tree that it half removed is reused", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await cm.initRepository();
  interceptGit(cm, "worktree remove", `${HALF_REMOVE}; echo $$ > '${cm.root}/pid'; sleep 600`);
  const line = "echo work > new; echo ready; cat";
  const { id, hostPid, branch } = await cm.json("start", "shell", "--sandbox", "worktree", "--", line);
  await cm.ok("wait", id, "--text", "ready");
  const killing = cm.json("kill", id);
  await eventually(() => cm.exists(`${cm.root}/pid`) && cm.read(`${cm.root}/pid`), "the removal had begun");
  const git = Number(cm.read(`${cm.root}/pid`));
  cm.defer(() => isAlive(git) && Deno.kill(-git, "SIGKILL"));
  await killHard(parentOf(hostPid), hostPid);
  assert.equal((await killing).saved.status, "removed");
  assert.ok(!isAlive(git));
  assert.equal(await cm.git("ls-tree", "--name-only", branch), "README.md\nnew");
});
