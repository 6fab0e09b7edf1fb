// The page that shows a session's diff, on which a person comments on lines and from which they merge.
import { processLoginEnv } from "../../lib/client/own_process.ts";
import type { Session } from "../../lib/core/session/session.ts";
import type { Size } from "../../lib/core/terminal/frame.ts";
import { formatNotice } from "../../lib/i18n/notice.ts";
import { callerEnv } from "../../lib/os/self.ts";
import type { Result } from "../../lib/protocol/method.ts";
import type { DaemonApi } from "../../lib/protocol/mod.ts";
import type { LineComment } from "../../lib/protocol/repo_changes.ts";
import { checkCell } from "../../lib/show/work.ts";
import type { ConsoleState } from "../console_state.ts";
import { type Dialog, keyOf, type Panel } from "../dialogs/dialog.ts";
import type { Input } from "../input/decode.ts";
import { Editor } from "../input/editor.ts";
import { scrollRowsForKey } from "../scroller.ts";
import { labelOf } from "../session_tabs.ts";
import { fitToWidth, type Row, span } from "../text/row.ts";
import { box, BOX_ROWS, BOX_SIDE, innerWidth } from "../widgets/box.ts";
import type { Hint } from "../widgets/hints.ts";
import { padRows } from "../widgets/list.ts";
import { confirmMerge } from "./actions.ts";
import { commentOn, type Item, itemsOf, placeOf, searchedTextOf } from "./items.ts";
import { rowsOf } from "./rows.ts";

/** From this width on, the files are also listed beside the diff. */
const SIDE_LIST = { fromCols: 120, width: 32 };
const MAX_EDITOR_ROWS = 5;

type Diff = Result<DaemonApi, "diff">;

export class DiffPage implements Dialog {
  readonly kind = "page";
  #console: ConsoleState;
  #session: Session;
  #diff: Diff;
  #items: Item[] = [];
  #showsOnlyNew = false;
  /** The selected item, and the first one on the screen. */
  #cursor = 0;
  #top = 0;
  /** The item on each row, as last drawn. */
  #shown: number[] = [];
  #height = 1;
  #search: RegExp | null = null;
  #input: { purpose: "search" | "comment"; editor: Editor } | null = null;

