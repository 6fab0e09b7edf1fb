// A sandbox with a Feishu bot, and a person who chats with it.
import { join } from "node:path";
import { APP, FeishuServer } from "./feishu_server.ts";
import { Sandbox } from "./sandbox.ts";
import { installProgram } from "./stand_in.ts";

export class FeishuChat {
  readonly feishu = new FeishuServer();

  constructor(readonly cm: Sandbox) {
    cm.defer(() => this.feishu.stop());
  }

  /** Writes the config, and returns what `bots` says of Feishu once that has been applied. */
  configure(feishu = {}, { bots = {}, ...config } = {}) {
    const { cm } = this;
    const settings = { enabled: true, ...APP, domain: this.feishu.url, allowedUsers: ["ou_owner"], ...feishu };
    cm.configure({ env: cm.env, ...config, bots: { enabled: true, feishu: settings, ...bots } });
    Deno.chmodSync(join(cm.home, "config.json"), 0o600);
    return this.report();
  }

  async report() {
    return JSON.parse((await this.cm.run("bots", "--json")).stdout).bots[0];
  }

  get log() {
    return this.cm.read(join(this.cm.home, "daemon.log"));
  }

  send(content, options = {}) {
    return this.feishu.deliver(this.feishu.message(content, options));
  }

  /** Sends a message, and returns the text of the reply that matches. */
  async ask(content, pattern: RegExp, options = {}) {
    return (await this.#replyTo(content, pattern, options)).text;
  }

  /** An earlier message that nobody read is no reply, even if it matches. */
  async #replyTo(content, pattern: RegExp, options = {}) {
    const earlier = this.feishu.sent.length;
    await this.send(content, options);
    return this.feishu.next(pattern, options.chat ?? "oc_direct", earlier);
  }

  /** Starts and selects a session, and returns its id. */
  async start(agent = "opencode --mode native", options = {}) {
    return /cm_\w+/.exec(await this.ask(`/new ${agent} ${this.cm.project}`, /^▶ \w/, options))[0];
  }

  /** Sends a message that makes the agent ask, and returns the card. */
  card(text: string) {
    return this.#replyTo(text, /Risk: [^]*\/deny /);
  }

  tap(card, choice: string, user = undefined) {
    return this.feishu.deliver(this.feishu.click(card, card.buttons[choice], user));
  }

  /** The texts that a session's agent has been sent. */
  async prompts(id: string) {
    return (await this.cm.events(id, "message.user")).map(({ text }) => text);
  }

  /** Returns once all that was sent before has been handled, and its replies have arrived. */
  async settle(options = {}) {
    await this.ask("/more", /no more/, options);
  }

  [Symbol.asyncDispose]() {
    return this.cm[Symbol.asyncDispose]();
  }
}

/** With the stand-in for opencode on the PATH. The daemon has not started yet. */
export function standInChat() {
  const cm = new Sandbox();
  const server = join(import.meta.dirname, "fake_opencode.ts");
  installProgram(cm, "opencode", `exec '${Deno.execPath()}' run -A --no-config '${server}'`);
  return new FeishuChat(cm);
}

export async function connectedChat(feishu = {}, config = {}) {
  const chat = standInChat();
  await chat.configure(feishu, config);
  return chat;
}
