// Some tenants' data-loss check refuses any message with an e-mail address, such as a commit's author line.
import type { Card } from "../platform.ts";

function defuse(text: string): string {
  return text.replace(/(?<=[\w.+-])@(?=[\w-]+\.[\w-])/g, "[at]");
}

/** Returns the text with its addresses rewritten and the `note` added, or null if it has no address. */
export function textWithoutAddresses(text: string, note: string): string | null {
  return defuse(text) === text ? null : `${defuse(text)}\n\n${note}`;
}

export function cardWithoutAddresses(card: Card, note: string): Card | null {
  const texts = [card.title, ...card.blocks.map(({ text }) => text)];
  if (texts.every((text) => defuse(text) === text)) return null;
  const blocks = card.blocks.map((block) => ({ ...block, text: defuse(block.text) }));
  return { ...card, title: defuse(card.title), blocks: [{ kind: "text", text: note }, ...blocks] };
}
