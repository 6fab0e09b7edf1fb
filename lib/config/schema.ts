import * as v from "valibot";
import { PROFILE_SCHEMA } from "../../adapters/terminal/profile_schema.ts";
import { HOST_PATTERN } from "../core/host_pattern.ts";
import { type Language, LANGUAGES } from "../core/language.ts";
import { MAX_SECONDS } from "../core/limits.ts";
import { env, integer, line, namedTable, section, text, url } from "../core/schema_parts.ts";
import { isWider, PERMISSION_MODES, type PermissionMode } from "../core/session/permission_mode.ts";
import { type Format, FORMATS } from "../core/session/run.ts";
import { MODES, NOTIFY_REASONS, type NotifyReason } from "../core/session/session.ts";
import type { KeysSetting } from "../core/terminal/bindings.ts";
import { BOTS_DEFAULTS, BOTS_SCHEMA, type BotsConfig } from "./bots.ts";
import {
  BUILTIN_DEFAULTS,
  BUILTIN_LISTS,
  BUILTIN_RESTRICTIONS,
  BUILTIN_SCHEMA,
  type BuiltinConfig,
} from "./builtin.ts";
import { KEYS_SCHEMA } from "./keys.ts";

const MIB = 1024 * 1024;

const host = v.pipe(v.string(), v.regex(HOST_PATTERN, "a host such as example.org, *.example.org or localhost:5432"));
const ORIGIN = "an HTTPS address without a path, such as https://box.example.org";
const httpsOrigin = v.pipe(
  v.string(),
  v.regex(/^https:\/\/[\w.:[\]-]+\/?$/, ORIGIN),
  v.check((value) => URL.canParse(value), ORIGIN),
);
const agent = section({ command: line, args: v.array(text), env, mode: v.picklist(MODES), profile: PROFILE_SCHEMA });

export const SCHEMA = section({
  $schema: text,
  language: v.picklist(LANGUAGES),
  defaultAgent: line,
  fallback: v.array(line),
  format: v.picklist(FORMATS),
  watchdog: section({ idleTimeout: integer(0, MAX_SECONDS), toolTimeout: integer(0, MAX_SECONDS) }),
  queue: section({ concurrency: integer(1, 100) }),
  httpPort: integer(0, 65535),
  web: section({ port: integer(0, 65535), origin: httpsOrigin, pushServices: v.array(url) }),
  cols: integer(20, 1000),
  rows: integer(5, 500),
  killGraceMs: integer(0, 600_000),
  recording: section({ maxBytes: integer(MIB, Number.MAX_SAFE_INTEGER) }),
  env,
  permission: section({
    mode: v.picklist(PERMISSION_MODES),
    allow: v.array(line),
    deny: v.array(line),
    timeoutPolicy: v.picklist(["hold", "reject", "allow"]),
    timeoutMs: integer(1, 2_000_000_000),
  }),
  confine: section({ read: v.array(line), write: v.array(line), env: v.array(line), hosts: v.array(host) }),
  sandbox: v.picklist(["none", "worktree"]),
  worktree: section({ setup: line }),
  check: line,
  checkTimeout: integer(0, MAX_SECONDS),
  notify: section({ enabled: v.boolean(), command: line, on: v.array(v.picklist(NOTIFY_REASONS)) }),
  summarizer: section({
    enabled: v.boolean(),
    baseUrl: url,
    apiKey: line,
    model: line,
    timeoutMs: integer(1, 600_000),
  }),
  mcp: section({ inject: v.boolean() }),
  confirmStop: v.boolean(),
  keys: KEYS_SCHEMA,
  bots: BOTS_SCHEMA,
  builtin: BUILTIN_SCHEMA,
  auth: env,
  authPolicy: v.picklist(["skip", "fail"]),
  agents: namedTable(agent),
});

/** The settings that one config file may contain. */
export type ConfigFile = v.InferOutput<typeof SCHEMA>;

export interface Config {
  language: Language | null;
  defaultAgent: string | null;
  fallback: string[];
  format: Format;
  watchdog: { idleTimeout: number; toolTimeout: number };
  queue: { concurrency: number };
  httpPort: number;
  web: { port: number; origin: string | null; pushServices: string[] };
  cols: number;
  rows: number;
  killGraceMs: number;
  recording: { maxBytes: number };
  env: Record<string, string>;
  permission: Required<NonNullable<ConfigFile["permission"]>>;
  confine: Required<NonNullable<ConfigFile["confine"]>>;
  sandbox: NonNullable<ConfigFile["sandbox"]>;
  worktree: { setup: string | null };
  check: string | null;
  checkTimeout: number;
  notify: { enabled: boolean; command: string | null; on: NotifyReason[] };
  summarizer: {
    enabled: boolean;
    baseUrl: string | null;
    apiKey: string | null;
    model: string | null;
    timeoutMs: number;
  };
  mcp: { inject: boolean };
  confirmStop: boolean;
  keys: KeysSetting;
  bots: BotsConfig;
  builtin: BuiltinConfig;
  auth: Record<string, string>;
  authPolicy: NonNullable<ConfigFile["authPolicy"]>;
  agents: NonNullable<ConfigFile["agents"]>;
}

export const DEFAULTS: Config = {
  language: null,
  defaultAgent: null,
  fallback: [],
  format: "text",
  watchdog: { idleTimeout: 600, toolTimeout: 900 },
  queue: { concurrency: 2 },
  httpPort: 0,
  web: { port: 0, origin: null, pushServices: [] },
  cols: 120,
  rows: 40,
  killGraceMs: 3000,
  recording: { maxBytes: 1024 * MIB },
  env: {},
  permission: { mode: "approve-reads", allow: [], deny: [], timeoutPolicy: "hold", timeoutMs: 600_000 },
  confine: { read: [], write: [], env: [], hosts: [] },
  sandbox: "none",
  worktree: { setup: null },
  check: null,
  checkTimeout: 1800,
  notify: { enabled: true, command: null, on: [...NOTIFY_REASONS] },
  summarizer: { enabled: false, baseUrl: null, apiKey: null, model: null, timeoutMs: 5000 },
  mcp: { inject: true },
  confirmStop: true,
  keys: {},
  bots: BOTS_DEFAULTS,
  builtin: BUILTIN_DEFAULTS,
  auth: {},
  authPolicy: "skip",
  agents: {},
};

/** A project file appends to these lists, so it can never remove one of the user's deny rules. */
export const APPENDED_LISTS = [
  "permission.allow",
  "permission.deny",
  ...Object.keys(DEFAULTS.confine).map((key) => `confine.${key}`),
  ...BUILTIN_LISTS,
];

/** Returns whether a project file that is not yet trusted may override the user's config with this setting. */
export function isAllowedUntrusted(key: string, value: unknown, user: Config): boolean {
  switch (key) {
    case "language":
    case "format":
    case "cols":
    case "rows":
    case "permission.deny":
      return true;
    case "mcp.inject":
      return value === false;
    case "permission.mode":
      // A mode that can approve a command would run it unconfined.
      if (user.permission.mode === "auto") return ["auto", "read-only", "deny-all"].includes(value as string);
      return !isWider(value as PermissionMode, user.permission.mode);
    case "permission.timeoutPolicy":
      return value !== "allow";
    case "permission.timeoutMs":
      return user.permission.timeoutPolicy !== "allow";
    case "sandbox":
      return value === "worktree" || value === user.sandbox;
    default:
      return BUILTIN_RESTRICTIONS.includes(key);
  }
}
