import assert from "node:assert/strict";
import { eventually } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";
import { machinesOf, prefixFor, withMachine } from "./fixture.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

Deno.test("sessions of another machine are driven like those here", async (t) => {
  await using cm = await withMachine();
  const { server } = cm;
  cm.configure({ notify: { command: `cat >>${cm.root}/notified` } });
  cm.env.LAPTOP_SECRET = "stays-on-the-laptop";
  const here = await cm.shell("cat");
  const { id, machine } = await cm.json("start", "builtin", "--on", "big", "--name", "far");

  await t.step("both machines are listed, and an id, a prefix or a name finds a session", async () => {
    assert.equal(machine, "big");
    assert.deepEqual((await cm.json("list")).map(({ id, machine }) => [id, machine]), [[here.id, undefined], [
      id,
      "big",
    ]]);
    assert.match(await cm.ok("list"), /far +big +builtin/);
    for (const selector of ["far", id.slice(0, 11)]) assert.equal((await cm.json("status", selector)).id, id);
    await cm.fails(2, /cm_/, "status", "cm_");
    await cm.fails(3, /nowhere/, "status", "nowhere");
    await cm.fails(3, /No machine is named small. There are: big/, "start", "shell", "--on", "small");
    const [status] = await machinesOf(cm);
    assert.partialDeepStrictEqual(status, { name: "big", state: "up", sessions: 1, problem: null });
    assert.ok(status.roundTripMs > 0 && status.cores > 0 && (await cm.ok("--version")).includes(status.version));
  });

  await t.step("a request is notified and answered here, and audited there", async () => {
    await cm.ok("say", id, "@@run env >seen");
    const [request] = await cm.requests(id);
    await eventually(
      () => cm.exists(`${cm.root}/notified`) && cm.read(`${cm.root}/notified`).includes(request.id),
      "notified",
    );
    assert.deepEqual((await cm.json("perms")).map(({ id }) => id), [request.id]);
    await cm.ok("allow", request.id.split(":")[1]);
    const { dir } = await cm.json("wait", id);
    await eventually(() => cm.read(`${cm.root}/notified`).includes('"state":"idle"'), "the turn's end was notified");
    assert.partialDeepStrictEqual(await server.json("audit"), [{ requestId: request.id, decision: "allow" }]);
    assert.deepEqual(await cm.json("audit", "--session", "far"), await server.json("audit"));
    assert.match(cm.read(`${dir}/seen`), new RegExp(`^HOME=${server.userHome}$`, "m"));
    assert.doesNotMatch(cm.read(`${dir}/seen`), /LAPTOP_SECRET/);
  });

  await t.step("a process inside a session here can look, and nothing else", async () => {
    await cm.ok("say", id, "@@run touch unapproved");
    const [request] = await cm.requests(id);
    const commands = [
      `status ${id}`,
      `allow ${request.id}`,
      `say ${id} hello`,
      "start shell --on big",
      "machine remove big",
    ];
    const inside = await cm.shell(commands.map((words) => `${BINARY} ${words} >/dev/null 2>&1; printf $?`).join("; "));
    await cm.ok("wait", inside.id, "--for", "exit");
    assert.equal((await cm.ok("screen", inside.id)).trim(), "01111");
    assert.equal((await cm.json("deny", "far")).alreadyHandled, false);
    await cm.ok("wait", id);
  });

  await t.step("attachments are uploaded", async () => {
    Deno.writeFileSync(`${cm.root}/dot.png`, Uint8Array.fromBase64(PNG));
    assert.match(await cm.ok("say", id, "@@see", "--image", `${cm.root}/dot.png`, "--wait"), /image\/png/);
  });

  await t.step("with --dir it works in a folder there, which is never taken for one here", async () => {
    Deno.mkdirSync(`${server.userHome}/notes`);
    const shell = await cm.json("start", "shell", "--on", "big", "--dir", "notes", "--", "pwd; exec cat");
    await using terminal = new UserTerminal(cm, ["attach", shell.id]);
    await terminal.shows(/home\/notes/);
    await terminal.press("typed");
    await terminal.shows(/typed/);
    await terminal.press("\x1d");
    assert.equal((await terminal.exit()).exitCode, 0);
    assert.equal(await cm.ok("replay", shell.id), await server.ok("replay", shell.id));
    await cm.fails(2, /works on the machine big/, "run", shell.id, "--", "true");
  });

  await t.step("the console shows it", async () => {
    await using terminal = new UserTerminal(cm, ["tui"], { cols: 120 });
    await terminal.shows(/far/);
  });

  await t.step("runs, queued runs and schedules", async () => {
    assert.equal(await cm.ok("exec", "builtin", "--on", "big", "@@say from afar"), "from afar\n");
    const run = (await cm.ok("queue", "add", "builtin", "--on", "big", "@@say queued")).trim();
    assert.equal(await cm.ok("queue", "wait", run.slice(0, 10)), "queued\n");
    assert.match(await cm.ok("queue", "list"), new RegExp(`${run} +completed.*builtin@big`));
    const schedule = (await cm.ok("schedule", "add", "0 3 29 2 *", "builtin", "--on", "big", "tidy")).trim();
    assert.match(await server.ok("schedule", "list"), new RegExp(schedule));
    assert.equal(JSON.parse(await cm.ok("schedule", "run", schedule, "--json")).machine, "big");
    await cm.ok("queue", "wait", JSON.parse(await cm.ok("schedule", "list", "--json"))[0].lastRun);
    await cm.ok("schedule", "remove", schedule);
    assert.equal(await cm.ok("schedule", "list", "--json"), "[]\n");
  });

  await t.step("doctor examines that machine", async () => {
    const { checks, agents } = JSON.parse((await cm.run("doctor", "builtin", "--on", "big", "--json")).stdout);
    assert.ok(checks.find(({ name }) => name === "home").detail.startsWith(server.home));
    assert.partialDeepStrictEqual(agents, [{ name: "builtin", status: "ready" }]);
  });

  await t.step("two machines that have added each other show each session once", async () => {
    await server.ok("machine", "add", "laptop", "--command", prefixFor(cm));
    const ids = async (machine) => (await machine.json("list")).map(({ id }) => id).sort();
    assert.deepEqual(await ids(server), await ids(cm));
    assert.equal(new Set(await ids(cm)).size, 3);
    await cm.fails(3, /nowhere/, "status", "nowhere");
    await server.ok("machine", "remove", "laptop");
  });

  await t.step("an ended session is found too, and removing the machine ends nothing", async () => {
    await cm.ok("kill", "far");
    assert.partialDeepStrictEqual(await cm.json("status", "far"), { id, machine: "big", state: "exited" });
    const ids = async (...flags) => (await cm.json("history", ...flags)).map(({ id }) => id);
    await eventually(async () => (await ids()).includes(id), "it was in the history");
    // While the machine is slow, the whole history is the one last seen, and a search waits.
    Deno.kill(cm.linkPid(), "SIGSTOP");
    const found = ids("--grep", "unapproved");
    const lastSeen = await ids().finally(() => Deno.kill(cm.linkPid(), "SIGCONT"));
    assert.deepEqual([await found, lastSeen.includes(id)], [[id], true]);
    assert.ok((await ids("--dir", ".")).includes(id));
    await cm.ok("machine", "remove", "big");
    assert.deepEqual((await cm.json("list")).map(({ id }) => id), [here.id]);
    assert.equal((await server.json("list")).length, 1);
  });
});

