// What passes between a program and the terminal of a person who views it, through attach and through the console.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { eventually } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { installProgram, startStandIn } from "../support/stand_in.ts";
import { UserTerminal } from "../support/user_terminal.ts";
import { ConsoleUser, DETACH, wheelUp } from "../tui/fixture.ts";

const SHIFT_PAGE_UP = "\x1b[5;2~";
const WHITE = "rgb:ffff/ffff/ffff";
const RAW = "stty raw -echo";

/** What has been put on a person's clipboard. */
function copied({ output }: UserTerminal): string[] {
  // deno-lint-ignore no-control-regex
  return [...output.matchAll(/\x1b\]52;c;(.*?)\x07/g)].map(([, text]) => Buffer.from(text, "base64").toString());
}

/** Makes a terminal answer the query for its background colour. */
function withBackground<T extends UserTerminal>(user: T, colour: string): T {
  user.xterm.parser.registerOscHandler(11, () => (user.pty.write(`\x1b]11;${colour}\x1b\\`), true));
  return user;
}

/** Each way to type into a session. It resolves once the session shows `ready`. */
const WAYS: Record<string, (cm: Sandbox, id: string, background?: string) => Promise<UserTerminal>> = {
  async attach(cm, id, background = WHITE) {
    const user = withBackground(new UserTerminal(cm, ["attach", id]), background);
    await user.shows(/ready/);
    return user;
  },
  async "a relayed attach"(cm, id, background = WHITE) {
    const command = ["/bin/sh", "-c", `exec '${BINARY}' attach ${id} </dev/tty >/dev/tty`];
    const user = withBackground(new UserTerminal(cm, [], { command }), background);
    await user.shows(/ready/);
    return user;
  },
  async "the console"(cm, _, background = WHITE) {
    const user = withBackground(new ConsoleUser(cm), background);
    await user.shows(/ready/);
    await user.hit("Enter", /Typing into/);
    return user;
  },
};

for (const [way, open] of Object.entries(WAYS)) {
  Deno.test(`${way} tells a program the terminal's colours, and later sessions start with them`, async () => {
    await using cm = new Sandbox();
    const ask = "printf '\\033]11;?\\007'; head -c 24";
    const { id } = await cm.shell(
      `${RAW}; printf '\\033[?2031h'; ${ask} >before; echo ready; head -c 9 >told; ${ask} >after; echo done; cat`,
    );
    await cm.ok("wait", id, "--text", "ready");
    await using user = await open(cm, id);
    await user.shows(/done/);
    assert.deepEqual(["before", "told", "after"].map((name) => cm.read(name)), [
      "\x1b]11;rgb:0000/0000/0000\x07",
      "\x1b[?997;2n",
      `\x1b]11;${WHITE}\x07`,
    ]);
    await cm.ok("wait", (await cm.shell(`${RAW}; ${ask} >later`)).id, "--for", "exit");
    assert.equal(cm.read("later"), cm.read("after"));
  });

  Deno.test(`${way} scrolls, searches and copies rows that scrolled away, and none of it is typed`, async () => {
    await using cm = new Sandbox();
    const long = `needle-${"x".repeat(200)}`;
    const { id } = await cm.shell(`stty -echo; echo ${long}; seq 200; echo ready; read line; echo "got [$line]"; cat`);
    await using user = await open(cm, id);
    const hit = async (keys: string, wanted: RegExp) => (await user.press(keys), await user.shows(wanted));
    await user.shows(() => user.xterm.modes.mouseTrackingMode === "vt200");
    await hit(wheelUp(5), /^199\n.*q back/m);
    await hit("\x1b[<65;5;5M", /ready/);
    assert.doesNotMatch(user.text, /q back/);
    await hit(SHIFT_PAGE_UP, /^170$[^]*q back/m);
    await hit("/nothing\r", /Not found: nothing/);
    await hit("/NEEDLE\r", /Not found: NEEDLE/);
    await hit("/needle\r", /^needle-x+$/m);
    await hit("y", /Sent 1 line/);
    await hit("/150\rvjjy", /Sent 3 lines/);
    assert.deepEqual(copied(user), [long, "150\n151\n152"]);
    await hit("q", /ready/);
    await hit("typed\r", /got \[typed\]/);
  });

  Deno.test(`${way} passes on links, and a copy to the person who typed last and to nobody else`, async () => {
    await using cm = new Sandbox();
    const copy = (base64: string) => `printf '\\033]52;c;${base64}\\007'`;
    const link = "printf '\\033]8;;https://example.org/a\\007link\\033]8;;\\007'";
    const { id } = await cm.shell(
      `${RAW}; echo ready; head -c 1; ${copy("bm8=")}; echo untyped; head -c 1; ${copy("aGk=")}; ${copy("?")}; ` +
        `${link}; cat`,
    );
    await using user = await open(cm, id);
    await using other = await WAYS.attach(cm, id);
    await cm.ok("keys", id, ".");
    await user.shows(/untyped/);
    await user.press(".");
    await Promise.all([user.shows(/link/), other.shows(/link/)]);
    assert.deepEqual([copied(user), copied(other)], [["hi"], []]);
    assert.ok(user.output.includes("\x1b]8;id=1;https://example.org/a\x1b\\link\x1b]8;;\x1b\\"));
  });

  Deno.test(`${way} uses the configured detach and history keys, and passes on the default ones`, async () => {
    await using cm = new Sandbox();
    cm.configure({ keys: { detach: "Ctrl-G", history: "F2" } });
    const { id } = await cm.shell(`seq 100; ${RAW}; echo ready; cat >got`);
    await using user = await open(cm, id);
    await user.press("\x1bOQ");
    await user.shows(/q back/);
    await user.press("q", DETACH, SHIFT_PAGE_UP, "\x1b[103;5u");
    await user.shows(/Detached|\? help/);
    await eventually(() => cm.read("got") === DETACH + SHIFT_PAGE_UP, "the default keys had arrived");
  });
}

