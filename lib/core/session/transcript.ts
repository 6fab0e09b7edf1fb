// Renders a session's events as a conversation, for a session that has no terminal screen.
import { escapeLine, escapeText } from "../text/escape.ts";
import { asFields, relativeTo, withRelativePaths } from "../text/fields.ts";
import type { EventType, SessionEvent } from "./events.ts";
import { type JobEnd, jobName, numberedLines } from "./job.ts";
import { actionText } from "./session.ts";
import type { Stall } from "./stall.ts";
import { workEventText, type WorkWords } from "./work_text.ts";

export type Tone = "user" | "agent" | "tool" | "faint" | "added" | "removed" | "attention" | "error";

/** One line of a transcript. Its text is escaped, but not wrapped. */
export interface Line {
  tone: Tone;
  text: string;
  /** On the first line of a reply: all of it, unescaped, for a frontend that renders Markdown. */
  markdown?: string;
  /** A later line of a reply, which `markdown` covers. */
  continues?: true;
}

/** The translated text that the transcript needs from a catalogue. */
export interface TranscriptWords extends WorkWords {
  wants: Record<"command" | "edit" | "read" | "fetch" | "tool", string>;
  decisions: Record<"allow" | "deny" | "cancelled", string>;
  turnEnds: Record<"aborted" | "failed" | "cancelled", string>;
  actor(actor: { by: string; frontend: string }): string;
  didUnasked(action: string): string;
  modeChanged(previous: string, mode: string): string;
  retrying(attempt: number, message: string): string;
  stalled(stall: Stall): string;
  moreLines(count: number): string;
  overview: { withdrawn: string };
  jobs: {
    childStarted(agent: string, branch: string | null): string;
    childEnded(error: string | null): string;
    woken(sources: string): string;
    ended(end: JobEnd): string;
    omitted(count: number, muted?: boolean): string;
  };
}

export const TRANSCRIPT_TYPES: EventType[] = [
  "message.user",
  "message.withdrawn",
  "message.wake",
  "child.started",
  "child.exited",
  "monitor.started",
  "monitor.matched",
  "monitor.exited",
  "message.assistant.delta",
  "message.assistant.done",
  "tool.started",
  "tool.finished",
  "permission.asked",
  "permission.resolved",
  "permission.skipped",
  "permission.changed",
  "input.needed",
  "input.resolved",
  "turn.retrying",
  "turn.finished",
  "session.error",
  "session.stalled",
  "check.started",
  "check.finished",
  "work.undone",
  "work.synced",
  "work.merged",
  "work.published",
  "work.discarded",
];

const OUTPUT_LINES = 4;
const JOB_LINES = 10;
const DIFF_LINES = 40;
const DIFF_HEADER = /^(Index: |={10}|--- |\+\+\+ |diff --git |index )/;
const DIFF_TONES: Record<string, Tone> = { "+": "added", "-": "removed" };
const BLANK: Line = { tone: "faint", text: "" };

/**
 * Puts the marker before the first line, and indents the other lines so that their text cannot be mistaken for a
 * marker.
 */
function linesWithMarker(tone: Tone, mark: string, text: string): Line[] {
  return escapeText(text.trimEnd()).replaceAll("\t", "    ").split("\n").map((line, index) => (
    { tone, text: (index ? " ".repeat(mark.length) : mark) + line }
  ));
}

function truncateLines(lines: Line[], limit: number, words: TranscriptWords): Line[] {
  return lines.length <= limit + 1
    ? lines
    : [...lines.slice(0, limit), ...linesWithMarker("faint", "    ", words.moreLines(lines.length - limit))];
}

function diffLines(diff: string, words: TranscriptWords): Line[] {
  const lines = diff.trimEnd().split("\n");
  const body = lines.slice(Math.max(0, lines.findIndex((line) => !DIFF_HEADER.test(line))));
  return truncateLines(
    body.flatMap((line) => linesWithMarker(DIFF_TONES[line[0] ?? ""] ?? "faint", "    ", line)),
    DIFF_LINES,
    words,
  );
}

function jobLines(heading: string, tone: Tone, output: string[], words: TranscriptWords): Line[] {
  const body = truncateLines(output.flatMap((line) => linesWithMarker("faint", "  │ ", line)), JOB_LINES, words);
  return [BLANK, ...linesWithMarker(tone, "◆ ", heading), ...body];
}

