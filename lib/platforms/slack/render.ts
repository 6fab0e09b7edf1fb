// Renders messages and cards for Slack, as blocks in which Slack interprets nothing.
import type { Card } from "../platform.ts";
import { buttonData } from "../transport/buttons.ts";
import { defuseLinksAndTags, TONE_ICONS } from "../transport/plain_text.ts";

const MAX_HEADER_CHARS = 150;
const MAX_NOTIFICATION_CHARS = 300;
/** A section holds 3,000 characters, and one of these may count as two. */
const SECTION_PART = /[^]{1,1500}/gu;
const MAX_SECTION_CHARS = 3000;

const plain = (text: string): object => ({ type: "plain_text", text, emoji: false });

function sections(text: string): object[] {
  const parts = text.length > MAX_SECTION_CHARS ? text.match(SECTION_PART)! : [text];
  return parts.filter((part) => part.trim()).map((part) => ({ type: "section", text: plain(part) }));
}

function preformatted(text: string): object {
  return { type: "rich_text", elements: [{ type: "rich_text_preformatted", elements: [{ type: "text", text }] }] };
}

/** `summary` is what a notification shows. Slack reads `<...>` in it as a mention or a link, so it is escaped. */
function message(summary: string, blocks: object[]): object {
  const text = defuseLinksAndTags(summary.slice(0, MAX_NOTIFICATION_CHARS).toWellFormed())
    .replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return { text, blocks, mrkdwn: false, parse: "none", link_names: false, unfurl_links: false, unfurl_media: false };
}

export function renderText(text: string): object {
  // A screen or a diff is unreadable unless its columns line up.
  return message(text, /^[ \t]| {3}|^@@ /m.test(text) ? [preformatted(text)] : sections(text));
}

export function renderCard({ title, tone, blocks, buttons }: Card): object {
  const heading = TONE_ICONS[tone] + title;
  const controls = buttons.map((button) => ({
    type: "button",
    action_id: button.choice,
    text: plain(button.label),
    value: buttonData(button),
    ...button.choice === "allow" && { style: tone === "danger" ? "danger" : "primary" },
  }));
  return message(heading, [
    ...heading.length > MAX_HEADER_CHARS ? sections(heading) : [{ type: "header", text: plain(heading) }],
    ...blocks.flatMap(({ kind, text }) => kind === "code" ? [preformatted(text)] : sections(text)),
    ...controls.length ? [{ type: "actions", elements: controls }] : [],
    ...sections(buttons.map(({ command }) => command).join("\n")),
  ]);
}
