// The chat commands that start, select, list, resume and end sessions.
import { stateText } from "../../show/machine.ts";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import * as v from "valibot";
import { newSessionId } from "../../core/ids.ts";
import { PERMISSION_MODES } from "../../core/session/permission_mode.ts";
import { hasEnded, MODES, type Session, STATE_BADGES } from "../../core/session/session.ts";
import type { Notice } from "../../i18n/notice.ts";
import { wholeChat } from "../../platforms/transport/chat.ts";
import { age, shortPath } from "../../show/session.ts";
import { savedWorktreeLines } from "../../show/worktree.ts";
import type { Command, Exchange } from "../incoming/exchange.ts";
import { splitWords } from "../incoming/parse.ts";
import { inThreadOf, sessionLabel } from "../pushes/cards.ts";
import { questionText } from "../pushes/push_text.ts";
import { showPending } from "./requests.ts";

const MAX_HISTORY_ROWS = 20;
const STRING_OPTION = { type: "string" } as const;
const NEW_OPTIONS = {
  ...{ name: STRING_OPTION, model: STRING_OPTION, mode: STRING_OPTION, sandbox: STRING_OPTION, prompt: STRING_OPTION },
  ...{ base: STRING_OPTION, branch: STRING_OPTION, from: STRING_OPTION, check: STRING_OPTION },
  ...Object.fromEntries(PERMISSION_MODES.map((mode) => [mode, { type: "boolean" } as const])),
};
const NEW_OPTIONS_SCHEMA = v.object({
  name: v.optional(v.string()),
  model: v.optional(v.string()),
  prompt: v.optional(v.string()),
  base: v.optional(v.string()),
  branch: v.optional(v.string()),
  from: v.optional(v.string()),
  check: v.optional(v.string()),
  mode: v.optional(v.picklist(MODES)),
  sandbox: v.optional(v.picklist(["none", "worktree"])),
});

function parseNewArgs(exchange: Exchange, text: string) {
  try {
    const { values, positionals } = parseArgs({ args: splitWords(text), options: NEW_OPTIONS, allowPositionals: true });
    const [permissionMode, another] = PERMISSION_MODES.filter((mode) => mode in values);
    const [agent, dir, extra] = positionals;
    if (!agent || !dir || (extra ?? another) !== undefined) throw new Error("wrong arguments");
    return { ...v.parse(NEW_OPTIONS_SCHEMA, values), agent: agent.toLowerCase(), dir, permissionMode };
  } catch {
    throw exchange.usageError("new");
  }
}

function sessionRow({ bot: { t }, selection }: Exchange, session: Session): string {
  const { id, state, project, endedAt, startedAt } = session;
  const facts = [sessionLabel(session), stateText(t, session), shortPath(project), age(endedAt ?? startedAt)];
  return `${id === selection ? "▶ " : ""}${STATE_BADGES[state]} ${facts.join(" · ")}`;
}

/** Gives the thread that the message came from to the session, unless it is already another session's. */
function claimThread({ bot: { store }, message: { chat } }: Exchange, id: string): void {
  if (chat !== wholeChat(chat) && (store.sessionOfThread(chat) ?? id) === id) store.assignThread(chat, id);
}

/** Selects a session, and shows the chat the question and the requests that the session is waiting on. */
async function select(exchange: Exchange, session: Session, notices: Notice[] = []): Promise<void> {
  const { bot } = exchange;
  const { id, state, question } = session;
  const chat = wholeChat(exchange.message.chat);
  const wasSubscribed = bot.store.state.drivers.some((one) => one.session === id && one.chat === chat);
  exchange.subscribe(id, { select: true });
  claimThread(exchange, id);
  const threadOwner = bot.store.sessionOfThread(exchange.message.chat) ?? id;
  const usual = hasEnded(session) ? bot.words.messageResumes : bot.words.messagesGo;
  const next = threadOwner === id ? usual : bot.words.threadKeeps(threadOwner);
  const where = [shortPath(session.project), session.branch].filter(Boolean).join(" · ");
  exchange.reply(exchange.lines([`▶ ${sessionLabel(session)}: ${bot.t.states[state]}`, where, next], notices));
  if (bot.platform?.openThread && !bot.store.threadOfSession(chat, id)) {
    bot.outbox.postText(chat, bot.words.threadOpened, { thread: { ...inThreadOf(bot, session).thread, only: true } });
  }
  if (question && !wasSubscribed) exchange.reply(questionText(bot, session, question));
  await showPending(exchange, id);
}

export const sessionCommands = {
  async new(exchange, text) {
    const { dir, ...options } = parseNewArgs(exchange, text);
    const caller = await exchange.callerParams();
    const id = newSessionId();
    // Subscribe the chat first, because a short turn can finish before the `start` call returns.
    if (options.prompt !== undefined) exchange.subscribe(id);
    // For the same reason, claim the thread first. A subscriber's push would otherwise open another.
    claimThread(exchange, id);
    const path = resolve(caller.env.HOME ?? "/", dir.replace(/^[~～](\/|$)/, "./"));
    const session = await exchange.bot.client.call("start", { ...options, ...caller, id, dir: path, args: [] })
      .catch((error) => {
        const { bot: { store }, message: { chat } } = exchange;
        if (store.sessionOfThread(chat) === id) store.forgetThread(chat);
        throw error;
      });
    await select(exchange, session, session.notices);
  },
  async use(exchange, selector) {
    if (!selector) throw exchange.usageError("use");
    await select(exchange, await exchange.session(selector));
  },
  async resume(exchange, selector) {
    const { id } = await exchange.session(selector);
    const session = await exchange.bot.client.call("resume", { session: id, ...await exchange.callerParams() });
    await select(exchange, session, session.notices);
  },
  close({ bot, message, selection }) {
    if (selection === null) return bot.words.noSelection;
    bot.store.unsubscribe(message, selection);
    return bot.t.detached(selection);
  },
  async exit(exchange, selector) {
    const { client, store, t } = exchange.bot;
    const session = await client.call("kill", { session: (await exchange.session(selector)).id });
    store.unsubscribe(exchange.message, session.id);
    return exchange.lines([t.sessionIs(session.id, t.states[session.state]), ...savedWorktreeLines(t, session)]);
  },
  async list(exchange) {
    const live = await exchange.bot.client.call("list", {});
    return exchange.firstPage(exchange.lines(live.map((session) => sessionRow(exchange, session)))) ||
      exchange.bot.words.noSessions;
  },
  async history(exchange) {
    const ended = (await exchange.bot.client.call("history", {})).slice(-MAX_HISTORY_ROWS);
    return exchange.lines(ended.map((session) => sessionRow(exchange, session))) || exchange.bot.t.noHistory;
  },
} satisfies Record<string, Command>;
