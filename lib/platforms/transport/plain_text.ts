// Renders cards and agents' text as plain text. DingTalk's and QQ's markdown cannot be trusted to show a whole command:
// DingTalk's interprets HTML even inside a code block, and drops indentation. So anything that an agent may have
// written is sent as plain text, and the buttons follow in a separate message.
import type { Card } from "../platform.ts";

const ZERO_WIDTH_SPACE = "\u200b";
export const TONE_ICONS: Record<Card["tone"], string> = { info: "", warning: "⚠️ ", danger: "🛑 ", done: "✅ " };

/**
 * Inserts a zero-width space into whatever a chat app acts on even in plain text: URLs, the app's own URL schemes, and
 * QQ's tags.
 */
export function defuseLinksAndTags(text: string): string {
  return text
    .replace(/:\/\/[^\s/]*/g, (start) => start.replace(/[:.]/g, `$&${ZERO_WIDTH_SPACE}`))
    .replace(/(dtmd|dingtalk|mqq[a-z]{0,20}):(?!\u200b)/gi, `$&${ZERO_WIDTH_SPACE}`)
    .replace(/<(?=[@#]|\/?(qqbot|emoji|face|cmd))|@(?=everyone)/gi, `$&${ZERO_WIDTH_SPACE}`);
}

/** Puts a bar before every line of an agent's text, so that no line can be mistaken for the bot's own. */
export function quoteLines(text: string): string {
  return text.replace(/\n$/, "").replace(/^/gm, "│ ");
}

export function blockText({ kind, text }: Card["blocks"][number]): string {
  return kind === "code" ? quoteLines(text) : text;
}

export function cardText({ title, tone, blocks, buttons }: Card): string {
  const commands = buttons.map(({ label, command }) => `${label}: ${command}`).join("\n");
  return [TONE_ICONS[tone] + title, ...blocks.map(blockText), commands].filter(Boolean).join("\n\n");
}

/** Removes every character that markdown could interpret from a label or a request id. */
export function stripMarkdown(text: string): string {
  return text.replace(/[^\p{L}\p{N} :_-]/gu, "");
}
