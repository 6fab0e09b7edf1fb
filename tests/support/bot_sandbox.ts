// A sandbox with a bot on any platform's stand-in, and the scripted agent `fake`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { behaving, withFake } from "../adapters/acp/fixture.ts";
import { DingTalk } from "./dingtalk_stand_in.ts";
import { Feishu } from "./feishu_stand_in.ts";
import { eventually } from "./processes.ts";
import { Qq } from "./qq_stand_in.ts";
import { Slack } from "./slack_stand_in.ts";
import { Telegram } from "./telegram_stand_in.ts";

export const STAND_INS = { feishu: Feishu, dingtalk: DingTalk, qq: Qq, telegram: Telegram, slack: Slack };
export const TURN_DONE = /The turn is done/;
export const hasButtons = ({ buttons }) => buttons.length > 0;

const agentCapabilities = { promptCapabilities: { image: true } };
const TAKES_IMAGES = { answers: { initialize: { result: { protocolVersion: 1, agentCapabilities } } } };

/** Returns once the bot's first attempt to connect has ended. */
export async function withBot(name: string, server, settings = {}, bots = {}) {
  const own = { enabled: true, allowedUsers: [server.userId("staff1")], ...server.settings, ...settings };
  const cm = withFake({ env: behaving(TAKES_IMAGES).env, bots: { enabled: true, ...bots, [name]: own } });
  // A session made in chat gets the login shell's PATH.
  cm.write(join(cm.userHome, ".profile"), `PATH='${cm.env.PATH}'\n`);
  Deno.chmodSync(join(cm.home, "config.json"), 0o600);
  const report = async () =>
    JSON.parse((await cm.run("bots", "--json")).stdout).bots.find((one) => one.platform === name);
  await report();
  return Object.assign(cm, {
    report,
    /** Waits until the bot has noticed a problem that the platform has just answered with, and returns its report. */
    async reportOf(fix: RegExp) {
      let latest;
      await eventually(async () => fix.test((latest = await report()).problem?.fix), `the bot had reported ${fix}`);
      return latest;
    },
    /** The prompt that makes the agent write a file. */
    writes: (file: string, content = "done") =>
      JSON.stringify([{ call: "fs/write_text_file", params: { path: cm.path(file), content } }]),
    prompts: async (id: string) => (await cm.events(id, "message.user")).map(({ text }) => text),
    /** Starts a session from the chat, and returns its id. */
    async startFromChat(from = undefined) {
      await server.say(`/new fake ${cm.project} --ask`, from);
      return /cm_\w{12}/.exec((await server.next(/^▶ fake/)).text)[0];
    },
    async restart() {
      const count = server.logins;
      await cm.ok("restart-daemon");
      await server.online(count + 1);
    },
    assertNoLeak() {
      const written = cm.read(join(cm.home, "daemon.log")) + cm.read(join(cm.home, `bots/${name}.json`));
      assert.deepEqual([...server.issued, "hush"].filter((secret) => written.includes(secret)), []);
    },
  });
}
