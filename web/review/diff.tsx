// Draws a file's diff, in one column or side by side. Only the blocks of lines near the screen are on the page.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { escapeLine } from "../../lib/core/text/escape.ts";
import type { LineComment } from "../../lib/protocol/repo_changes.ts";
import { changedWords, type PatchFile, type PatchLine } from "../../lib/show/patch.ts";
import type { Token } from "../../lib/show/syntax.ts";
import { useTokens, withUnseenMarked } from "../parts/code.tsx";
import { LineCounts } from "../parts/page.tsx";
import { w } from "../words/mod.ts";

const BLOCK_ROWS = 20;
/** The height of a line that does not wrap, as in the style sheet. */
const ROW_PX = 24;
const SIGNS = { added: "+", removed: "−", context: " ", remark: " " };

/** One line, or the left and the right side. */
type Row = (PatchLine | undefined)[];

export interface Commenting {
  comments: LineComment[];
  /** Absent if this device can only look. */
  edit?(comment: LineComment): void;
}

interface DiffProps extends Commenting {
  file: PatchFile;
  isSplit: boolean;
}

export function isSameLine(a: LineComment, b: LineComment): boolean {
  return a.path === b.path && a.line === b.line && a.removed === b.removed && a.code === b.code;
}

function sideBySide(lines: PatchLine[]): Row[] {
  const rows: Row[] = [];
  let firstUnpaired = 0;
  for (const line of lines) {
    if (line.kind === "removed") rows.push([line, undefined]);
    else if (line.kind === "added") (rows[firstUnpaired++] ??= [undefined, undefined])[1] = line;
    else firstUnpaired = rows.push([line, line]);
  }
  return rows;
}

/** Cuts a line's tokens where its changed words begin and end. */
function pieces(line: PatchLine, tokens: Token[]): ComponentChildren {
  const ranges = changedWords(line);
  let end = 0;
  return tokens.map(({ text, kind = "" }) => {
    const start = end;
    end += text.length;
    const cuts = [start, ...ranges.flat().filter((cut) => cut > start && cut < end), end];
    return cuts.slice(0, -1).map((from, index) => {
      const look = ranges.some(([first, last]) => from >= first && from < last) ? `${kind} changed` : kind;
      const piece = withUnseenMarked(line.text.slice(from, cuts[index + 1]));
      return look ? <span key={from} class={look}>{piece}</span> : piece;
    });
  });
}

function Rows({ rows, file: { path }, comments, edit }: DiffProps & { rows: Row[] }): JSX.Element {
  const lines = useMemo(() => [...new Set(rows.flat())].filter((line) => line !== undefined), [rows]);
  const tokens = useTokens(useMemo(() => lines.map(({ text }) => text), [lines]), path);
  const blank = ({ number, kind, text }: PatchLine): LineComment => (
    { path, line: number, removed: kind === "removed", code: text, text: "" }
  );
  const commentOn = (line: PatchLine): LineComment | undefined => comments.find((one) => isSameLine(one, blank(line)));

  function side(line: PatchLine | undefined, index: number, row: Row): JSX.Element {
    if (!line) return <div key={index} class="line absent" />;
    // An unchanged line has only its number in the new file.
    const hasNumber = line.kind !== "remark" && (line.kind !== "context" || index === row.length - 1);
    const onClick = (): void => edit!(commentOn(line) ?? blank(line));
    return (
      <div key={index} class={`line ${line.kind}`}>
        {hasNumber && edit
          ? (
            <button type="button" class="gutter" aria-label={w.review.commentOn(line.number)} onClick={onClick}>
              {line.number}
            </button>
          )
          : <span class="gutter">{hasNumber && line.number}</span>}
        <code data-sign={SIGNS[line.kind]}>
          {line.kind === "remark" ? withUnseenMarked(line.text) : pieces(line, tokens[lines.indexOf(line)] ?? [])}
        </code>
      </div>
    );
  }

  return (
    <div class="contents">
      {rows.map((row, index) => [
        <div key={index} class="sides">{row.map(side)}</div>,
        [...new Set(row)].map((line) => {
          const comment = line && commentOn(line);
          return comment && (
            <button type="button" class="line-comment" onClick={() => edit?.(comment)}>{comment.text}</button>
          );
        }),
      ])}
    </div>
  );
}

function Block(props: DiffProps & { rows: Row[] }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  /** The height to keep free while the rows are not drawn. */
  const [gap, setGap] = useState<number | null>(props.rows.length * ROW_PX);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => {
      const { isIntersecting, boundingClientRect } = seen.at(-1)!;
      setGap((gap) => isIntersecting ? null : gap ?? boundingClientRect.height);
    }, { root: element.current!.closest(".scroller"), rootMargin: "1000px" });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={element} style={{ height: gap === null ? "" : `${gap}px` }}>{gap === null && <Rows {...props} />}</div>
  );
}

export function FileDiff(props: DiffProps): JSX.Element {
  const { file, isSplit } = props;
  const { path, from, change, remarks, hunks } = file;
  const blocks = useMemo(() => {
    const rows = hunks.flatMap(({ header, lines }): Row[] => [
      [{ kind: "remark", text: header, number: 0 }],
      // A new or deleted file has only one side.
      ...isSplit && change !== "added" && change !== "deleted" ? sideBySide(lines) : lines.map((line) => [line]),
    ]);
    return Array.from(
      { length: Math.ceil(rows.length / BLOCK_ROWS) },
      (_, index) => rows.slice(index * BLOCK_ROWS, (index + 1) * BLOCK_ROWS),
    );
  }, [file, isSplit]);
  return (
    <details class="file" open>
      <summary data-item>
        <span class="grow">{escapeLine(from ? `${from} → ${path}` : path)}</span>
        {change !== "modified" && <span class="chip">{w.review.changes[change]}</span>}
        {file.added !== null && <LineCounts {...file} />}
      </summary>
      {remarks.map((remark) => <p key={remark} class="meta">{escapeLine(remark)}</p>)}
      {blocks.map((rows, index) => <Block key={`${isSplit} ${index}`} {...props} rows={rows} />)}
    </details>
  );
}
