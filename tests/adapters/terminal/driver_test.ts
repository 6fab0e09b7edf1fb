// The driver against a screen that the test paints, for states that a real program cannot be paused in.
import assert from "node:assert/strict";
import { AgentScreen } from "../../../adapters/screen/agent_screen.ts";
import { Driver } from "../../../adapters/terminal/driver.ts";
import { ChangeNotifier } from "../../../lib/core/async.ts";
import { PROFILES } from "../../support/known_agents.ts";
import { PROFILE } from "./stand_in.ts";

const READY = "────\n> \n────\nready\n";
const dialog = (...rows) => `Run this?\n${rows.map((row) => `    ${row}\n`).join("")}❯ 1. Yes\n  2. No\n`;

async function painted(first, profile = PROFILE, around = {}, onStart = () => {}) {
  const changes = new ChangeNotifier();
  const exit = Promise.withResolvers();
  const rig = {
    shown: first,
    looks: 0,
    reports: [],
    pressed: [],
    afterKey: () => READY,
    paint(text, cols = terminal.size.cols) {
      [rig.shown, terminal.size] = [text, { cols, rows: 40 }];
      changes.notify();
    },
    async reported(type, count = 1) {
      const found = () => rig.reports.filter((report) => report.type === type)[count - 1];
      await reports.until(found);
      return found();
    },
    [Symbol.dispose]: () => exit.resolve(),
  };
  const reports = new ChangeNotifier();
  const terminal = {
    size: { cols: 80, rows: 40 },
    exited: exit.promise,
    bracketedPaste: true,
    text: () => ++rig.looks && rig.shown,
    until: (condition, signal) => changes.until(condition, signal),
    settled: () => Promise.resolve(true),
    onKeys: (listener) => rig.type = listener,
    alternate: true,
    unwrappedText: (rows) => rig.shown.split("\n").slice(0, rows).map((row) => `${row}\n`).join(""),
    startPrintout: () => ({ scrolledOff: () => "", isCut: false, [Symbol.dispose]() {} }),
    press: (key) => Promise.resolve(rig.pressed.push(key) && rig.paint(rig.afterKey(key))),
    paste: (text) => terminal.press(text),
  };
  const screen = new AgentScreen({ agent: "tui", signal: new AbortController().signal }, terminal, profile);
  const report = (one) => rig.reports.push(one) && reports.notify();
  const driver = new Driver(screen, { dir: "/project", asks: true, report, ...around });
  onStart(rig);
  await driver.start();
  return Object.assign(rig, { driver });
}

Deno.test("no key is sent when the dialog changes in the instant before the answer", async () => {
  using rig = await painted(dialog("rm -rf /tmp"));
  const { key } = await rig.reported("permission.asked");
  rig.paint(dialog("rm -rf / tmp"));
  await assert.rejects(rig.driver.decide(key, "allow"), /dialog has changed/);
  assert.equal((await rig.reported("permission.asked", 2)).action.command, "rm -rf / tmp");
  assert.deepEqual(rig.pressed, []);
});

Deno.test("a request survives a resize that rewraps its dialog", async () => {
  using rig = await painted(dialog("touch one two"));
  const { key } = await rig.reported("permission.asked");
  rig.paint(dialog("touch one", "two"), 20);
  await rig.driver.decide(key, "allow");
  assert.deepEqual(rig.pressed, ["1"]);
  await rig.reported("turn.finished");
  assert.equal(rig.reports.filter(({ type }) => type.startsWith("permission")).length, 1);
});

Deno.test("a dialog that goes away by itself has expired, and was not approved", async () => {
  using rig = await painted(dialog("touch a"));
  rig.paint(READY);
  assert.equal((await rig.reported("permission.resolved")).decision, "cancelled");
});

Deno.test("a message is not submitted once a person's typing has joined it", async () => {
  using rig = await painted(READY);
  rig.afterKey = (text) => READY.replace("> ", `> abc${text}`);
  await assert.rejects(rig.driver.send("xyz"), /unsent text/);
  assert.deepEqual(rig.pressed, ["xyz"]);
});

Deno.test("no Enter follows a paste when a dialog has opened in between", async () => {
  using rig = await painted(READY);
  rig.afterKey = (text) => {
    setTimeout(() => rig.paint(dialog("touch a")));
    return READY.replace("> ", `> ${text}`);
  };
  await rig.driver.send("xyz");
  await rig.reported("permission.asked");
  assert.deepEqual(rig.pressed, ["xyz"]);
});

