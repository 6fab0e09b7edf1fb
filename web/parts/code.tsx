// Shows commands and source code, with every character visible.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { escapeText } from "../../lib/core/text/escape.ts";
import type { highlight, Token } from "../../lib/show/syntax.ts";
import { w } from "../words/mod.ts";
import { useValue, Value } from "./value.ts";

/** Matches what a terminal would hide, and also the fillers and odd spaces that a browser draws as nothing or a gap. */
const UNSEEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;
const FIRST_DIFF_LINES = 200;
const DIFF_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "remark" };

const highlighter = new Value<typeof highlight | null>(null);

/** Colours code. The highlighter is large, so the code is plain until that has loaded. */
export function useTokens(lines: string[], language: string): Token[][] {
  const loaded = useValue(highlighter);
  useEffect(() => {
    if (loaded || !language) return;
    import("../../lib/show/syntax.ts").then(({ highlight }) => highlighter.set(highlight), console.warn);
  }, [language]);
  return useMemo(() => loaded?.(lines, language) ?? lines.map((text) => [{ text }]), [lines, language, loaded]);
}

export function withUnseenMarked(text: string): ComponentChildren {
  if (!UNSEEN.test(text)) return text;
  return text.split(UNSEEN).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const escaped = escapeText(piece);
    return <mark key={index}>{escaped === piece ? `\\u{${piece.codePointAt(0)!.toString(16)}}` : escaped}</mark>;
  });
}

/** It is never cut or scrolled, so that nobody approves a part that they could not see. */
export function Command({ text }: { text: string }): JSX.Element {
  return <pre class="command">{withUnseenMarked(text)}</pre>;
}

export function Output({ text }: { text: string }): JSX.Element {
  return <pre class="output" tabIndex={0}>{escapeText(text.replaceAll("\r\n", "\n").trimEnd())}</pre>;
}

export function CodeBlock({ text, language }: { text: string; language: string }): JSX.Element {
  const lines = useTokens(useMemo(() => text.split("\n"), [text]), language);
  return (
    <pre>
      {lines.map((tokens) => [
        tokens.map(({ text, kind }, index) => <span key={index} class={kind}>{withUnseenMarked(text)}</span>),
        "\n",
      ])}
    </pre>
  );
}

/** The diff of a request, as its agent gave it. */
export function PlainDiff({ diff }: { diff: string }): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const lines = useMemo(() => {
    const all = diff.trimEnd().split("\n");
    const firstHunk = all.findIndex((line) => !/^(Index: |={10}|--- |\+\+\+ |diff --git |index )/.test(line));
    return all.slice(Math.max(0, firstHunk));
  }, [diff]);
  const shown = showsAll ? lines : lines.slice(0, FIRST_DIFF_LINES);
  return (
    <div class="plain-diff">
      {shown.map((line, index) => <div key={index} class={DIFF_KINDS[line[0] ?? ""]}>{withUnseenMarked(line)}</div>)}
      {shown.length < lines.length && (
        <button type="button" onClick={() => setShowsAll(true)}>{w.showMore(lines.length - shown.length)}</button>
      )}
    </div>
  );
}
