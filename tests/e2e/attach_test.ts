import assert from "node:assert/strict";
import { IS_LINUX } from "../support/platform.ts";
import { eventually, killHard } from "../support/processes.ts";
import { BINARY, jsonLines, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { startStandIn } from "../support/stand_in.ts";
import { UserTerminal } from "../support/user_terminal.ts";

const DETACH = "\x1d";
/** Prints its terminal's size for each line that it reads. */
const SIZES = 'stty -echo; echo ready; while read line; do echo "$line $(stty size)"; done';

Deno.test("attach repaints the screen exactly, passes keys on without a daemon, and Ctrl-] leaves the session running", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const { id } = await cm.shell("printf '\\033[1;38;2;1;2;3;48;5;200mrgb\\033[0m 模块\\n'; cat");
  await cm.ok("wait", id, "--text", "模块");
  await using user = new UserTerminal(cm, ["attach", id]);
  await user.shows(/^rgb 模块$/);
  const cell = user.cell(0, 0);
  assert.deepEqual([cell.getFgColor(), cell.getBgColor(), Boolean(cell.isBold())], [0x010203, 200, true]);
  assert.deepEqual([user.xterm.buffer.active.cursorX, user.xterm.buffer.active.cursorY], [0, 1]);

  await killHard(cm.daemonPid);
  await user.press("你好", "Enter");
  await user.shows(/你好\n你好/);
  await user.press(`last words\r${DETACH}not sent`);
  assert.equal((await user.exit()).exitCode, 0);
  assert.equal(user.xterm.buffer.active.type, "normal");
  assert.match(user.text, /^Detached from cm_\w+, which keeps running/);
  await cm.ok("wait", id, "--text", "last words\\nlast words");
  assert.doesNotMatch(await cm.ok("screen", id), /not sent/);
});

Deno.test("the host lets go of a viewer's terminal, on Linux", { ignore: !IS_LINUX }, async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  const { id, hostPid } = await cm.shell("echo ready; cat");
  const folder = `/proc/${hostPid}/fd`;
  const holdsTerminal = async () => /pts\/\d/.test((await cm.exec(["ls", "-l", folder])).stdout);
  await using user = new UserTerminal(cm, ["attach", id]);
  await user.shows(/ready/);
  assert.ok(await holdsTerminal());
  await user.press(DETACH);
  await user.exit();
  await eventually(async () => !await holdsTerminal(), "the host had closed the terminal");
});

Deno.test("the viewer who types sets the size, and one who only watches changes nothing", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell(SIZES);
  await using wide = new UserTerminal(cm, ["attach", id], { cols: 128, rows: 30 });
  await wide.shows(/ready/);
  await using narrow = new UserTerminal(cm, ["attach", id], { cols: 36, rows: 10 });
  await using looker = new UserTerminal(cm, ["attach", id, "--read-only"], { cols: 36, rows: 10 });
  await Promise.all([narrow.shows(/ready/), looker.shows(/ready/)]);

  await looker.press("ignored", "Enter");
  await wide.press("x".repeat(40), "Enter");
  await wide.shows(/^x{40} 30 128$/m);
  await looker.shows(/^ready\nx{36}$/);
  await narrow.press("b", "Enter");
  await wide.shows(/^b 10 36$/m);
  narrow.resize(50, 12);
  await eventually(() => cm.read(cm.sessionFile(id, "stream.cast")).includes("50x12"), "the resize had arrived");
  await narrow.press("c", "Enter");
  await narrow.shows(/^c 12 50$/m);
  assert.doesNotMatch(await cm.ok("screen", id), /ignored/);

  await cm.ok("kill", id);
  for (const user of [wide, narrow, looker]) assert.equal((await user.exit()).exitCode, 0);
  const resizes = jsonLines(cm.read(cm.sessionFile(id, "stream.cast"))).filter((event) => event[1] === "r");
  assert.deepEqual(resizes.map((event) => event[2]), ["128x30", "36x10", "50x12"]);
});

