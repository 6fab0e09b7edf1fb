// Handles a message from an allowed user: runs it as a command, sends it to the agent, or holds it until `/ok`.
import { isWithinMsOf } from "../../core/clock.ts";
import { clip, escapeLine, escapeText } from "../../core/text/escape.ts";
import type { InboundMessage } from "../../platforms/platform.ts";
import { quoteLines } from "../../platforms/transport/plain_text.ts";
import { METHODS } from "../../protocol/mod.ts";
import { age } from "../../show/session.ts";
import { actionCommands, sendToAgent } from "../commands/actions.ts";
import { jobs } from "../commands/jobs.ts";
import { helpCommands } from "../commands/help.ts";
import { queryCommands } from "../commands/queries.ts";
import { requestCommands } from "../commands/requests.ts";
import { sessionCommands } from "../commands/sessions.ts";
import { workCommands } from "../commands/work.ts";
import type { RunningBot } from "../running_bot.ts";
import { hasContent } from "./agent_message.ts";
import { type ChatState, type Command, Exchange, UserFacingError } from "./exchange.ts";
import { CHAT_COMMANDS, type CommandEntry, type CommandName, parseChatMessage, type ParsedMessage } from "./parse.ts";
import { transcribe } from "./voice.ts";

/** A message older than this may not be what its sender still wants. The limit allows for an inaccurate clock. */
const STALE_MS = 5 * 60_000;
/** How long a held message or a voice transcript can be confirmed with `/ok`. */
const CONFIRM_WINDOW_MS = 15 * 60_000;
const MAX_HELD_MESSAGES = 20;
const MAX_PREVIEW_CHARS = 500;

const COMMANDS: Record<CommandName, Command> = {
  ...sessionCommands,
  ...queryCommands,
  ...actionCommands,
  ...workCommands,
  ...requestCommands,
  ...helpCommands,
  jobs,
  ok,
};

function parseExchange({ message, selection }: Exchange): ParsedMessage {
  return parseChatMessage(message.text, selection !== null);
}

/** Whether the message changes nothing, and is therefore safe to run however old it is. */
function changesNothing(parsed: ParsedMessage): boolean {
  if (parsed.kind !== "command") return parsed.kind === "unknown";
  const { uses }: CommandEntry = CHAT_COMMANDS[parsed.name];
  return uses.every((used) => used !== "chat" && METHODS[used].reads);
}

async function runMessage(exchange: Exchange): Promise<void> {
  const { bot: { words }, message, selection } = exchange;
  const parsed = parseExchange(exchange);
  if (parsed.kind === "unknown") {
    throw new UserFacingError(words.unknownCommand(clip(parsed.word, 40), selection !== null));
  }
  const reply = parsed.kind === "command"
    ? await COMMANDS[parsed.name](exchange, parsed.rest)
    : await sendToAgent(exchange, await exchange.session(""), message.text);
  if (reply) exchange.reply(reply);
  if (parsed.kind !== "command" || parsed.name === "say" || parsed.name === "now") return;
  // People often type a command as a reply to the bot's card, so a quote is missed only where a prompt could use it.
  if (hasContent({ ...message, text: "" }) || (parsed.name === "new" && message.quote)) {
    exchange.reply(words.attachmentsUnused);
  }
}

async function ok({ bot, chatState }: Exchange): Promise<void> {
  const { unconfirmed } = chatState;
  chatState.unconfirmed = null;
  if (!unconfirmed || !isWithinMsOf(CONFIRM_WINDOW_MS, unconfirmed.at)) {
    throw new UserFacingError(bot.words.nothingToConfirm);
  }
  try {
    while (unconfirmed.messages.length) await runMessage(new Exchange(bot, unconfirmed.messages.shift()!, chatState));
  } finally {
    for (const message of unconfirmed.messages) {
      holdForConfirmation(new Exchange(bot, message, chatState), bot.words.misdirected);
    }
  }
}

/** Holds a message until the user sends `/ok`, together with any messages that are already held. */
function holdForConfirmation(exchange: Exchange, why: string): void {
  const { bot: { words }, message, chatState } = exchange;
  const { unconfirmed } = chatState;
  const earlier = unconfirmed?.kind === "held" && isWithinMsOf(CONFIRM_WINDOW_MS, unconfirmed.at)
    ? unconfirmed.messages
    : [];
  if (earlier.length >= MAX_HELD_MESSAGES) throw new UserFacingError(words.tooMany(MAX_HELD_MESSAGES));
  chatState.unconfirmed = {
    kind: "held",
    at: Date.now(),
    messages: [...earlier, message].sort((a, b) => a.sentAt - b.sentAt),
  };
  const shown = quoteLines(escapeText(clip(message.text, MAX_PREVIEW_CHARS)));
  exchange.reply([why, shown, words.confirmHeld(earlier.length + 1)].join("\n"));
}

export async function handleMessage(
  bot: RunningBot,
  message: InboundMessage,
  chatState: ChatState,
  afterFailedSelect: boolean,
): Promise<void> {
  const { words } = bot;
  const exchange = new Exchange(bot, message, chatState);
  if (message.withheld) throw new UserFacingError(message.withheld);
  if (message.unsupported) throw new UserFacingError(words.unsupported(escapeLine(message.unsupported)));
  if (message.voice) {
    // Clear this first: if this recording is refused, `/ok` must not run the previous one.
    chatState.unconfirmed = null;
    const text = await transcribe(bot, message.voice);
    chatState.unconfirmed = { kind: "voice", at: Date.now(), messages: [{ ...message, text, voice: null }] };
    return exchange.reply(words.heard(quoteLines(escapeText(text))));
  }
  if (!hasContent(message) && !message.quote) return exchange.reply(words.empty);

  const parsed = parseExchange(exchange);
  const stale = Date.now() - message.sentAt > STALE_MS;
  if ((stale || afterFailedSelect) && !changesNothing(parsed)) {
    if (parsed.kind === "command" && parsed.name === "ok") throw new UserFacingError(words.staleOk);
    return holdForConfirmation(
      exchange,
      stale ? words.stale(age(new Date(message.sentAt).toISOString())) : words.misdirected,
    );
  }
  // Drop the transcript: a user who typed the message instead may later send /y in answer to something else.
  if (parsed.kind === "message" && chatState.unconfirmed?.kind === "voice") chatState.unconfirmed = null;
  await runMessage(exchange);
}
