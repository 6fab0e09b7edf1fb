// The chat commands that only read a session, such as `/status`, `/summary` and `/screen`.
import { stateText } from "../../show/machine.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import { STATE_BADGES } from "../../core/session/session.ts";
import { clip, escapeText } from "../../core/text/escape.ts";
import { quoteLines } from "../../platforms/transport/plain_text.ts";
import { lastAnswer } from "../../show/last_answer.ts";
import { age, exitText, shortPath } from "../../show/session.ts";
import { summarySections } from "../../show/summary.ts";
import { transcriptOf } from "../../show/transcript.ts";
import { checkCell, pullRequestText } from "../../show/work.ts";
import { savedWorktreeLines } from "../../show/worktree.ts";
import { type Command, type Exchange, withRawOption } from "../incoming/exchange.ts";
import { splitWords } from "../incoming/parse.ts";
import { editsSecretFile, sessionLabel } from "../pushes/cards.ts";
import { questionText } from "../pushes/push_text.ts";
import { diff } from "./diff.ts";
import { jobLine } from "./jobs.ts";

const MAX_CALLS_SHOWN = 20;
const MAX_TITLE_CHARS = 100;
/** The chat commands to suggest as next steps in place of CLI commands that chat does not have. */
const CHAT_EQUIVALENTS: Record<string, string> = { attach: "screen", wait: "progress" };

async function summary(exchange: Exchange, text: string): Promise<string> {
  const { client, t } = exchange.bot;
  const words = splitWords(text);
  // A trailing number is read as minutes. A session id made only of digits is longer than the five digits allowed here.
  const hasMinutes = /^\d{1,5}(\.\d+)?$/.test(words.at(-1) ?? "") && (words.length > 1 || exchange.selection !== null);
  const minutes = hasMinutes ? Number(words.pop()) : undefined;
  const { id: session } = await exchange.session(words.join(" "));
  const { env } = await exchange.callerParams();
  const result = await client.call("summary", { session, minutes, env, language: t.language });
  const next = result.next.map((step) =>
    step.replace(/^codemonkey (\S+)/, (_, verb) => `${exchange.bot.words.slash}${CHAT_EQUIVALENTS[verb] ?? verb}`)
  );
  const sections = summarySections(t, { ...result, next }).map(([heading, lines]) =>
    [`${heading}:`, ...lines.map((line) => `  ${line}`)].join("\n")
  );
  const written = result.written ? [t.summary.written, quoteLines(escapeText(result.written))] : [];
  await exchange.markRead(session);
  return exchange.firstPage([...sections, ...written].join("\n"));
}

async function status(exchange: Exchange, selector: string): Promise<string> {
  const { bot } = exchange;
  const { t } = bot;
  const session = await exchange.session(selector);
  const { id, state, phase, pending, queued, error, usage, question, stalled } = session;
  const { check, pullRequest } = session.pullRequest
    ? await bot.client.call("status", { session: id, env: (await exchange.callerParams()).env })
    : session;
  const jobs = session.jobs ? await bot.client.call("jobs", { session: id }) : [];
  const labelledLine = (label: keyof typeof t.labels, value: string | number | null | false): string | false =>
    Boolean(value) && `${t.labels[label]}: ${value}`;
  const facts = exchange.lines([
    `${STATE_BADGES[state]} ${sessionLabel(session)}: ${stateText(t, session)}`,
    labelledLine("phase", phase && t.phases[phase]),
    labelledLine("pending", pending && `${pending} (${bot.words.slash}perms ${id})`),
    labelledLine("queued", queued),
    labelledLine("error", error),
    labelledLine("stalled", stalled && t.stalled(stalled)),
    labelledLine("jobs", session.jobs),
    ...jobs.filter((job) => job.state === "running").map((job) => `  ${jobLine(exchange, job)}`),
    labelledLine("parent", session.parent),
    labelledLine("exit", state === "exited" && exitText(session)),
    labelledLine("mode", session.mode),
    labelledLine("model", session.model),
    labelledLine("permissions", session.permissionMode),
    labelledLine("agentGrants", session.agentGrants.join(", ")),
    labelledLine("project", shortPath(session.project)),
    labelledLine("branch", session.branch),
    labelledLine("check", check ? checkCell(t, check).text : null),
    labelledLine("pullRequest", pullRequest ? pullRequestText(t, pullRequest) : null),
    labelledLine("age", age(session.startedAt)),
    labelledLine("usage", usage.input + usage.output > 0 && t.usage(usage)),
    ...savedWorktreeLines(t, session),
  ]);
  return question ? `${facts}\n${questionText(bot, session, question)}` : facts;
}

async function progress(exchange: Exchange, selector: string): Promise<string> {
  const { bot } = exchange;
  const { t } = bot;
  const { id, mode, usage } = await exchange.session(selector);
  const { calls, earlier } = await bot.client.call("toolCalls", { session: id });
  const total = earlier + calls.length;
  const latest = calls.slice(-MAX_CALLS_SHOWN).map(({ ok, tool, title, durationMs }) =>
    `${ok === null ? "·" : ok ? "✓" : "✗"} ${tool}  ${
      title === tool ? "" : clip(exchange.mask(title), MAX_TITLE_CHARS)
    }` +
    (durationMs === null ? "" : ` (${(durationMs / 1000).toFixed(1)}s)`)
  );
  const { done } = await bot.client.call("summary", { session: id, env: {}, language: "en", rulesOnly: true });
  return exchange.lines([
    total > MAX_CALLS_SHOWN && bot.words.earlierCalls(total - MAX_CALLS_SHOWN),
    ...latest,
    !total && (mode === "pty" ? t.noToolsInPty : t.noTools),
    done.files.length > 0 && t.summary.files(done.files.join(", ") + (done.moreFiles ? ", …" : "")),
    `${t.labels.usage}: ${t.usage(usage)}`,
  ]);
}

async function screen(exchange: Exchange, selector: string): Promise<string> {
  const { bot } = exchange;
  const { id } = await exchange.session(selector);
  const { screen } = await bot.client.call("screen", { session: id });
  const hideSecretDiff = (event: SessionEvent): SessionEvent => {
    if (event.type !== "permission.asked" || !editsSecretFile(event.request)) return event;
    return {
      ...event,
      request: { ...event.request, diff: exchange.withhold(event.request.diff!, bot.words.secretFile) },
    };
  };
  const text = screen === null ? await transcriptOf(bot, id, hideSecretDiff) : exchange.mask(screen, { screen: true });
  await exchange.markRead(id);
  return text.trimEnd() || bot.words.blankScreen;
}

async function reply(exchange: Exchange, selector: string): Promise<string> {
  const { client, words } = exchange.bot;
  const { id } = await exchange.session(selector);
  const text = await lastAnswer(client, id);
  await exchange.markRead(id);
  return text ? exchange.firstPage(escapeText(text)) : words.noReply(id);
}

function more(exchange: Exchange): string {
  // The whole text was already masked, unless it was asked for raw, when its first page was sent.
  exchange.raw = true;
  return exchange.firstPage(exchange.chatState.unread) || exchange.bot.words.noMore;
}

export const queryCommands = {
  summary: withRawOption("summary", summary),
  status: withRawOption("status", status),
  progress: withRawOption("progress", progress),
  screen: withRawOption("screen", screen),
  diff: withRawOption("diff", diff),
  reply: withRawOption("reply", reply),
  more,
} satisfies Record<string, Command>;
