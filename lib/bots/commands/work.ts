// The chat commands that check, undo and land a session's work.
import { parseArgs, type ParseArgsOptionsConfig } from "node:util";
import { checkResultText } from "../../core/session/work_text.ts";
import { escapeText } from "../../core/text/escape.ts";
import { nameList } from "../../core/text/name_list.ts";
import { quoteLines } from "../../platforms/transport/plain_text.ts";
import { comparedCells, comparedHeader, mergeLines, pullRequestLine, syncLine, undoLine } from "../../show/work.ts";
import type { Command, Exchange } from "../incoming/exchange.ts";
import { type CommandName, splitWords } from "../incoming/parse.ts";

const OUTPUT_LINES = 20;
const [FLAG, TEXT] = [{ type: "boolean" }, { type: "string" }] as const;

/** Parses `[id] flags`. Returns the flags, and the parameters that every operation on the session takes. */
async function parse<Options extends ParseArgsOptionsConfig>(
  exchange: Exchange,
  name: CommandName,
  text: string,
  options: Options,
) {
  let parsed;
  try {
    parsed = parseArgs({ args: splitWords(text), options, allowPositionals: true });
  } catch {
    throw exchange.usageError(name);
  }
  const { id: session } = await exchange.session(parsed.positionals.join(" "));
  return { flags: parsed.values, params: { session, ...await exchange.callerParams() } };
}

export const workCommands = {
  async check(exchange, text) {
    const { client, t } = exchange.bot;
    const result = await client.call("check", (await parse(exchange, "check", text, {})).params);
    const output = exchange.mask(result.output).trimEnd().split("\n").slice(-OUTPUT_LINES).join("\n");
    const verdict = exchange.lines([checkResultText(t, result)]);
    return result.status === "passed" || !output
      ? verdict
      : exchange.firstPage(`${verdict}\n${quoteLines(escapeText(output))}`);
  },
  async undo(exchange, text) {
    const { client, t } = exchange.bot;
    const { flags: { to }, params } = await parse(exchange, "undo", text, { to: TEXT });
    if (to !== undefined && !/^\d{1,9}$/.test(to)) throw exchange.usageError("undo");
    const result = await client.call("undo", { ...params, to: to === undefined ? to : Number(to) });
    return exchange.lines([undoLine(t, result), nameList(result.files)]);
  },
  async sync(exchange, text) {
    const { client, t } = exchange.bot;
    const { flags, params } = await parse(exchange, "sync", text, { with: TEXT });
    exchange.subscribe(params.session);
    const result = await client.call("sync", { ...params, branch: flags.with });
    return exchange.lines([syncLine(t, result)], result.notices);
  },
  async merge(exchange, text) {
    const { bot: { client, t }, chatState: { seenTrees } } = exchange;
    const options = { squash: FLAG, done: FLAG, now: FLAG, "skip-check": FLAG, message: { ...TEXT, short: "m" } };
    const { flags: { "skip-check": skipCheck, ...flags }, params } = await parse(exchange, "merge", text, options);
    const { session, env } = params;
    // Someone who has not asked for the diff is shown its files afterwards.
    const unseen = seenTrees.has(session) ? null : await client.call("diff", { session, env });
    const result = await client.call("merge", {
      ...params,
      ...flags,
      skipCheck,
      expect: unseen?.tree ?? seenTrees.get(session),
    });
    seenTrees.delete(session);
    return exchange.lines([
      ...mergeLines(t, result),
      result.status === "merged" && unseen && t.summary.files(nameList(unseen.files.map(({ path }) => path))),
      result.leftOut.length > 0 && t.leftOutOfMerge(result.leftOut.join(", ")),
    ]);
  },
  async pr(exchange, text) {
    const { client, t } = exchange.bot;
    const { flags, params } = await parse(exchange, "pr", text, { draft: FLAG, title: TEXT });
    const result = await client.call("pr", { ...params, ...flags });
    return exchange.lines([pullRequestLine(t, result)], result.notices);
  },
  async discard(exchange, text) {
    const { client, store, t } = exchange.bot;
    const { id } = await client.call("discard", (await parse(exchange, "discard", text, {})).params);
    store.unsubscribe(exchange.message, id);
    return t.landing.discarded(id);
  },
  async compare(exchange, text) {
    const { client, t } = exchange.bot;
    const sessions = splitWords(text);
    if (!sessions.length) throw exchange.usageError("compare");
    const rows = await client.call("compare", { sessions, env: (await exchange.callerParams()).env });
    const labels = comparedHeader(t);
    return exchange.lines(rows.map((row) => {
      const facts = comparedCells(t, row).map(({ text }, at) => `${labels[at]} ${text}`);
      return [row.name ?? row.id, row.agent, ...facts].join(" · ");
    }));
  },
} satisfies Record<string, Command>;
