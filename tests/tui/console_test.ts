import assert from "node:assert/strict";
import { permission, withFake } from "../adapters/acp/fixture.ts";
import { eventually, killHard } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { startStandIn } from "../support/stand_in.ts";
import { click, ConsoleUser, pasted } from "./fixture.ts";

Deno.test("plain codemonkey is the console on a terminal, and help without one", async () => {
  await using cm = new Sandbox();
  assert.match(await cm.ok(), /Usage: codemonkey/);
  await cm.fails(2, /needs a terminal/, "tui");
  await cm.fails(2, /needs a terminal/, "demo");
  await using user = new ConsoleUser(cm, {}, []);
  await user.shows(/No session is running[^]*codemonkey start <agent>/);
  await user.hit("?", /Interrupt the turn/);
  user.resize(20, 5);
  await user.shows(/^The window is too/);
  user.resize(100, 30);
  await user.shows(() => user.cell(99, 28).getChars() === "╯");
});

Deno.test("the terminal is restored on every way out, and sessions keep running", async () => {
  await using cm = new Sandbox();
  await cm.shell("echo ready; cat");
  for (const [way, code] of Object.entries({ q: 0, CtrlC: 0, SIGTERM: 143, SIGHUP: 129, SIGINT: 130 })) {
    const command = ["/bin/sh", "-c", `sh -c 'echo $$ > pid; exec "$0" tui' '${BINARY}'; echo "code $?"; stty -a`];
    await using user = new ConsoleUser(cm, { command });
    await user.shows(/ready/);
    if (way.startsWith("SIG")) Deno.kill(Number(cm.read("pid")), way);
    else await user.press(way);
    await user.exit();
    assert.match(user.text, new RegExp(`code ${code}\n[^]*\\sicanon`));
    assert.equal(user.xterm.buffer.active.type, "normal");
    const off = { mouseTrackingMode: "none", bracketedPasteMode: false, wraparoundMode: true };
    assert.partialDeepStrictEqual({ ...user.xterm.modes }, off);
  }
  assert.equal((await cm.json("list")).length, 1);
});

Deno.test("a session is started, written to, interrupted, stopped and dismissed, across a daemon's death", async () => {
  await using cm = new Sandbox();
  await cm.initRepository();
  await cm.ok("kill", (await startStandIn(cm)).id);
  cm.configure({ agents: { opencode: { mode: "native" } } });
  await using user = new ConsoleUser(cm);
  await user.shows(/No session is running/);
  await user.hit("c", /‹ opencode ›/);
  await user.hit("Down", /› Folder/);
  await user.hit("/missing", /\/missing/);
  await user.hit("Enter", () => /missing/.test(user.rows.slice(-2).join("")) && /Start a session/.test(user.text));
  await user.hit("\x7f".repeat(8), /Folder +\S+project +│/);
  await user.hit("Down", /› Worktree/);
  await user.hit(" ", /\[x\]/);
  await user.hit("Enter", /opencode · idle/);
  const [{ id, branch }] = await cm.json("list");
  assert.ok(branch);

  await killHard(cm.daemonPid);
  await user.hit("i", /Message to/);
  await user.hit(pasted("say 你好\r\nwrite a.txt"), /│ say 你好 +│\n│ write a.txt/);
  await user.hit("\rhang", /│ hang/);
  await user.hit("Enter", /● 你好/);
  await user.answer("y", /● wrote a.txt/);
  await user.hit("b", /Interrupted the turn/);
  await user.hit("d", /\+1 +-0 +a.txt[^]*\+hello/);
  await user.hit("Escape", /\? help/);
  await user.hit("s", /Done +Tools: 1 edit/);
  await user.hit("Escape", /\? help/);

  await user.hit("x", /Stop opencode/);
  await user.hit("n", /\? help/);
  assert.equal((await cm.json("status", id)).state, "idle");
  await user.hit("x", /Stop opencode/);
  await user.hit("y", () => /^1 · say 你好/.test(user.selectedTab) && /wrote a.txt/.test(user.text));
  await user.hit("x", /No session is running/);
});

Deno.test("a console leaves a stopped daemon stopped, until someone starts it, and replaces a killed one", async () => {
  await using cm = new Sandbox();
  await startStandIn(cm, "--prompt", "say hello");
  const starts = () => cm.read(`${cm.home}/daemon.log`).match(/listens on/g).length;
  await using user = new ConsoleUser(cm);
  await user.shows(/● hello/);
  await cm.ok("stop-daemon");
  await user.shows(/The daemon is stopped/);
  await cm.shell("cat");
  await user.shows(/ 2 . shell/);
  await killHard(cm.daemonPid);
  await eventually(() => starts() === 3, "the console had started a daemon");
  await cm.ok("restart-daemon");
  await cm.shell("cat");
  await user.shows(/ 3 . shell/);

  await cm.ok("stop-daemon");
  await user.shows(/The daemon is stopped/);
  await user.hit("?", /Interrupt the turn/);
  await user.hit("Escape", /The daemon is stopped/);
  assert.equal(starts(), 4);
  await user.hit("Enter", /● hello[^]*exited/);
});

