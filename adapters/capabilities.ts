import type { ModeInfo } from "./contract.ts";

export const CAPABILITIES = [
  /** It has a terminal, for `screen`, `keys` and the recording. */
  "terminal",
  /** Its text, tools and file changes become events. */
  "events",
  "approvals",
  "questions",
  /** It reports tokens. */
  "usage",
  /** It takes `--model`. */
  "model",
  "images",
  "audio",
  /** A resumed session has its context back. */
  "resume",
  /** Without a terminal, it still takes slash commands. */
  "commands",
  /** The mode has been run against the real program. */
  "verified",
] as const;

export type Capability = (typeof CAPABILITIES)[number];
export type Capabilities = Record<Capability, boolean>;

/** A mode that has the listed capabilities, and no others. */
export function modeWith(has: Capability[], unjudged: string[]): ModeInfo {
  return { ...Object.fromEntries(CAPABILITIES.map((name) => [name, has.includes(name)])) as Capabilities, unjudged };
}