Deno.test("adding a machine", async (t) => {
  await using server = new Sandbox();
  await using cm = new Sandbox();
  const prefix = prefixFor(server, { installed: false });
  const installed = `${server.userHome}/.local/bin/codemonkey`;
  const add = ["machine", "add", "big", "--command", prefix];

  await t.step("bad input is refused", async () => {
    await cm.fails(2, /cannot name a machine/, "machine", "add", "../big", "me@box");
    await cm.fails(2, /either a destination/, "machine", "add", "big");
    await cm.fails(2, /always checked/, "machine", "add", "big", "box", "--", "-o", "StrictHostKeyChecking=no");
    await cm.fails(2, /leads back to this machine/, "machine", "add", "me", "--command", prefixFor(cm));
  });

  await t.step("nothing is installed unasked, on another platform, or that does not run", async () => {
    await cm.fails(1, /not installed on big.*--yes/, ...add);
    server.write(`${server.root}/bin/uname`, "#!/bin/sh\necho Plan9 mips\n", 0o755);
    const foreign = `${prefix} env PATH=${server.root}/bin:/usr/bin:/bin`;
    await cm.fails(
      1,
      /another platform \(Plan9 mips\).*--file/,
      "machine",
      "add",
      "big",
      "--yes",
      "--command",
      foreign,
    );
    await cm.fails(1, /Cannot install on big/, ...add, "--yes", "--file", cm.write("broken", "exit 1\n"));
    assert.deepEqual(Array.from(Deno.readDirSync(`${server.userHome}/.local/bin`)), []);
    assert.deepEqual(await machinesOf(cm), []);
  });

  await t.step("a version that is too old says so, and is upgraded when asked", async () => {
    server.write(installed, `#!/bin/sh\necho "codemonkey: Unknown command $1" >&2; exit 2\n`, 0o755);
    const { code, stderr } = await cm.run(...add);
    assert.deepEqual([code, stderr], [
      1,
      "big runs a CodeMonkey that is too old. Run: codemonkey machine upgrade big\n",
    ]);
    assert.match(await cm.ok("machine", "upgrade", "big"), /big runs CodeMonkey \d/);
    assert.equal(Deno.statSync(installed).size, Deno.statSync(BINARY).size);
    await cm.fails(2, /named big already/, ...add);
    await cm.fails(2, /in no git repository/, "start", "shell", "--on", "big");
  });
});
