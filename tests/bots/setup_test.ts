// `bots setup`, on a real terminal, against each platform's stand-in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { editConfig } from "../../lib/config/edit.ts";
import { parseConfig } from "../../lib/config/parse.ts";
import { PLATFORMS } from "../../lib/platforms/registry.ts";
import { STAND_INS, withBot } from "../support/bot_sandbox.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";

const CONFIG = '// Mine.\n{\n  "language": "en" // for now\n}\n';
const configFile = (cm) => join(cm.home, "config.json");
const setUp = (cm, name, ...flags) => new UserTerminal(cm, ["bots", "setup", name, ...flags], { cols: 300, rows: 60 });

async function enter(terminal, values) {
  for (const [index, value] of values.entries()) {
    await terminal.shows(() => terminal.text.split("(not shown").length > index + 1);
    await terminal.pty.write(`${value}\r`);
  }
}

async function codeOn(terminal) {
  await terminal.shows(/direct chat: \w{10}/);
  return /direct chat: (\w{10})/.exec(terminal.text)[1];
}

async function answer(terminal, ...answers) {
  for (const [index, key] of answers.entries()) {
    await terminal.shows(() => terminal.text.split("(y/n)").length > index + 1);
    await terminal.press(key);
  }
  return (await terminal.exit()).exitCode;
}

for (const name of PLATFORMS) {
  Deno.test(`${name}: setup ends with a bot that obeys the person who sent the code`, async () => {
    await using server = await STAND_INS[name].start();
    await using cm = new Sandbox({ config: CONFIG });
    const { domain, ...credentials } = server.settings;
    await using terminal = setUp(cm, name, "--domain", domain);
    await enter(terminal, Object.values(credentials));
    const code = await codeOn(terminal);
    await server.online(2);
    await server.say("0123456789", { user: "other" });
    await server.say(code.toLowerCase());
    await server.next(/The code is right/);
    assert.equal(cm.read(configFile(cm)), CONFIG);
    assert.equal(await answer(terminal, "y", "y"), 0, terminal.text);

    const written = cm.read(configFile(cm));
    const { allowedUsers, subscribers, ...rest } = parseConfig(written, "config").bots[name];
    assert.deepEqual([allowedUsers, subscribers.length, { ...rest }], [[server.userId("staff1")], 1, {
      enabled: true,
      ...server.settings,
    }]);
    assert.match(written, /^\/\/ Mine\.\n[^]*"language": "en" \/\/ for now\n/);
    assert.deepEqual(Object.values(credentials).filter((value) => terminal.output.includes(value)), []);
    assert.equal((await cm.json("bots")).ok, true);
    await server.say("/list");
    await server.next(/No sessions/);
    assert.ok(!server.delivered.some(({ text }) => /No session is selected/.test(text)), "the code ran as a message");
  });
}

Deno.test("setup saves nothing if it is refused, declined or interrupted, and adds a person to a running bot", async (t) => {
  await using server = await STAND_INS.telegram.start();
  await using cm = await withBot("telegram", server);
  const before = cm.read(configFile(cm));
  const other = { user: "other" };

  await t.step("bad input", async () => {
    await cm.fails(2, /no setup for "irc".*feishu/, "bots", "setup", "irc");
    await cm.fails(2, /needs a terminal/, "bots", "setup", "slack");
    await using terminal = setUp(cm, "telegram");
    await enter(terminal, ["4242:wrong-hush"]);
    assert.equal((await terminal.exit()).exitCode, 1);
    assert.match(terminal.text, /nothing was saved.*401.*@BotFather/);
    assert.ok(!terminal.output.includes("hush"));
  });

  await t.step("a code is worthless after Ctrl-C", async () => {
    await using terminal = setUp(cm, "telegram");
    await enter(terminal, [""]);
    const code = await codeOn(terminal);
    await terminal.pty.write("\x03");
    assert.equal((await terminal.exit()).exitCode, 130);
    await cm.report();
    server.say(code, other);
    await server.next(/not on this bot's allowlist/);
  });

  await t.step("an agent can neither run it, nor have it approved as harmless", async () => {
    const { id } = await cm.shell(`'${BINARY}' bots setup telegram; sleep 60`);
    await cm.ok("wait", id, "--text", "not shown");
    await cm.ok("keys", id, "Enter");
    await cm.ok("wait", id, "--text", "codemonkey: .*bots setup", "--timeout", "20");
    const verdict = async (line) => (await cm.run("policy", "check", "--", line)).stdout;
    assert.match(await verdict("codemonkey bots setup slack"), /self-approval/);
    assert.doesNotMatch(await verdict("codemonkey bots"), /self-approval/);
  });

  for (const answers of [["n"], ["y", "n"]]) {
    await t.step(`the answers ${answers}`, async () => {
      assert.equal(cm.read(configFile(cm)), before);
      await using terminal = setUp(cm, "telegram");
      await enter(terminal, [""]);
      const code = await codeOn(terminal);
      await cm.report();
      server.say(code, other);
      assert.equal(await answer(terminal, ...answers), answers[0] === "y" ? 0 : 1);
    });
  }
  const { allowedUsers, subscribers } = await cm.report();
  assert.deepEqual([allowedUsers, subscribers, server.logins], [2, 0, 1]);
  cm.assertNoLeak();
});

Deno.test("a config is edited through its link, with its comments kept, or not at all", async () => {
  await using cm = new Sandbox();
  const changes = [{ path: ["bots", "enabled"], set: true }, { path: ["bots", "qq", "allowedUsers"], add: "me" }];
  const [real, link] = [cm.path("real.json"), cm.path("link.json")];
  Deno.symlinkSync(real, link);
  for (
    const text of [
      "",
      "// one",
      '{"bots": {"qq": {"allowedUsers": [\n"you", // one\n],},}}',
      '{"bots":{"qq":{"allowedUsers":["me"]}}}',
    ]
  ) {
    cm.write(real, text);
    editConfig(link, changes);
    const { enabled, qq } = parseConfig(cm.read(real), real).bots;
    assert.deepEqual([enabled, qq.allowedUsers], [true, text.includes("you") ? ["me", "you"] : ["me"]]);
    assert.equal(cm.read(real).includes("// one"), text.includes("// one"));
    assert.deepEqual([Deno.lstatSync(link).isSymlink, Deno.statSync(real).mode & 0o777], [true, 0o600]);
  }
  cm.write(real, "{ broken");
  assert.throws(() => editConfig(link, changes), /link\.json/);
  assert.equal(cm.read(real), "{ broken");
});
