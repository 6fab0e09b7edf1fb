import assert from "node:assert/strict";
import { isAlive } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";

Deno.test("a session is listed while it runs, and is in the history once killed", async () => {
  await using cm = new Sandbox();
  assert.deepEqual(await cm.json("list"), []);
  const id = (await cm.ok("start", "shell", "--name", "模块", "--", "sleep", "600")).trim();
  assert.match(id, /^cm_[0-9a-f]{12}$/);

  const [session] = await cm.json("list");
  assert.partialDeepStrictEqual(session, {
    id,
    name: "模块",
    agent: "shell",
    mode: "pty",
    state: "idle",
    pending: 0,
    dir: cm.project,
  });
  const [header, row] = (await cm.ok("list")).split("\n");
  assert.match(header, /ID +NAME +AGENT +MODE +STATE +PROJECT +IDLE$/);
  assert.match(row, new RegExp(`^○  ${id}  模块  shell  pty +idle +${cm.project.split("/").at(-1)} +\\d+s$`));
  assert.equal(row.indexOf("shell") + 2, header.indexOf("AGENT"), "two wide characters take four columns");

  assert.partialDeepStrictEqual(await cm.json("kill", id), { state: "exited", signal: "SIGTERM" });
  assert.ok(!isAlive(session.pid) && !isAlive(session.hostPid));
  assert.deepEqual(await cm.json("list"), []);
  assert.deepEqual((await cm.json("history")).map((s) => s.id), [id]);
  assert.equal((await cm.json("kill", id)).state, "exited", "killing twice is no error");
});

Deno.test("a session is selected by its id, a unique prefix or its name", async () => {
  await using cm = new Sandbox();
  const old = await cm.json("start", "shell", "--name", "build", "--", "cat");
  await cm.fails(2, /already named "build"/, "start", "shell", "--name", "build");
  await cm.ok("kill", "build");
  assert.equal((await cm.json("status", "build")).id, old.id);
  const { id } = await cm.json("start", "shell", "--name", "build", "--", "cat");

  for (const selector of [id, id.slice(0, 11), id.slice(3, 11), "build"]) {
    assert.equal((await cm.json("status", selector)).id, id);
  }
  await cm.fails(2, /"cm_" matches 2 sessions.*Type more/, "status", "cm_");
  for (const selector of ["nothing", "cm_000000000000", "../..", ""]) {
    await cm.fails(3, /no session/, "status", selector);
  }
});

Deno.test("when several starts race for one name, only one wins", async () => {
  await using cm = new Sandbox();
  const results = await Promise.all([1, 2, 3, 4].map(() => cm.run("start", "shell", "--name", "same", "--", "cat")));
  assert.deepEqual(results.map(({ code }) => code).sort(), [0, 2, 2, 2]);
});

Deno.test("after --, one word is a shell line and several are a program with its arguments", async () => {
  await using cm = new Sandbox();
  const line = await cm.shell("echo $((6 * 7)) | tr 4 5; exit 3");
  const words = await cm.json("start", "shell", "--", "echo", "$((6 * 7))", "--json", "a  b");
  assert.equal((await cm.json("wait", line.id, "--for", "exit")).exitCode, 3);
  await cm.ok("wait", words.id, "--for", "exit");
  assert.equal(await cm.ok("screen", line.id), "52\n");
  assert.equal(await cm.ok("screen", words.id), "$((6 * 7)) --json a  b\n");
});

Deno.test("a session gets its caller's environment, directory and umask, never the daemon's", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  await cm.ok("list", { env: { X: "1", PATH: "/nowhere", DENO_DIR: "/daemons" }, cwd: cm.root });
  cm.write("sub/tool", '#!/bin/sh\necho "[${X-unset}] [$TOKEN] [${DENO_DIR-unset}] $(pwd) $(umask) $TERM"', 0o755);
  const env = { PATH: `${cm.path("sub")}:/usr/bin:/bin`, TOKEN: "hunter2", TERM: "dumb" };
  const started = await cm.exec([
    "sh",
    "-c",
    'umask 027; exec "$@"',
    "sh",
    BINARY,
    "start",
    "shell",
    "--dir",
    "sub",
    "--",
    "tool",
  ], { env });
  const id = started.stdout.trim();
  await cm.ok("wait", id, "--for", "exit");
  assert.equal(await cm.ok("screen", id), `[unset] [hunter2] [unset] ${cm.path("sub")} 0027 xterm-256color\n`);
});

Deno.test("a session's environment holds nothing of the program's own runtime", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const { id } = await cm.json("start", "shell", "--", "/usr/bin/env", { env: { PATH: "/nowhere", TMUX: "outer" } });
  await cm.ok("wait", id, "--for", "exit");
  const env = Object.fromEntries((await cm.ok("screen", id)).trim().split("\n").map((line) => line.split("=")));
  const terminal = { TERM: "xterm-256color", COLORTERM: "truecolor" };
  // The launcher's own shell adds these on some systems.
  for (const name of ["_", "SHLVL", "__CF_USER_TEXT_ENCODING"]) delete env[name];
  assert.deepEqual(env, { ...cm.env, ...terminal, PATH: "/nowhere", PWD: cm.project, CODEMONKEY_HOSTED_BY: id });
});

Deno.test("the environment is never written to disk, and stored files are private to the user", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox({ config: {} });
  const { id } = await cm.shell("echo hello; cat", { env: { TOKEN: "hunter2" } });
  await cm.ok("wait", id, "--text", "hello");
  assert.equal((await cm.exec(["grep", "-rl", "hunter2", cm.home])).stdout, "");
  const stored = ["find", cm.home, "!", "-name", "daemon.link", "!", "-name", "config.json"];
  const open = await cm.exec([...stored, "!", "-perm", "700", "!", "-perm", "600"]);
  assert.equal(open.stdout, "");
  assert.equal(JSON.parse(cm.read(cm.sessionFile(id, "meta.json"))).format, 1);
});

Deno.test("a home whose path is too long for a socket works", async () => {
  await using cm = new Sandbox();
  cm.env.CODEMONKEY_HOME = `${cm.root}/${"long ".repeat(30)}`;
  const { id } = await cm.shell("cat");
  assert.equal(await cm.ok("say", id, "echoed", "--wait"), "echoed\n");
  await cm.ok("restart-daemon");
  assert.equal((await cm.json("status", id)).state, "idle");
});

Deno.test("wait reports a timeout, and a session that ended instead", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("echo first words; cat");
  await cm.fails(4, /Timed out after 0.2 s/, "wait", id, "--for", "approval", "--timeout", "0.2");
  const waiting = [
    cm.fails(1, /has ended/, "wait", id, "--for", "approval"),
    cm.fails(1, /without showing/, "wait", id, "--text", "never"),
  ];
  await cm.ok("kill", id);
  await Promise.all(waiting);
  await cm.fails(1, /has ended/, "wait", id);
  await cm.ok("wait", id, "--text", "^first w.rds$", "--for", "exit");
  await cm.fails(1, /has ended/, "keys", id, "Enter");
});

Deno.test("wait --text sees a line that wraps, and is not stalled by its pattern", async () => {
  await using cm = new Sandbox({ config: { cols: 20, rows: 5 } });
  const { id } = await cm.shell(`echo ${"a".repeat(50)}b; cat`);
  await cm.ok("wait", id, "--text", "^a{50}b$");
  await cm.fails(4, /Timed out/, "wait", id, "--text", "(a+)+c", "--timeout", "0.3");
  await cm.fails(2, /Cannot use the pattern/, "wait", id, "--text", "(");
});
