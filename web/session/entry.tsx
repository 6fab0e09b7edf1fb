// Draws one entry of a conversation.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { SessionEvent } from "../../lib/core/session/events.ts";
import { transcriptLinesOf } from "../../lib/core/session/transcript.ts";
import { escapeControls, escapeLine } from "../../lib/core/text/escape.ts";
import { Command, Output, PlainDiff } from "../parts/code.tsx";
import { dateTime } from "../parts/format.ts";
import { Markdown } from "../parts/markdown.tsx";
import { t, w } from "../words/mod.ts";
import { type Entry, versionOf } from "./conversation.ts";

interface FoldProps {
  state: keyof typeof MARKS;
  name: string;
  title: string;
  /** It is called only once the fold is open. */
  content(): JSX.Element;
}

const MARKS = { running: "…", ok: "✓", failed: "✗", plain: "·" };
const MAX_TITLE_CHARS = 200;

function Fold({ state, name, title, content }: FoldProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class={`fold ${state}`} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span class="mark" role="img" aria-label={w.chat.toolStates[state]}>{MARKS[state]}</span>
        <b>{escapeLine(name)}</b>
        <span class="clip">{escapeLine(title.slice(0, MAX_TITLE_CHARS))}</span>
      </summary>
      {isOpen && content()}
    </details>
  );
}

function ToolCall({ entry, dir }: { entry: Extract<Entry, { kind: "tool" }>; dir: string }): JSX.Element {
  const { started, finished, isOver } = entry;
  const { tool } = (started ?? finished)!;
  const title = started && started.title !== tool ? started.title : "";
  const content = (): JSX.Element => (
    <div class="stack tight">
      {title && <Command text={title} />}
      {finished?.output ? <Output text={finished.output} /> : <p class="meta">{w.chat.noOutput}</p>}
    </div>
  );
  const state = finished ? (finished.ok ? "ok" : "failed") : isOver ? "plain" : "running";
  const shortTitle = ` ${title.startsWith(`${tool} `) ? title.slice(tool.length) : title}`.replaceAll(` ${dir}/`, " ")
    .trim();
  return <Fold state={state} name={tool} title={shortTitle} content={content} />;
}

function OtherEvent({ event }: { event: SessionEvent }): JSX.Element | null {
  if (event.type === "message.user" && event.frontend !== "host") {
    return (
      <div class="mine" title={`${t.actor(event)} · ${dateTime(event.ts)}`}>
        {escapeControls(event.text)}
        {event.attachments?.map(({ name }, index) => <span key={index} class="chip">{escapeLine(name)}</span>)}
      </div>
    );
  }
  if (event.type === "permission.asked") {
    const { diff, plan, paths } = event.request;
    if (plan) return <Fold state="plain" name={w.request.plan} title="" content={() => <Markdown text={plan} />} />;
    const files = paths.map((path) => path.split("/").at(-1)).join(", ");
    if (diff) return <Fold state="plain" name={w.chat.diff} title={files} content={() => <PlainDiff diff={diff} />} />;
  }
  if (event.type === "input.needed") return <Markdown text={event.question.text} />;
  const lines = transcriptLinesOf(event, t).filter(({ text }) => text);
  if (!lines.length) return null;
  return <div class="happened">{lines.map(({ tone, text }, at) => <div key={at} class={tone}>{text.trim()}</div>)}
  </div>;
}

function draw(entry: Entry, dir: string): JSX.Element {
  if (entry.kind === "tool") return <ToolCall entry={entry} dir={dir} />;
  if (entry.kind === "event") return <OtherEvent event={entry.event} />;
  return (
    <div class={entry.subagent ? "reply subagent" : "reply"}>
      <Markdown text={entry.text} />
    </div>
  );
}

/** Paths in `dir`, the session's folder, are shortened. */
export function EntryView({ entry, dir }: { entry: Entry; dir: string }): JSX.Element {
  return useMemo(() => draw(entry, dir), versionOf(entry));
}
