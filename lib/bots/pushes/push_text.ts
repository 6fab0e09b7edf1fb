// The text of the pushes other than approvals: a question, a fatal error, and the end of a turn.
import type { TurnOutcome } from "../../core/session/events.ts";
import type { Question, Session } from "../../core/session/session.ts";
import type { Tally } from "../../core/session/tally.ts";
import { clip, escapeLine, escapeText } from "../../core/text/escape.ts";
import { quoteLines } from "../../platforms/transport/plain_text.ts";
import { toolsLine } from "../../show/summary.ts";
import type { RunningBot } from "../running_bot.ts";
import { sessionLabel } from "./cards.ts";

const MAX_ERROR_CHARS = 1000;
const MAX_QUESTION_CHARS = 4000;
const MAX_FILES_SHOWN = 20;

function quoteAgentText(bot: RunningBot, text: string, limit: number): string {
  return quoteLines(clip(escapeText(bot.redact(text)), limit));
}

export function questionText(bot: RunningBot, session: Session, { text, options, needsKeys }: Question): string {
  const { words } = bot;
  const choices = options.map(({ label, description }, index) =>
    escapeLine(`${index + 1}. ${label}${description && `: ${description}`}`)
  );
  return [
    `? ${words.asks(sessionLabel(session))}`,
    quoteAgentText(bot, [text, ...choices].join("\n"), MAX_QUESTION_CHARS),
    needsKeys ? words.keysHint(session.id) : words.answerHint(session.id),
  ].join("\n");
}

export function errorText(bot: RunningBot, label: string, message: string): string {
  return `× ${bot.words.failed(label)}\n${quoteAgentText(bot, message, MAX_ERROR_CHARS)}`;
}

export interface TurnReport {
  tally: Tally;
  /** The jobs and child sessions whose notifications the agent received. */
  sources: string[];
  /** What went wrong while nobody was watching: a stall, or a request that nobody answered. */
  unattendedProblem: string | null;
}

export function turnEndText(
  bot: RunningBot,
  session: Session,
  { status, error }: TurnOutcome,
  work: TurnReport,
): string {
  const { tally, sources, unattendedProblem } = work;
  const { t, words } = bot;
  const files = tally.files.slice(-MAX_FILES_SHOWN).map((path) =>
    escapeLine(bot.redact(path.startsWith(`${session.dir}/`) ? path.slice(session.dir.length + 1) : path))
  );
  const more = tally.moreFiles || tally.files.length > MAX_FILES_SHOWN ? ", …" : "";
  return [
    status === "completed"
      ? `${unattendedProblem ? "!" : "✓"} ${sessionLabel(session)}: ${words.turnDone}`
      : `× ${sessionLabel(session)}: ${t.turnEnds[status]}`,
    error && quoteAgentText(bot, error.message, MAX_ERROR_CHARS),
    unattendedProblem && quoteAgentText(bot, unattendedProblem, MAX_ERROR_CHARS),
    sources.length > 0 && t.jobs.woken(clip(sources.join(", "), MAX_ERROR_CHARS)),
    tally.turns > 1 && t.summary.turns(tally.turns),
    toolsLine(t, tally),
    files.length ? t.summary.files(files.join(", ") + more) : null,
    status === "completed" && words.turnHint(session.id, session.mode === "pty", files.length > 0),
  ].filter(Boolean).join("\n");
}
