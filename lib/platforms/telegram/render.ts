// Renders messages and cards for Telegram. It turns @names, /commands and bare domains into links anywhere but in code,
// so all text is marked as code. No `parse_mode` is used, and the text itself is sent unchanged.
import type { Card } from "../platform.ts";
import { buttonData } from "../transport/buttons.ts";
import { TONE_ICONS } from "../transport/plain_text.ts";

const SEPARATOR = "\n\n";

/** `pre` is shown as a block of its own, and `code` is not. */
function render(parts: { type: "pre" | "code"; text: string }[]): object {
  const shown = parts.filter(({ text }) => text.trim());
  let offset = 0;
  // Telegram counts in UTF-16 code units, as JavaScript does.
  const entities = shown.map(({ type, text }) => {
    const entity = { type, offset, length: text.length };
    offset += text.length + SEPARATOR.length;
    return entity;
  });
  const text = shown.map(({ text }) => text.toWellFormed()).join(SEPARATOR);
  return { text, entities, link_preview_options: { is_disabled: true } };
}

export function renderText(text: string): object {
  return render([{ type: "pre", text }]);
}

export function renderCard({ title, tone, blocks, buttons }: Card): object {
  const row = buttons.map((button) => ({ text: button.label, callback_data: buttonData(button) }));
  return {
    ...render([
      { type: "code", text: TONE_ICONS[tone] + title },
      ...blocks.map(({ kind, text }) => ({ type: kind === "code" ? "pre" as const : "code" as const, text })),
      ...buttons.map(({ command }) => ({ type: "code" as const, text: command })),
    ]),
    reply_markup: { inline_keyboard: row.length ? [row] : [] },
  };
}