Deno.test("mouse, paste and kitty modes are restored on attach and undone on detach, whose key still works", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("stty raw -echo; printf '\\033[?1002;1006;2004;1h\\033[>5uready'; cat > got");
  await cm.ok("wait", id, "--text", "ready");
  for (const key of ["\x1b[93;5u", "\x1b[27;5;93~", "SIGTERM"]) {
    await using user = new UserTerminal(cm, ["attach", id]);
    await user.shows(/ready/);
    const on = { mouseTrackingMode: "drag", bracketedPasteMode: true, applicationCursorKeysMode: true };
    assert.partialDeepStrictEqual({ ...user.xterm.modes }, on);
    assert.ok(user.output.includes("\x1b[=5;1u") && user.output.includes("\x1b[?1006h"));

    if (key === "SIGTERM") Deno.kill(user.pty.pid, key);
    else await user.press(`\x1b[200~${DETACH}\x1b[201~`, key);
    assert.equal((await user.exit()).exitCode, key === "SIGTERM" ? 143 : 0);
    const off = {
      mouseTrackingMode: "none",
      bracketedPasteMode: false,
      applicationCursorKeysMode: false,
      wraparoundMode: true,
    };
    assert.partialDeepStrictEqual({ ...user.xterm.modes }, off);
    assert.ok(user.output.lastIndexOf("\x1b[<u") > user.output.lastIndexOf("\x1b[=5;1u"));
  }
  assert.equal(cm.read("got"), `\x1b[200~${DETACH}\x1b[201~`.repeat(2), "in a paste the detach key is text");
});

Deno.test("attach works on a terminal that the host cannot open, and detaches from a program that reads nothing", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("stty raw -echo; echo ready; head -c 3; exec sleep 600");
  await using relayed = new UserTerminal(cm, [], {
    command: ["/bin/sh", "-c", `exec '${BINARY}' attach ${id} </dev/tty >/dev/tty`],
  });
  await relayed.shows(/ready/);
  await relayed.press("abc");
  await relayed.shows(/abc/);
  await using direct = new UserTerminal(cm, ["attach", id]);
  await direct.shows(/abc/);
  for (const user of [direct, relayed]) {
    await user.press("x".repeat(100_000), DETACH);
    assert.equal((await user.exit()).exitCode, 0);
    assert.match(user.text, /Detached/);
  }
});

Deno.test("a program's queries, clipboard reads and titles never reach the person's terminal", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell(
    "stty raw -echo; echo ready; head -c 1; printf '\\033]52;c;?\\007\\033[6n\\033]0;title\\007done'; cat > got",
  );
  await using user = new UserTerminal(cm, ["attach", id]);
  await user.shows(/ready/);
  await user.press(".");
  await user.shows(/done/);
  assert.ok(!/\]52|\[6n|title/.test(user.output));
});

Deno.test("a flood ends with the right screen on a viewer", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("echo ready; read line; seq -f %.0f 1000000; cat");
  await using user = new UserTerminal(cm, ["attach", id]);
  await user.shows(/ready/);
  await user.press("Enter");
  await user.shows(/\n1000000$/);
  assert.equal(`${user.text}\n`, await cm.ok("screen", id));
  assert.ok(user.output.length < 1_000_000, "it is sent frames, not the flood");
});

Deno.test("attach says why when it cannot", async () => {
  await using cm = new Sandbox();
  const [native, { id }] = [await startStandIn(cm), await cm.shell("cat")];
  await cm.fails(2, /without a terminal.*--mode hybrid/, "attach", native.id);
  await cm.fails(2, /needs a terminal/, "attach", id);
  const inside = await cm.shell(`'${BINARY}' attach ${id}`);
  assert.equal((await cm.json("wait", inside.id, "--for", "exit")).exitCode, 1);
  assert.match(await cm.ok("screen", inside.id), /"attach" is refused from inside/);
  await cm.ok("kill", id);
  await cm.fails(1, /has ended/, "attach", id);
});