Deno.test("a console that is connecting while the daemon is stopped does not start one", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await startStandIn(cm, "--prompt", "say hello");
  await using user = new ConsoleUser(cm);
  await user.shows(/● hello/);
  // The console's next connection reaches the test, which leaves it unanswered until `stop-daemon` has finished.
  const path = `${cm.home}/daemon.sock`;
  Deno.removeSync(path);
  using listener = Deno.listen({ transport: "unix", path });
  await killHard(cm.daemonPid);
  const connection = await listener.accept();
  Deno.removeSync(path);
  await cm.ok("stop-daemon");
  const log = cm.read(`${cm.home}/daemon.log`);
  connection.close();
  await user.shows(/The daemon is stopped/);
  // This is the daemon that a console starts if it has looked for the marker a moment too early.
  assert.equal((await cm.run("__daemon", "--unless-stopped")).code, 0);
  assert.equal(cm.read(`${cm.home}/daemon.log`), log);
});

Deno.test("the form does not undo the worktree that its folder's config asks for", async () => {
  await using cm = new Sandbox();
  cm.write("sub/.codemonkey.json", '{ "sandbox": "worktree" }');
  await cm.initRepository();
  await using user = new ConsoleUser(cm);
  await user.shows(/No session is running/);
  await user.hit("c", /‹ \w+ ›/);
  while (!user.text.includes("‹ shell ›")) {
    const [shown] = /‹ \w+ ›/.exec(user.text);
    await user.hit("Right", () => !user.text.includes(shown));
  }
  await user.hit("Down", /› Folder/);
  await user.hit("/sub", /\/sub/);
  await user.hit("Enter", /shell · idle/);
  assert.ok((await cm.json("list"))[0].branch);
});

Deno.test("the overview shortens only the paths that are inside the session's folder", async () => {
  await using cm = withFake();
  const path = `${cm.root}${cm.project}/a`;
  const edit = permission({ kind: "edit", title: "edit", content: [{ type: "diff", path, newText: "new" }] });
  await cm.json("start", "fake", "--prompt", JSON.stringify([edit]));
  await using user = new ConsoleUser(cm, { cols: 200 });
  await user.shows(/wants to edit/);
  await user.hit("o", () => user.text.includes(`edit: ${path}`));
});

Deno.test("a notice disappears by itself, and the status bar returns", async () => {
  await using cm = new Sandbox();
  await startStandIn(cm);
  await using user = new ConsoleUser(cm);
  await user.shows(/opencode · idle/);
  await user.hit("b", /No turn was running/);
  await user.shows(() => /^ opencode · idle/.test(user.status));
});

Deno.test("the notice of a session's end is withdrawn when it is resumed from elsewhere", async () => {
  await using cm = new Sandbox();
  await cm.initRepository();
  const { id } = await cm.json("start", "shell", "--sandbox", "worktree", "--", "date >> a.txt; echo ready; cat");
  await using user = new ConsoleUser(cm, { cols: 200 });
  await user.shows(/ready/);
  await user.hit("x", /Stop shell/);
  await user.hit("y", /shell \w{4}: .*codemonkey\/cm_/);
  await cm.ok("resume", id);
  await user.shows(() => /^ shell · idle/.test(user.status) && !/shell \w{4}: |Stopped/.test(user.text));
});

Deno.test("tabs scroll when they do not fit, show which needs a person, and keep an ended one's screen", async () => {
  await using cm = new Sandbox();
  const names = Array.from({ length: 5 }, (_, n) => `a-long-session-${n + 1}`);
  for (const name of names) await cm.json("start", "shell", "--name", name, "--", `echo in ${name}; cat`);
  await using user = new ConsoleUser(cm);
  const on = (n: number) => () => user.selectedTab.startsWith(`${n} `) && user.rows[1] === `in ${names[n - 1]}`;
  await user.shows(on(1));
  await startStandIn(cm, "--prompt", "run make");
  await user.shows(/ 3! ›\n/);
  await user.hit("]", on(2));
  await user.hit(click(50, 0), on(3));
  await user.hit("5", on(5));
  await user.hit("Left", on(4));
  await user.hit("Tab", /\$ make/);
  await user.hit("o", /6 +! awaiting .*command: make/);
  await user.hit(click(10, 2), on(1));
  await cm.ok("kill", names[0]);
  await user.shows(() => /x close tab/.test(user.status) && on(1)());
});

Deno.test("a transcript scrolls back, survives a flood, and speaks Chinese when asked", async () => {
  await using cm = new Sandbox({ config: { language: "zh" } });
  const { id } = await startStandIn(cm, "--prompt", "say first\nflood 20000");
  await using user = new ConsoleUser(cm);
  await user.shows(/19999[^]*空闲/);
  await user.hit("PageUp", /已上翻 21 行/);
  await cm.ok("say", id, "run rm -rf build");
  await user.shows(/危险 +请求运行/);
  assert.deepEqual([19, 20, 21, 22].map((y) => user.cell(79, y).getChars()).join(""), "╮││╯");
});
