import assert from "node:assert/strict";
import { jsonLines, Sandbox } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";
import { click, ConsoleUser, DETACH, pasted, wheelUp } from "./fixture.ts";

const SIZES = 'stty -echo; echo ready; while read line; do echo "$line $(stty size)"; done';

Deno.test("the agent's screen is exact, and nothing is written while nothing changes", async () => {
  await using cm = new Sandbox();
  await cm.shell("printf '\\033[?1049h\\033[3;5H\\033[38;2;1;2;3;48;5;200mrgb\\033[0m 模块'; cat");
  await using user = new ConsoleUser(cm, { env: { TERM: "tmux-256color" } });
  await user.shows(/rgb 模块/);
  assert.deepEqual([user.cell(4, 3).getFgColor(), user.cell(4, 3).getBgColor()], [0x010203, 200]);
  assert.deepEqual([user.xterm.buffer.active.cursorX, user.xterm.buffer.active.cursorY], [12, 3]);
  const before = user.output.length;
  await user.hit("Tab", /No session needs you/);
  assert.doesNotMatch(user.output.slice(before), /rgb/);
  await user.hit("r", () => user.output.slice(before).includes("rgb"));
});

Deno.test("a narrow console only watches, and says that it crops, until its user types", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell(SIZES);
  await using wide = new UserTerminal(cm, ["attach", id], { cols: 128, rows: 30 });
  await wide.shows(/ready/);
  await using user = new ConsoleUser(cm, { cols: 36, rows: 12 });
  await user.shows(/ready/);
  await wide.press("a", "Enter");
  await user.shows(/^a 30 128$/m);
  user.resize(60, 12);
  await user.shows(/cropped from 128x30/);

  await user.hit("Enter", /Typing into/);
  await user.hit("b\r", /^b 10 60$/m);
  await user.hit(DETACH, /\? help/);
  await user.say("c", /^c 10 60$/m);
  const resizes = jsonLines(cm.read(cm.sessionFile(id, "stream.cast"))).filter((event) => event[1] === "r");
  assert.deepEqual(resizes.map((event) => event[2]), ["128x30", "60x10"]);
});

Deno.test("an agent's mouse, paste and kitty modes hold only while typing, and Ctrl-] works in them", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("stty raw -echo; printf '\\033[?1002;1006;2004;1h\\033[>5uready'; cat > got");
  await using user = new ConsoleUser(cm);
  await user.shows(/ready/);
  for (const key of ["\x1b[93;5u", DETACH]) {
    assert.equal(user.xterm.modes.mouseTrackingMode, "vt200");
    await user.hit("Enter", () => user.xterm.modes.mouseTrackingMode === "drag");
    await user.shows(() => user.output.lastIndexOf("\x1b[=5;1u") > user.output.lastIndexOf("\x1b[=0;1u"));
    await user.hit(`q${click(2, 4)}${pasted(DETACH)}${key}`, /\? help/);
    assert.ok(user.output.lastIndexOf("\x1b[=0;1u") > user.output.lastIndexOf("\x1b[=5;1u"));
    assert.equal(user.xterm.modes.applicationCursorKeysMode, false);
  }
  await cm.ok("keys", id, ".");
  assert.ok(cm.read("got").startsWith(`q${click(2, 3)}${pasted(DETACH)}`.repeat(2)), JSON.stringify(cm.read("got")));
});

Deno.test("emoji and Chinese, split across reads, leave the tabs and borders in line", async () => {
  await using cm = new Sandbox();
  const name = "⚠️➡️模块组织";
  const line =
    "printf '\\342\\232\\240\\357\\270'; read x; printf '\\217 \\346\\250'; read x; printf '\\241块|\\n'; cat";
  const { id } = await cm.json("start", "shell", "--name", name, "--", `stty -echo; ${line}`);
  await using user = new ConsoleUser(cm);
  await user.shows(/⚠/);
  await cm.ok("keys", id, "Enter");
  await cm.ok("keys", id, "Enter");
  await user.shows(/^⚠️ 模块\|$/m);
  assert.equal(await cm.ok("screen", id), "⚠️ 模块|\n");
  assert.equal(user.cell(9, 0).getChars(), "模");

  await user.hit("i", /Message to/);
  await user.hit(pasted(`${name} 👩‍💻\n${"模块".repeat(30)}`), /│ [模块]+ +│\n╰/);
  assert.deepEqual([18, 19, 20, 21, 22].map((y) => user.cell(79, y).getChars()).join(""), "╮│││╯");
});

Deno.test("scrolling back holds its place while more is printed", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("stty -echo; seq 200; read x; seq 201 300; cat");
  await using user = new ConsoleUser(cm);
  await user.shows(/^200$/m);
  await user.hit("PageUp", /21 back/);
  await user.hit(wheelUp(5), /24 back/);
  const top = user.rows[1];
  await cm.ok("keys", id, "Enter");
  await user.shows(/124 back/);
  assert.equal(user.rows[1], top);
  await user.hit("End", /^300$/m);
});

Deno.test("keys work during an endless flood", async () => {
  await using cm = new Sandbox();
  await cm.shell("seq -f %.0f 1000000000000");
  await using user = new ConsoleUser(cm);
  await user.shows(/^\d{4,}$/m);
  await user.hit("x", /Stop shell/);
  await user.hit("y", /x close tab/);
});
