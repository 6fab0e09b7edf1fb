// Value parsers, flags and positional arguments that the command declarations share.
import { MAX_SECONDS } from "../../core/limits.ts";
import { type EventType, typesMatching } from "../../core/session/events.ts";
import { FORMATS } from "../../core/session/run.ts";
import { MODES } from "../../core/session/session.ts";
import type { Expected } from "../../i18n/en/usage.ts";

export class BadValue extends Error {
  constructor(readonly expected: Expected) {
    super(`expected: ${expected}`);
  }
}

export function count(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new BadValue("count");
  return Number(text);
}

function attempts(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new BadValue("attempts");
  return Number(text);
}

export function parseAgentNames(text: string): string[] {
  const list = text.split(/[,，\s]+/).filter(Boolean);
  if (!list.length) throw new BadValue("agents");
  return text === "none" ? [] : list;
}

export function seconds(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) <= MAX_SECONDS) return Number(text);
  throw new BadValue("seconds");
}

export function positive(text: string): number {
  if (/^\d{0,9}\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new BadValue("positive");
}

function tokens(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,12}|\d{1,6}(?:\.\d{1,3})?(?=[km]))([km])?$/.exec(text.toLowerCase()) ?? [];
  if (!Number(amount)) throw new BadValue("tokens");
  return Math.round(Number(amount) * ({ k: 1e3, m: 1e6 }[unit] ?? 1));
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** Parses a duration such as `30d`, and returns it in milliseconds. */
export function duration(text: string): number {
  const [, amount, unit] = /^(\d{1,6})([smhdw])$/.exec(text === "0" ? "0s" : text) ?? [];
  if (!unit) throw new BadValue("duration");
  return Number(amount) * UNIT_MS[unit]!;
}

export function eventTypes(text: string): EventType[] {
  const types = typesMatching(text);
  if (!types.length) throw new BadValue("eventType");
  return types;
}

export function positionalArg(
  placeholder: string,
  brief: string,
): { parse: (text: string) => string; placeholder: string; brief: string } {
  return { parse: String, placeholder, brief };
}

export function option<T>(
  parse: (text: string) => T,
  placeholder: string,
  brief: string,
): { kind: "parsed"; parse: (text: string) => T; placeholder: string; brief: string; optional: true } {
  return { kind: "parsed", parse, placeholder, brief, optional: true };
}

export function booleanFlag(brief: string): { kind: "boolean"; brief: string; optional: true; withNegated: false } {
  return { kind: "boolean", brief, optional: true, withNegated: false };
}

export const ID = positionalArg("id", "A session's id, its name, or a unique prefix of the id");
export const SESSION = { kind: "tuple", parameters: [ID] } as const;
export const SESSIONS = { kind: "array", parameter: ID, minimum: 1 } as const;
export const OPTIONAL_SESSION = { kind: "tuple", parameters: [{ ...ID, optional: true }] } as const;
export const REQUEST = {
  kind: "tuple",
  parameters: [positionalArg("request", 'An id from "perms", its per_ part, or a session that has one request')],
} as const;

export const AGENT = { ...positionalArg("agent", 'An agent that "adapters" lists'), optional: true } as const;
export const DIR = option(String, "D", "The project's folder (default: here)");
export const AGENT_BIN = option(String, "PATH", "The agent's program, in place of the one on the PATH");

export const BUDGET_FLAGS = {
  maxCost: option(positive, "USD", "Stop when the session has cost this many US dollars"),
  maxTokens: option(tokens, "N", "Stop when the session has used this many tokens, as in 500k or 2m"),
} as const;

export const ON = option(String, "MACHINE", 'Do this on another machine, which "machine list" names');

export const AGENT_FLAGS = {
  on: ON,
  dir: option(String, "D", "Where the agent works (default: here)"),
  cwd: option(String, "D", "Another name for --dir"),
  mode: {
    kind: "enum",
    values: MODES,
    optional: true,
    brief: "Drive it by its protocol, by both, or by its terminal (default: the agent's)",
  },
  name: option(String, "N", "A name to use in place of the id"),
  model: option(String, "M", "The model, as the agent names it"),
  agent: option(String, "CMD", "In place of a name: a shell line that serves ACP on stdio"),
  agentBin: AGENT_BIN,
  idleTimeout: option(seconds, "S", "Count this long without activity or a running tool as a stall (default: 600)"),
  toolTimeout: option(seconds, "S", "Count an MCP, web or file tool that takes this long as a stall (default: 900)"),
  ...BUDGET_FLAGS,
} as const;

export const PERMISSION_FLAGS = {
  auto: booleanFlag("Work in a worktree, run every command confined, and ask only about what has to leave"),
  approveReads: booleanFlag(
    "Approve reads inside the workspace, and what rules and grants cover (a new session's default)",
  ),
  approveEdits: booleanFlag("As --approve-reads, and approve edits inside the workspace too"),
  approveAll: booleanFlag("Approve everything except dangerous actions and those that cannot be analysed"),
  ask: booleanFlag("Ask about everything that no rule or grant covers, even reads"),
  readOnly: booleanFlag("Approve reads inside the workspace, and refuse all else"),
  denyAll: booleanFlag("Refuse every request"),
} as const;

export const SESSION_FLAGS = {
  ...AGENT_FLAGS,
  sandbox: {
    kind: "enum",
    values: ["none", "worktree"],
    optional: true,
    brief: "Work in place, or in a git worktree of its own (default: the config's, else none)",
  },
  base: option(String, "REF", "Start its worktree from this ref (default: HEAD)"),
  branch: option(String, "NAME", "Name its worktree's branch, or continue that branch"),
  from: option(String, "ID", "Start on that session's present work, with a brief of its conversation"),
  check: option(String, "CMD", "Run this after each turn, and hand a failure back to the agent"),
  attempts: option(attempts, "N", "With --check: the most turns for one message (default: 3)"),
  ...PERMISSION_FLAGS,
  allow: { ...option(String, "PATTERN", "Also approve such commands, as in 'npm test *'"), variadic: true },
  allowHost: { ...option(String, "HOST", "With --auto: let commands connect to this host unasked"), variadic: true },
} as const;

export const FILE_FLAGS = {
  image: { ...option(String, "F", "Attach a png, jpg, gif or webp"), variadic: true },
  audio: { ...option(String, "F", "Attach a wav, mp3, ogg, flac or m4a"), variadic: true },
} as const;

export const FORMAT_FLAGS = {
  format: { kind: "enum", values: FORMATS, optional: true, brief: "What to print (default: the config's, else text)" },
  jsonStrict: booleanFlag("As --json, and nothing on stderr"),
} as const;
