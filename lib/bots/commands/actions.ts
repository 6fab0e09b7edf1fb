// The chat commands that act on a session: `/say`, `/now`, `/keys`, `/abort`, `/set` and `/set-mode`.
import type { Session } from "../../core/session/session.ts";
import { encodeKey } from "../../core/terminal/keys.ts";
import { buildAgentMessage, hasContent } from "../incoming/agent_message.ts";
import type { Command, Exchange } from "../incoming/exchange.ts";
import { splitFirstWord } from "../incoming/parse.ts";

/** Sends text to the agent, with the message's quote, images and files. Returns the acknowledgement. */
export async function sendToAgent(exchange: Exchange, session: Session, text: string, now?: true): Promise<string> {
  const { client, t, words } = exchange.bot;
  const { id } = session;
  const { notes, ...message } = await buildAgentMessage(exchange, session, text);
  if (!message.text.trim() && !message.attachments.length) return exchange.lines(notes) || words.empty;
  const caller = await exchange.callerParams();
  exchange.subscribe(id);
  const { status, notices } = await client.call("say", { session: id, ...message, now, ...caller });
  return exchange.lines([words.receipt(t.receipts[status], id), ...notes], notices);
}

/** Splits text into key names and the literal text between them. Spaces inside the literal text are kept. */
export function parseKeys(text: string): string[] {
  const keys: string[] = [];
  let from = 0;
  for (const { 0: word, index } of text.matchAll(/\S+/g)) {
    if (encodeKey(word) === word) continue;
    keys.push(text.slice(from, index).trim(), word);
    from = index + word.length;
  }
  return [...keys, text.slice(from).trim()].filter(Boolean);
}

async function configure(exchange: Exchange, { id }: Session, key: string | null, value: string): Promise<string> {
  const result = await exchange.bot.client.call("configure", { session: id, key, value, ...exchange.actorParams() });
  return exchange.lines([`${id}: ${result.key} = ${result.value}`]);
}

function sayCommand(name: "say" | "now"): Command {
  return async (exchange, rest) => {
    const { message } = exchange;
    if (!rest) throw exchange.usageError(name);
    const [session, text] = await exchange.parseSessionAndText(rest);
    if (!hasContent({ ...message, text }) && !message.quote) throw exchange.usageError(name);
    return await sendToAgent(exchange, session, text, name === "now" || undefined);
  };
}

export const actionCommands = {
  say: sayCommand("say"),
  now: sayCommand("now"),
  async keys(exchange, rest) {
    if (!rest) throw exchange.usageError("keys");
    const { client, words } = exchange.bot;
    const [{ id }, text] = await exchange.parseSessionAndText(rest);
    if (!text) throw exchange.usageError("keys");
    exchange.subscribe(id);
    const { screen } = await client.call("keys", { session: id, keys: parseKeys(text), ...exchange.actorParams() });
    exchange.rawCommand = "screen";
    return exchange.mask(screen.trimEnd(), { screen: true }) || words.blankScreen;
  },
  async abort(exchange, selector) {
    const { client, t } = exchange.bot;
    const { id } = await exchange.session(selector);
    const { aborted, rejected, queued } = await client.call("abort", { session: id, ...exchange.actorParams() });
    return t.aborted(aborted, rejected, queued);
  },
  async "set-mode"(exchange, rest) {
    const [session, mode] = await exchange.parseSessionAndText(rest);
    if (!mode) throw exchange.usageError("set-mode");
    return await configure(exchange, session, null, mode);
  },
  async set(exchange, rest) {
    const [session, setting] = await exchange.parseSessionAndText(rest);
    const [key, value] = splitFirstWord(setting);
    if (!value) throw exchange.usageError("set");
    return await configure(exchange, session, key, value);
  },
} satisfies Record<string, Command>;