  private constructor(consoleState: ConsoleState, session: Session, diff: Diff) {
    [this.#console, this.#session, this.#diff] = [consoleState, session, diff];
    this.#listItems();
  }

  static async open(consoleState: ConsoleState, session: Session): Promise<DiffPage> {
    const diff = await consoleState.client.call("diff", { session: session.id, look: true, env: callerEnv() });
    return new DiffPage(consoleState, session, diff);
  }

  get hints(): Hint[] {
    const { keys } = this.#console.words;
    if (this.#input) {
      return [["Enter", this.#input.purpose === "search" ? keys.search : keys.save], ["Esc", keys.cancel]];
    }
    const hints: (Hint | false)[] = [
      this.#comments.length > 0 && ["s", keys.sendComments(this.#comments.length)],
      ["c", keys.comment],
      this.#session.worktree !== null && ["M", keys.merge],
      this.#search ? ["n p", keys.match] : ["n p", keys.hunk],
      ["] [", keys.file],
      ["/", keys.search],
      this.#diff.sinceLastLook !== undefined && ["l", this.#showsOnlyNew ? keys.showAll : keys.showNew],
      ["Esc", keys.close],
    ];
    return hints.filter((hint) => hint !== false);
  }

  render({ cols, rows }: Size): Panel {
    const { words, t, sessionTabs } = this.#console;
    const input = this.#renderInput(cols);
    const sideWidth = cols >= SIDE_LIST.fromCols && this.#items.some(({ kind }) => kind === "entry")
      ? SIDE_LIST.width
      : 0;
    this.#height = Math.max(1, rows - BOX_ROWS - input.rows.length);
    const main = padRows(this.#renderItems(innerWidth(cols) - sideWidth), this.#height);
    const side = sideWidth ? this.#renderFileList(sideWidth - 3) : [];
    const content = main.map((row, y) =>
      sideWidth ? [...fitToWidth(side[y] ?? [], sideWidth - 3), span(" │ ", "dim"), ...row] : row
    );
    const title = (this.#showsOnlyNew ? words.newChangesOf : words.changesOf)(labelOf(this.#session));
    const { check } = sessionTabs.sessions.find(({ id }) => id === this.#session.id) ?? this.#session;
    const { text, colour } = checkCell(t, check);
    const page = box(content, cols, {
      style: "dim",
      top: [[span(title, "bold")], check ? [span(`${t.labels.check} ${text}`, colour ?? "dim")] : []],
      bottom: [[span(this.#items[this.#cursor]?.file?.path ?? "")], [
        span(`${this.#cursor + 1}/${this.#items.length}`),
      ]],
    });
    return {
      rows: [...page, ...input.rows],
      cursor: input.cursor && { x: input.cursor.x, y: input.cursor.y + page.length },
    };
  }

  back(): boolean {
    const hadStep = this.#input !== null || this.#search !== null;
    if (this.#input) this.#input = null;
    else this.#search = null;
    return hadStep;
  }

  handle(input: Input): void {
    if (this.#input) return this.#edit(input);
    if (input.type === "wheel") return this.#scroll(input.rows);
    if (input.type === "click") return this.#select(this.#shown[input.y - 1] ?? this.#cursor);
    const [key, item] = [keyOf(input), this.#items[this.#cursor]];
    switch (key) {
      case "up":
      case "k":
        return this.#select(this.#cursor - 1);
      case "down":
      case "j":
        return this.#select(this.#cursor + 1);
      case "home":
      case "f":
        return this.#select(0);
      case "end":
        return this.#select(Infinity);
      case "]":
      case "tab":
      case "[":
        return this.#jump(key === "[" ? -1 : 1, ({ kind }) => kind === "file");
      case "n":
      case "p":
        return this.#search
          ? this.#findMatch(key === "n" ? 1 : -1)
          : this.#jump(key === "n" ? 1 : -1, ({ kind }) => kind === "hunk");
      case "/":
        this.#input = { purpose: "search", editor: new Editor() };
        return;
      case "enter":
        if (item?.kind === "entry") return this.#jump(1, ({ kind, file }) => kind === "file" && file === item.file);
        return this.#beginComment(item);
      case "c":
        return this.#beginComment(item);
      case "s":
        return this.#console.runInBackground(this.#sendComments());
      case "l":
        this.#showsOnlyNew = !this.#showsOnlyNew && this.#diff.sinceLastLook !== undefined;
        return this.#listItems();
      case "M":
        return confirmMerge(this.#console, this.#session, this.#diff);
      case "q":
      case "d":
        return this.#console.setDialog(null);
      default:
        return this.#scroll(scrollRowsForKey(key === " " ? "pagedown" : key, this.#height));
    }
  }

  get #comments(): LineComment[] {
    return this.#console.unsentComments.get(this.#session.id) ?? [];
  }

  set #comments(comments: LineComment[]) {
    if (comments.length) this.#console.unsentComments.set(this.#session.id, comments);
    else this.#console.unsentComments.delete(this.#session.id);
  }

  #listItems(): void {
    const { t, words } = this.#console;
    const changes = this.#showsOnlyNew ? this.#diff.sinceLastLook! : this.#diff;
    const { files, truncated, skipped } = changes;
    const remarks = [
      !files.length && (this.#showsOnlyNew ? words.nothingNew : t.noChanges),
      truncated && t.diffCut,
      skipped.length > 0 && t.diffSkipped(skipped.join(", ")),
    ];
    this.#items = itemsOf(changes, remarks.filter((remark) => remark !== false));
    this.#cursor = this.#top = 0;
  }

  #renderItems(width: number): Row[] {
    const rowsAt = (at: number): Row[] => {
      const item = this.#items[at]!;
      const comment = commentOn(item, this.#comments)?.text;
      return rowsOf(item, { width, isSelected: at === this.#cursor, search: this.#search, comment });
    };
    // The first item on the screen is moved down as little as is needed to show all of the selected one.
    let first = this.#cursor;
    for (let used = rowsAt(first).length; first > this.#top && (used += rowsAt(first - 1).length) <= this.#height;) {
      first--;
    }
    this.#top = first;
    const rows: Row[] = [];
    this.#shown = [];
    for (let at = first; at < this.#items.length && rows.length < this.#height; at++) {
      for (const row of rowsAt(at)) this.#shown[rows.push(row) - 1] = at;
    }
    return rows;
  }

  #renderFileList(width: number): Row[] {
    const files = this.#items.flatMap((item) => item.kind === "entry" ? [item.file] : []);
    const current = this.#items[this.#cursor]?.file;
    const first = Math.max(0, Math.min(files.indexOf(current!) - (this.#height >> 1), files.length - this.#height));
    return files.slice(first, first + this.#height).map((file) => {
      const name = file.path.length > width ? `…${file.path.slice(1 - width).toWellFormed()}` : file.path;
      const colour = file.change === "added" ? ["green" as const] : file.change === "deleted" ? ["red" as const] : [];
      return [span(name, ...file === current ? ["selected" as const] : colour)];
    });
  }

  #renderInput(cols: number): Panel {
    if (!this.#input) return { rows: [] };
    const { words } = this.#console;
    const item = this.#items[this.#cursor]!;
    const title = this.#input.purpose === "comment" && item.kind === "line"
      ? words.commentOn(`${item.file.path}:${item.line.number}`)
      : words.searchFor;
    const { rows, cursor } = this.#input.editor.render(innerWidth(cols), MAX_EDITOR_ROWS);
    return {
      rows: box(rows, cols, { style: "cyan", top: [[span(title, "bold")]], bottom: [[]] }),
      cursor: { x: cursor.x + BOX_SIDE, y: cursor.y + 1 },
    };
  }

  #select(at: number): void {
    this.#cursor = Math.max(0, Math.min(at, this.#items.length - 1));
    this.#top = Math.min(this.#top, this.#cursor);
  }

  /** Moves the page and the selection alike. A page counts the items on the screen, since a long line takes several rows. */
  #scroll(rows: number): void {
    const lastShown = this.#shown[Math.min(rows, this.#height - 1)];
    const by = rows > 0 ? Math.max(1, (lastShown ?? this.#top) - this.#top) : rows;
    if (rows > 0 && lastShown === undefined) return this.#select(Infinity);
    this.#top = Math.max(0, this.#top + by);
    this.#select(this.#cursor + by);
  }

  /** Goes to the next or previous item that fits, and puts it at the top. */
  #jump(direction: 1 | -1, fits: (item: Item) => boolean): void {
    for (let at = this.#cursor + direction; at >= 0 && at < this.#items.length; at += direction) {
      if (fits(this.#items[at]!)) return void (this.#cursor = this.#top = at);
    }
  }

  #findMatch(direction: 1 | -1): void {
    const { length } = this.#items;
    for (let step = 1; step <= length; step++) {
      const at = (this.#cursor + direction * step + length) % length;
      if (searchedTextOf(this.#items[at]!).search(this.#search!) < 0) continue;
      if (!this.#shown.includes(at)) this.#top = Math.max(0, at - (this.#height >> 2));
      return this.#select(at);
    }
    this.#console.notices.showHint(this.#console.words.notFound);
  }

  #beginComment(item: Item | undefined): void {
    const { notices, words } = this.#console;
    if (item?.kind !== "line" || item.line.kind === "remark") return notices.showHint(words.chooseLine);
    this.#input = { purpose: "comment", editor: new Editor(commentOn(item, this.#comments)?.text) };
  }

  #edit(input: Input): void {
    const { purpose, editor } = this.#input!;
    const key = keyOf(input);
    if (purpose === "comment" && (key === "C-j" || key === "M-enter")) return editor.insert("\n");
    if (key !== "enter") return editor.handle(input);
    this.#input = null;
    const [item, text] = [this.#items[this.#cursor]!, editor.text];
    if (purpose === "search") {
      this.#search = text ? new RegExp(RegExp.escape(text), text === text.toLowerCase() ? "gi" : "g") : null;
      if (text) this.#findMatch(1);
    } else if (item.kind === "line") {
      const earlier = commentOn(item, this.#comments);
      this.#comments = [
        ...this.#comments.filter((one) => one !== earlier),
        ...text.trim() ? [{ ...placeOf(item), text }] : [],
      ];
    }
  }

  async #sendComments(): Promise<void> {
    const { client, notices, words, t } = this.#console;
    const comments = this.#comments;
    if (!comments.length) return notices.showHint(words.noComments);
    this.#console.setDialog(null);
    this.#comments = [];
    const params = { session: this.#session.id, comments, ...processLoginEnv(), ...this.#console.actorParams() };
    const receipt = await client.call("comment", params).catch((error) => {
      this.#comments = [...comments, ...this.#comments];
      throw error;
    });
    for (const notice of receipt.notices) notices.showResult(formatNotice(t, notice));
    notices.showResult(words.commentsSent(comments.length));
  }
}
