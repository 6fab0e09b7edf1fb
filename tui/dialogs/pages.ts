// The read-only pages: the help, and a session's summary.
import type { Session } from "../../lib/core/session/session.ts";
import { widthOf } from "../../lib/core/text/width.ts";
import { callerEnv } from "../../lib/os/self.ts";
import { summarySections } from "../../lib/show/summary.ts";
import { savedWorktreeLines } from "../../lib/show/worktree.ts";
import type { ConsoleState } from "../console_state.ts";
import { labelOf } from "../session_tabs.ts";
import { labelledRows, paragraph, type Row, span } from "../text/row.ts";
import { quoteRows } from "../widgets/quote.ts";
import type { Dialog } from "./dialog.ts";
import { pager } from "./pager.ts";

function sections(all: [heading: string, lines: string[]][], width: number): Row[][] {
  const labelWidth = Math.min(Math.floor(width / 2), Math.max(...all.map(([heading]) => widthOf(heading))) + 2);
  return all.map(([heading, lines]) => labelledRows(span(heading, "bold", "cyan"), labelWidth, lines, width));
}

export function helpPage(consoleState: ConsoleState): Dialog {
  const { title, keys, badges } = consoleState.words.help;
  const content = (width: number): Row[] => [
    ...sections(keys.map(([key, meaning]) => [key, [meaning]]), width).flat(),
    [],
    ...paragraph(badges, width, "dim"),
  ];
  return pager(consoleState, { title, key: "?", load: (show) => show(content) });
}

export function summaryPage(consoleState: ConsoleState, session: Session): Dialog {
  const { t, client } = consoleState;
  const { language } = t;
  return pager(consoleState, {
    title: consoleState.words.summaryOf(labelOf(session)),
    key: "s",
    async load(show) {
      // Show the rule-based summary first, because it is immediate and a summarizer may take seconds.
      for (const rulesOnly of [true, false]) {
        const summary = await client.call("summary", { session: session.id, rulesOnly, language, env: callerEnv() });
        const { written } = summary;
        show((width) => [
          ...sections(summarySections(t, summary), width).flatMap((rows) => [...rows, []]),
          ...savedWorktreeLines(t, session).flatMap((line) => paragraph(line, width)),
          ...written ? [[span(t.summary.written, "dim")], ...quoteRows("│", written, width)] : [],
        ]);
      }
    },
  });
}