Deno.test("a full-screen program gets the wheel and Shift-PageUp itself", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell(`${RAW}; printf '\\033[?1049;1000;1006hready'; cat >got`);
  await using user = await WAYS.attach(cm, id);
  await user.press(wheelUp(3), SHIFT_PAGE_UP);
  await eventually(() => cm.read("got") === wheelUp(3) + SHIFT_PAGE_UP, "both had arrived");
});

Deno.test("someone who only watches can search and copy, and resizes nothing", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("seq 200; echo ready; cat");
  await using attached = new UserTerminal(cm, ["attach", id, "--read-only"]);
  await using watching = new ConsoleUser(cm);
  for (const user of [attached, watching]) {
    await user.shows(/ready/);
    for (
      const [key, wanted] of [
        [SHIFT_PAGE_UP, /q back/],
        ["/", /^\/$/m],
        ["77", /^\/77$/m],
        ["Enter", /^ 177\/202/m],
        ["n", /^ 77\/202/m],
        ["y", /Sent 1 line/],
        ["Escape", /ready/],
      ] as const
    ) {
      await user.press(key);
      await user.shows(wanted);
    }
    assert.deepEqual(copied(user), ["77"]);
  }
  await watching.shows(/\? help/);
  assert.doesNotMatch(cm.read(cm.sessionFile(id, "stream.cast")), /"r"/);
});

Deno.test("the console's keys follow the config, and so do its hints and help", async () => {
  await using cm = new Sandbox();
  cm.configure({ keys: { message: "x", stop: ["i", "Ctrl-\\"], help: "F1", detach: "Ctrl-G" } });
  await cm.shell("echo ready; cat");
  await using user = new ConsoleUser(cm);
  await user.shows(/x message {2}Enter type {2}F1 help/);
  await user.hit("x", /Message to/);
  await user.hit("Escape", /F1 help/);
  await user.hit("\x1c", /Stop shell/);
  await user.hit("n", /F1 help/);
  await user.hit("\x1bOP", /^│ x +w +Write a message/m);
  assert.match(user.text, /until Ctrl-G/);
});

Deno.test("a bad or clashing key is refused, with the reason", async () => {
  await using cm = new Sandbox();
  for (
    const [keys, error] of [
      [{ detach: "d" }, /"keys.detach" must be a key that types nothing.*not "d"/],
      [{ quit: "Ctrl-M" }, /"keys.quit" must be a key such as/],
      [{ quit: [] }, /"keys.quit" must be a key such as/],
      [{ quit: "y" }, /"keys.quit" cannot be y, which is the key for "keys.allow"/],
      [{ detach: "Ctrl-C" }, /"keys.detach" cannot be Ctrl-C, whose meaning is fixed/],
      [{ detatch: "F2" }, /keys\.detach/],
    ] as const
  ) {
    cm.configure({ keys });
    await cm.fails(2, error, "list");
  }
});

Deno.test("variables that name the caller's pane reach no session, with or without a terminal", async () => {
  await using cm = new Sandbox();
  const panes = ["ITERM_SESSION_ID", "TMUX_PANE", "KITTY_WINDOW_ID", "WEZTERM_PANE", "ZELLIJ_PANE_ID"];
  const env = Object.fromEntries([...panes, "KEPT"].map((name) => [name, "from-caller"]));
  const server = `${import.meta.dirname}/../support/fake_opencode.ts`;
  installProgram(
    cm,
    "opencode",
    `env >'${cm.project}/native'; exec '${Deno.execPath()}' run -A --no-config '${server}'`,
  );
  await startStandIn(cm, { env });
  const { id } = await cm.json("start", "shell", "--", "env >pty", { env });
  await cm.ok("wait", id, "--for", "exit");
  for (const mode of ["native", "pty"]) assert.deepEqual(cm.read(mode).match(/^\w+(?==from-caller)/gm), ["KEPT"]);
});