Deno.test("a message that finds a dialog which is not yet reported waits for the input box", async () => {
  using rig = await painted(READY);
  rig.paint("Log in\n\n❯ 1. With a browser\n");
  await rig.driver.send("xyz");
  await rig.reported("input.needed");
  assert.deepEqual(rig.pressed, []);
  rig.afterKey = (key) => key === "Enter" ? `» xyz\n● done\n${READY}` : READY.replace("> ", `> ${key}`);
  rig.paint(READY);
  assert.equal((await rig.reported("message.assistant.done")).text, "done");
});

Deno.test("after our refusal, cursor's prompt for a reason is submitted empty", async () => {
  const asking = `${"─".repeat(20)}\n $  ls in .\n Run this command?\n  → Run (once) (y)\n    Skip (esc or n)\n`;
  using rig = await painted(asking, PROFILES.get("cursor-agent"));
  rig.afterKey = (key) => `  → ${key === "n" ? "Tell the agent what to do instead" : "Add a follow-up"}\n\n  Auto\n`;
  await rig.driver.decide((await rig.reported("permission.asked")).key, "deny");
  await rig.reported("turn.finished");
  assert.deepEqual(rig.pressed, ["n", "Enter"]);
});

Deno.test("a notice gets its keys again only if the agent shows that it has dropped them", async () => {
  const notice = (marks) =>
    `  Folder access\n\n${marks[0]} 1. Open restricted\n${marks[1]} 2. Quit\n\n  enter continue\n`;
  const box = `${"─".repeat(20)}\n› \n${"─".repeat(20)}\n  model\n`;
  const start = (afterKey) =>
    painted(notice("› "), PROFILES.get("codex"), {}, (rig) => rig.afterKey = (key) => afterKey(key, rig));
  const dropsFirstKey = (key, { pressed }) =>
    key === "Enter" && pressed.length > 1 ? box : notice(key === "Down" ? " ›" : "› ");
  const rigs = await Promise.all([start(dropsFirstKey), start(() => notice("› "))]);
  using dropping = rigs[0], frozen = rigs[1];
  assert.deepEqual([dropping.pressed, dropping.reports], [["Enter", "Down", "Up", "Enter"], []]);
  assert.deepEqual(frozen.pressed, ["Enter", "Down"]);
  assert.equal((await frozen.reported("input.needed")).question.needsKeys, true);
});

Deno.test("an idle screen is not read, and no timer runs", async () => {
  using rig = await painted(READY);
  const { looks } = rig;
  await new Promise((resolve) => setTimeout(resolve, 1000));
  assert.equal(rig.looks, looks);
});

Deno.test("a dialog that is only redrawn after its key is not asked about again", async () => {
  using rig = await painted(dialog("touch a"));
  rig.afterKey = () => {
    setTimeout(() => rig.paint(dialog("touch a")), 100);
    setTimeout(() => rig.paint(READY), 900);
    return "Run this?\n";
  };
  await rig.driver.decide((await rig.reported("permission.asked")).key, "allow");
  await rig.reported("turn.finished");
  assert.equal(rig.reports.filter(({ type }) => type === "permission.asked").length, 1);
});

const BUSY = READY.replace("ready", "working");
const typing = (after) => (key) => key === "Enter" ? after : READY.replace("> ", `> ${key}`);

Deno.test("earlier turns that are drawn after a message are not its reply", async () => {
  using rig = await painted(READY, PROFILE, { isResumed: true });
  rig.afterKey = typing(BUSY);
  await rig.driver.send("second");
  const history = "» first\n● old\n";
  rig.paint(history + READY);
  setTimeout(() => rig.paint(`${history}» second\n● new\n${READY}`), 2000);
  assert.equal((await rig.reported("message.assistant.done")).text, "new");
});

Deno.test("an agent that draws its earlier turns late gets no message before that", async () => {
  const history = "» again\n● old\n";
  const starting = painted(READY, { ...PROFILE, drawsTranscriptLate: true }, { isResumed: true }, (rig) => {
    setTimeout(() => rig.paint(history + READY), 1000);
  });
  using rig = await starting;
  assert.equal(rig.shown, history + READY);
});

Deno.test("a message that a person interrupts as it is sent is not sent again", async () => {
  using rig = await painted(READY);
  rig.afterKey = (key) => {
    if (key === "Enter") rig.type("\x1b");
    return READY.replace("> ", "> xyz");
  };
  await rig.driver.send("xyz");
  assert.equal((await rig.reported("turn.finished")).status, "aborted");
  assert.deepEqual(rig.pressed, ["xyz", "Enter"]);
});
