// The types for a live view of a session's terminal.
import type { Language } from "../core/language.ts";
import type { Colours } from "../core/terminal/colours.ts";
import type { Viewport } from "../core/terminal/frame.ts";

/**
 * A viewer's terminal device, which the host uses directly instead of exchanging messages. The inode distinguishes it
 * from a device with the same path in another namespace.
 */
export interface Device {
  path: string;
  dev: number;
  ino: number | null;
}

/** What a host needs to know about the person who views a terminal. */
export interface ViewerSettings {
  language?: Language;
  /** The names of the keys that leave the view, and that open the history. */
  keys?: { detach: string[]; history: string[] };
  /** The colours of the viewer's terminal, or "ask" to have the host ask it. */
  colours?: Colours | "ask";
}

/** Input for the history of a terminal. A key is given by its name, and `rows` is negative when scrolling up. */
export type HistoryInput =
  | { type: "key"; name: string }
  | { type: "paste"; text: string }
  | { type: "click"; y: number }
  | { type: "wheel"; rows: number };

export type ViewerInput = { input: string } | { history: HistoryInput } | { viewport: Viewport } | { leave: true };

/** Why a view ended. `unreachable` means that the host cannot open the `device` that the viewer offered. */
export type ViewEnd = "left" | "ended" | "unreachable";
