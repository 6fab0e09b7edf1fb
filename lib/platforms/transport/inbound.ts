// Helpers for turning a platform's message into what an agent is sent.
import type { InboundFile, MessageContent } from "../platform.ts";

/** The image formats that models accept. Any other image is passed on as a file. */
const IMAGE_TYPE = /^image(\/(png|jpe?g|gif|webp))?$/i;

/** Whether a link's target is only its label with a scheme. Chat apps make such links of `main.py` and `git@host`. */
export function isAutomaticLink(label: string, target: string): boolean {
  const bare = (text: string): string => text.replace(/^(https?:\/\/|mailto:|tel:)/i, "").replace(/\/$/, "");
  const forms = [label, encodeURI(label.toWellFormed())].map((form) => bare(form).toLowerCase());
  return forms.includes(bare(target).toLowerCase());
}

export function linkText(label: string, target: string): string {
  return !label ? target : isAutomaticLink(label, target) ? label : `${label} (${target})`;
}

export function imagesAndFiles(attached: (InboundFile & { mime: string })[]): Omit<MessageContent, "text"> {
  return {
    images: attached.filter(({ mime }) => IMAGE_TYPE.test(mime)).map(({ download }) => download),
    files: attached.filter(({ mime }) => !IMAGE_TYPE.test(mime)).map(({ name, download }) => ({ name, download })),
  };
}

/** Returns the strings under any of `keys`, at any depth. It reads the text of a card, whose layout varies. */
export function stringsUnder(keys: string[], value: unknown, depth = 12): string[] {
  if (typeof value !== "object" || value === null || !depth) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    typeof inner === "string" ? (inner && keys.includes(key) ? [inner] : []) : stringsUnder(keys, inner, depth - 1)
  );
}
