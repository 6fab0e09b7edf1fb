import type { Request } from "../../lib/core/session/session.ts";
import type { Size } from "../../lib/core/terminal/frame.ts";
import { requestText } from "../../lib/show/request.ts";
import { shortPath } from "../../lib/show/session.ts";
import type { Wording } from "../context.ts";
import { Scroller } from "../scroller.ts";
import { paragraph, type Row, span } from "../text/row.ts";
import { box, BOX_ROWS, innerWidth } from "./box.ts";
import { type Hint, hintRow } from "./hints.ts";
import { diffRows, quoteRows, withoutHeader } from "./quote.ts";

/**
 * The share of the available rows that a panel with a diff may take from the session's screen. A command takes as many
 * rows as it needs.
 */
const DIFF_SHARE = 0.6;

export interface RequestState {
  /** Whether the panel has the keyboard focus. It is false while a dialog is open. */
  hasFocus: boolean;
  /** Whether the request has been on the screen long enough for a key to answer it. */
  answerable: boolean;
  /** How many requests the session has, including this one. */
  count: number;
}

/** The approval area. It shows one request, and tracks how much of the request has been on the screen. */
export class RequestPanel {
  readonly scroller: Scroller = new Scroller((width) => this.#layOut(width));
  /** Whether every row before the diff has been shown. */
  fullyShown = false;
  #requiredRows = 0;
  #shownRows = 0;

  constructor(readonly request: Request, readonly dir: string, readonly wording: Wording) {}

  render({ cols, rows }: Size, { hasFocus, answerable, count }: RequestState): Row[] {
    const { scroller, request, request: { risk, rule, plan }, wording: { t, words } } = this;
    const width = innerWidth(cols);
    const all = scroller.rowsAt(width).length;
    const height = Math.min(all, rows - BOX_ROWS, Math.max(this.#requiredRows, Math.floor(rows * DIFF_SHARE)));
    // Several scroll keys can arrive between two draws. They must not skip a row that has not been shown yet.
    if (!this.fullyShown) scroller.top = Math.min(scroller.top, this.#shownRows);
    const content = scroller.view(width, height);
    this.#shownRows = Math.max(this.#shownRows, scroller.top + content.length);
    this.fullyShown ||= this.#shownRows >= this.#requiredRows;

    const danger = risk === "danger";
    const title = [
      span(` ${risk === "normal" ? words.approval : t.risks[risk]} `, danger ? "alarm" : "attention"),
      span(` ${requestText(t, request).wants}`, "bold"),
      span(rule ? ` · ${words.rule(rule)}` : ""),
    ];
    const always: Hint[] = risk === "normal" && plan === undefined ? [[words.keyFor("a"), words.keys.always]] : [];
    const allow: Hint[] = this.fullyShown
      ? [[words.keyFor("y"), words.keys.allow], ...always]
      : [["PgDn", words.keys.readOn]];
    return box(content, cols, {
      style: danger ? "red" : "yellow",
      top: [title, count > 1 ? [span(words.firstOf(count), "bold")] : []],
      bottom: [
        hintRow(
          hasFocus ? [...allow, [words.keyFor("n"), words.keys.deny], [words.keyFor("N"), words.keys.denyWhy]] : [],
          { active: answerable },
        ),
        scroller.overflows ? [span(`↑↓ ${scroller.position}`, "bold")] : [],
      ],
    });
  }

  #layOut(width: number): Row[] {
    const { request, dir, wording: { t, words } } = this;
    const { kind, diff, risk, incomplete, importable } = request;
    const { reason, cwd, paths, body } = requestText(t, { ...request, workspace: dir });
    const essential = [
      ...paragraph(reason.replaceAll("\n", "\\n"), width, risk === "normal" ? "dim" : "yellow"),
      ...incomplete ? paragraph(words.incomplete, width, "yellow") : [],
      ...cwd ? quoteRows("▸", t.inDir(shortPath(cwd)), width) : [],
      ...paths.flatMap((path) => quoteRows("▸", path.replaceAll("\n", "\\n"), width, "bold")),
      ...body === null
        ? []
        : request.plan
        ? quoteRows("│", body, width)
        : quoteRows(kind === "command" ? "$" : "▸", body, width, "bold"),
    ];
    [this.#requiredRows, this.#shownRows] = [essential.length, 0];
    const hint = importable ? paragraph(t.notices.importable(importable), width, "dim") : [];
    return [...essential, ...hint, ...diff ? diffRows(paths.length === 1 ? withoutHeader(diff) : diff, width) : []];
  }
}
