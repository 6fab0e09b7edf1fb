import { escapeText } from "../../core/escape.ts";
import { maskWarning, quoted, subjectsOf } from "../cards.ts";
import { type Command, Complaint, type Exchange } from "../exchange.ts";
import { firstWord } from "../parse.ts";
import type { Choice } from "../platform.ts";

const MAX_CARDS = 10;

/** The session's part can be left out for the selected one. The request's own never can: another may have come up. */
function requestIn(exchange: Exchange, name: Choice | "show", text: string): [request: string, rest: string] {
  const [word, rest] = firstWord(text);
  if (!word) throw exchange.usage(name);
  const request = word.replace("：", ":");
  return [request.startsWith("per_") && exchange.selection ? `${exchange.selection}:${request}` : request, rest];
}

function answer(choice: Choice): Command {
  return async (exchange, text) => {
    const [request, rest] = requestIn(exchange, choice, text);
    // "/allow X but only the first part" must not approve all of it.
    if (rest && choice !== "deny") throw exchange.usage(choice);
    return (await exchange.bot.approvals.decide(exchange.message, request, choice, rest || undefined))[1];
  };
}

/** Sends the cards of the oldest pending requests. Returns how many are pending. */
export async function showPending({ bot, message }: Exchange, session?: string, again = false): Promise<number> {
  const pending = await bot.client.call("perms", { session });
  for (const request of pending.slice(0, MAX_CARDS)) {
    const owner = await bot.client.call("status", { session: request.sessionId });
    bot.approvals.show(message.chat, request, owner, { again });
  }
  return pending.length;
}

export const requests = {
  allow: answer("allow"),
  always: answer("always"),
  deny: answer("deny"),
  async perms(exchange, selector) {
    const { t, words } = exchange.bot;
    const count = await showPending(exchange, selector || undefined, true);
    return count > MAX_CARDS ? words.morePending(count - MAX_CARDS) : count ? "" : t.noRequests;
  },
  async show(exchange, text) {
    const { bot } = exchange;
    const [id, option] = requestIn(exchange, "show", text);
    const raw = option.toLowerCase() === "raw";
    if (option && !raw) throw exchange.usage("show");
    const request = (await bot.client.call("perms", {})).find((pending) => pending.id === id);
    if (!request) throw new Complaint(exchange.lines([bot.words.notPending(id)]));
    const subjects = subjectsOf(request).map((subject) => quoted(escapeText(raw ? subject : bot.redact(subject))));
    return exchange.page([id, !raw && maskWarning(bot, request), ...subjects].filter(Boolean).join("\n\n"));
  },
} satisfies Record<string, Command>;
