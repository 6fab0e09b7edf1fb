// Turns times, numbers, paths and errors into short text in the reader's language.
import type { Session, Usage } from "../../lib/core/session/session.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import { Failure } from "../../lib/i18n/failure.ts";
import { costText as dollars } from "../../lib/show/session.ts";
import { t } from "../words/mod.ts";

const UNITS = [["day", 86_400], ["hour", 3600], ["minute", 60]] as const;

export function relativeTime(timestamp: string): string {
  const seconds = (Date.parse(timestamp) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? ["second", Infinity];
  return new Intl.RelativeTimeFormat(t.language, { numeric: "auto", style: "narrow" })
    .format(Math.trunc(seconds / size), unit);
}

export function dateTime(timestamp: string): string {
  return new Date(timestamp).toLocaleString(t.language, { dateStyle: "medium", timeStyle: "short" });
}

export function shortNumber(number: number): string {
  return number.toLocaleString(t.language, { notation: "compact", maximumFractionDigits: 1 });
}

export function costText({ cost }: Usage): string {
  return dollars(cost) || "–";
}

export function folderName(path: string): string {
  return escapeLine(path.split("/").at(-1) || path);
}

export function sessionTitle({ title, name, id }: Session): string {
  return escapeLine(title ?? name ?? id);
}

export function errorText(error: unknown): string {
  return Failure.from(error).translate(t);
}

/** `randomHex` in lib/core needs a newer browser. */
export function randomId(digits = 16): string {
  const bytes = crypto.getRandomValues(new Uint8Array(digits / 2));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
