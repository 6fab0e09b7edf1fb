import type { ToolKind } from "../core/session/events.ts";
import type { Blocker, Summary } from "../core/session/summary.ts";
import type { Tally } from "../core/session/tally.ts";
import { escapeLine } from "../core/text/escape.ts";
import type { Catalogue } from "../i18n/en/mod.ts";
import { reasonText } from "./reason.ts";
import { age } from "./session.ts";

function obstacleText(t: Catalogue, obstacle: Blocker): string[] {
  switch (obstacle.kind) {
    case "approval":
      return [
        obstacle.subject,
        `  ${t.risks[obstacle.risk]}${obstacle.rule ? ` (${obstacle.rule})` : ""}: ${reasonText(t, obstacle)}`,
      ];
    case "question":
      return [t.waitingForAnswer(obstacle.question.text)];
    case "retrying":
      return [t.retrying(obstacle.attempt, obstacle.message)];
    case "stalled":
      return [t.stalled(obstacle)];
    case "error":
      return [obstacle.message];
    case "orphaned":
      return [t.summary.orphaned];
  }
}

/** Counts the tool calls by kind. Returns null if there were none. */
export function toolsLine(t: Catalogue, { tools, failedTools }: Pick<Tally, "tools" | "failedTools">): string | null {
  const counts = Object.entries(tools).map(([kind, count]) => `${count} ${t.toolKinds[kind as ToolKind]}`);
  return counts.length ? t.summary.tools(counts.join(", "), failedTools) : null;
}

/** Returns a summary's sections (Done, Doing, jobs if there are any, Blocked and Next), each with its escaped lines. */
export function summarySections(
  t: Catalogue,
  { done, doing, blocked, next, state, jobs }: Summary,
): [heading: string, lines: string[]][] {
  const words = t.summary;
  const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, " ");
  const sections: [string, (string | false | null | 0)[], string][] = [
    [words.done, [
      done.turns && words.turns(done.turns),
      toolsLine(t, done),
      done.files.length && words.files(done.files.join(", ") + (done.moreFiles ? ", …" : "")),
      done.reply && words.reply(oneLine(done.reply)),
    ], words.nothing],
    [
      words.doing,
      doing
        ? [
          [doing.phase && t.phases[doing.phase], doing.prompt && oneLine(doing.prompt)].filter(Boolean).join(": "),
          ...doing.tools.map(({ tool, title, since }) => `${tool}  ${title}  (${age(since)})`),
          doing.queued && words.queued(doing.queued),
        ]
        : [],
      t.states[state],
    ],
    ...jobs.length ? [[t.jobs.heading, jobs, ""] satisfies [string, string[], string]] : [],
    [words.blocked, blocked.flatMap((obstacle) => obstacleText(t, obstacle)), words.nothing],
    [words.next, next, words.nothing],
  ];
  return sections.map(([heading, candidates, otherwise]) => {
    const lines = candidates.flatMap((line) => line ? [escapeLine(line)] : []);
    return [heading, lines.length ? lines : [otherwise]];
  });
}