/** Returns the lines that one event adds to a transcript. Streamed text adds nothing until it is complete. */
export function transcriptLinesOf(event: SessionEvent, words: TranscriptWords, workspace?: string): Line[] {
  const work = workEventText(words, event);
  if (work !== null) {
    const output = event.type === "check.finished" && event.status === "failed" ? event.output.trimEnd() : null;
    return jobLines(
      work,
      output === null ? "tool" : "error",
      output ? output.split("\n").slice(-JOB_LINES) : [],
      words,
    );
  }
  switch (event.type) {
    case "message.user":
      // A failed check is handed to the agent with its output, which is already shown.
      if (event.frontend === "host") return [BLANK, ...linesWithMarker("faint", "↯ ", event.text.split("\n", 1)[0]!)];
      return [
        BLANK,
        ...linesWithMarker(
          "user",
          "> ",
          [event.text, ...event.attachments?.map(({ name }) => `[${name}]`) ?? []].join(" "),
        ),
      ];
    case "message.withdrawn":
      return linesWithMarker("faint", "    ", `${words.overview.withdrawn} · ${words.actor(event)}`);
    case "message.wake":
      return [BLANK, ...linesWithMarker("faint", "↯ ", words.jobs.woken(event.sources.join(", ")))];
    case "child.started":
      return [
        BLANK,
        ...linesWithMarker("tool", "◆ ", `${event.childId}  ${words.jobs.childStarted(event.agent, event.branch)}`),
      ];
    case "child.exited":
      return [BLANK, ...linesWithMarker("tool", "◆ ", `${event.childId}  ${words.jobs.childEnded(event.error)}`)];
    case "monitor.started":
      return [
        BLANK,
        ...truncateLines(linesWithMarker("tool", "◆ ", `${jobName(event)}  ${event.command}`), OUTPUT_LINES, words),
      ];
    case "monitor.matched": {
      const omitted = words.jobs.omitted(event.omitted, event.muted);
      return jobLines(`${jobName(event)}  ${omitted}`, "tool", event.windows.flatMap(numberedLines), words);
    }
    case "monitor.exited": {
      const tone = event.reason === "exited" && event.exitCode !== 0 ? "error" : "tool";
      return jobLines(`${jobName(event)}  ${words.jobs.ended(event)}`, tone, event.lastLines, words);
    }
    case "message.assistant.done":
      return [
        BLANK,
        ...linesWithMarker(event.subagent ? "faint" : "agent", "● ", event.text).map((line, index): Line =>
          event.subagent ? line : index ? { ...line, continues: true } : { ...line, markdown: event.text }
        ),
      ];
    case "tool.started":
      return [
        BLANK,
        ...truncateLines(
          linesWithMarker(
            "tool",
            "▸ ",
            event.title === event.tool
              ? event.tool
              : `${event.tool}  ${
                event.kind === "execute" ? event.title : withRelativePaths(workspace, asFields(event.title))
              }`,
          ),
          OUTPUT_LINES,
          words,
        ),
      ];
    case "tool.finished":
      return truncateLines(
        linesWithMarker(event.ok ? "faint" : "error", event.ok ? "  ✓ " : "  ✗ ", event.output),
        OUTPUT_LINES,
        words,
      );
    case "permission.asked": {
      const { kind, command, paths, diff, plan } = event.request;
      const subject = plan || (kind === "tool" && command ? asFields(command) : command);
      const asking = linesWithMarker(
        "attention",
        "  ! ",
        [words.wants[kind], subject, ...paths.map((path) => relativeTo(workspace, path))].filter(Boolean).join(" "),
      );
      return [...event.automatic ? [] : asking, ...diff ? diffLines(diff, words) : []];
    }
    case "permission.resolved":
      return event.by === "read-only" && event.decision === "allow"
        ? []
        : linesWithMarker("faint", "    ", `${words.decisions[event.decision]} · ${words.actor(event)}`);
    case "permission.skipped":
      return truncateLines(
        linesWithMarker("attention", "  ⚠ ", words.didUnasked(actionText(event.unasked))),
        OUTPUT_LINES,
        words,
      );
    case "permission.changed": {
      const change = words.modeChanged(event.previous, event.permissionMode);
      return linesWithMarker("faint", "    ", `${change} · ${words.actor(event)}`);
    }
    case "input.needed": {
      const { text, options } = event.question;
      return linesWithMarker(
        "attention",
        "  ? ",
        [text, ...options.map(({ label }, index) => `${index + 1}. ${escapeLine(label)}`)].join("\n"),
      );
    }
    case "input.resolved":
      return event.answer ? linesWithMarker("user", "  > ", event.answer.join(", ")) : [];
    case "turn.retrying":
      return linesWithMarker("attention", "  ↻ ", words.retrying(event.attempt, event.message));
    case "turn.finished":
      return event.status === "completed" ? [] : linesWithMarker(
        "error",
        "× ",
        [words.turnEnds[event.status], event.error?.message].filter(Boolean).join(": "),
      );
    case "session.stalled":
      return linesWithMarker("attention", "  ⚠ ", words.stalled(event));
    case "session.error":
      return linesWithMarker("error", "× ", event.message);
    default:
      return [];
  }
}

/** The last lines of a conversation, updated event by event. They include text that is still streaming. */
export class Transcript {
  #completeLines: Line[] = [];
  #streaming = new Map<string, Extract<SessionEvent, { messageId: string }>>();
  #lastError = "";

  constructor(readonly words: TranscriptWords, readonly maxLines: number, readonly workspace?: string) {}

  add(event: SessionEvent): void {
    if (event.type === "message.assistant.delta") {
      const text = (this.#streaming.get(event.messageId)?.text ?? "") + event.text;
      // Only the end of a long message can be shown, so the rest is dropped.
      const limit = this.maxLines * 200;
      this.#streaming.set(event.messageId, {
        ...event,
        type: "message.assistant.done",
        text: text.length > 2 * limit ? text.slice(-limit) : text,
      });
      return;
    }
    if (event.type === "message.assistant.done") this.#streaming.delete(event.messageId);
    if (event.type === "session.error") this.#lastError = event.message;
    if (event.type === "turn.finished") {
      this.#completeLines = this.lines;
      this.#streaming.clear();
      if (event.error?.message === this.#lastError) event = { ...event, error: undefined };
    }
    for (const line of transcriptLinesOf(event, this.words, this.workspace).slice(-this.maxLines)) {
      this.#completeLines.push(line);
    }
    if (this.#completeLines.length > 2 * this.maxLines) this.#completeLines = this.#completeLines.slice(-this.maxLines);
  }

  get lines(): Line[] {
    const streaming = [...this.#streaming.values()].flatMap((event) => transcriptLinesOf(event, this.words));
    const lines = [...this.#completeLines, ...streaming].slice(-this.maxLines);
    return lines[0] === BLANK ? lines.slice(1) : lines;
  }
}
