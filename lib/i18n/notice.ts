import { type Catalogue, en } from "./en/mod.ts";

type Notices = Catalogue["notices"];

/** Something that the user should know about a call that succeeded. Its `message` is in English. */
export interface Notice {
  kind: keyof Notices;
  message: string;
  args: unknown[];
}

function wordNotice(catalogue: Catalogue, kind: keyof Notices, args: unknown[]): string {
  return (catalogue.notices[kind] as (...args: unknown[]) => string)(...args);
}

/** A newer version can send a notice that this one has no words for, and then the notice's own text is used. */
export function formatNotice(catalogue: Catalogue, { kind, args, message }: Notice): string {
  return kind in catalogue.notices ? wordNotice(catalogue, kind, args) : message;
}

export function notice<K extends keyof Notices>(kind: K, ...args: Parameters<Notices[K]>): Notice {
  return { kind, message: wordNotice(en, kind, args), args };
}
