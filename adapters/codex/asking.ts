// What makes codex ask. All of it is given by flag or per thread, so none of its files change.
import * as v from "valibot";
import { shellQuote } from "../../lib/core/escape.ts";
import { foldersAbove } from "../../lib/core/folders_above.ts";
import type { LaunchContext } from "../contract.ts";
import { type Config, Hooks } from "./messages.ts";
import type { Server } from "./server.ts";

/** A request waits for a person, so the hook's time limit is a year. */
const HOOK_SECONDS = 365 * 24 * 3600;

export const ASKING = { approvalPolicy: "untrusted", approvalsReviewer: "user" } as const;

export interface Asking {
  /** The key of our hook, or null where codex runs no hooks. */
  hook: string | null;
  /** The setting by which that hook is trusted. */
  trust?: Record<string, unknown>;
  /** Settings for every thread. */
  config: Record<string, unknown>;
  /** The sandbox for every thread, unless the user's config names one. */
  sandbox?: string;
}

/** codex goes on after a hook that fails, unless it exits with 2. */
export function hookLine(command: string[]): string {
  return `${command.map(shellQuote).join(" ")} --stdin || exit 2`;
}

function tomlOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlOf).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${tomlOf(inner)}`).join(",")}}`;
}

export function flagsFor(settings: Record<string, unknown>): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${tomlOf(value)}`]);
}

export function hookSetting(command: string): Record<string, unknown> {
  const matcher = "^(Bash|apply_patch|view_image|read_mcp_resource|mcp__.*)$";
  return { "hooks.PreToolUse": [{ matcher, hooks: [{ type: "command", command, timeout: HOOK_SECONDS }] }] };
}

export function serverArgs(own: string[], hook: string): string[] {
  return [
    // Without the first, codex asks questions only in plan mode.
    ...flagsFor({ "features.default_mode_request_user_input": true, suppress_unstable_features_warning: true }),
    ...own,
    // Given a terminal, the model could type further commands into an approved one, and nothing would be asked.
    ...flagsFor({ "features.unified_exec_tty": false, ...hookSetting(hook) }),
  ];
}

/** Flags under which codex reads no project's config, at the folder or above it, whatever the user has trusted. */
export function distrusting(dir: string): string[] {
  return flagsFor({
    projects: Object.fromEntries(foldersAbove(dir).map((one) => [one, { trust_level: "untrusted" }])),
  });
}

export function warnWithoutHook({ report }: LaunchContext, { hook }: Asking): void {
  const message = "codex's config turns hooks off, so commands that its own rules allow will run without a request";
  if (!hook) report({ type: "session.error", message, fatal: false });
}

/** codex runs a hook only once it is trusted, by a hash that only codex can tell. */
export async function askingFor({ rpc, config }: Server, dir: string, line: string): Promise<Asking> {
  const { data } = v.parse(Hooks, await rpc.call("hooks/list", { cwds: [dir] }));
  const hook = data.flatMap(({ hooks }) => hooks).find(({ command }) => command === line);
  const trust = hook && { "hooks.state": { [hook.key]: { enabled: true, trusted_hash: hook.currentHash } } };
  // When its sandbox stops an approved command halfway, codex runs all of it again outside, unasked. So the sandbox
  // protects nothing here, and repeats side effects. It stays where our hook cannot hold what codex does not ask about.
  const ours = hook ? "danger-full-access" : "workspace-write";
  const sandbox = config.sandbox_mode || config.default_permissions ? undefined : ours;
  return { hook: hook?.key ?? null, trust, config: { ...toolsAsking(config), ...trust }, sandbox };
}

/** Left alone, codex runs any tool that calls itself read-only, and those that its config approves. */
export function toolsAsking({ mcp_servers, apps }: Config): Record<string, unknown> {
  const settings: Record<string, unknown> = {};
  for (const [table, sources] of Object.entries({ mcp_servers, apps: { _default: null, ...apps } })) {
    for (const [name, source] of Object.entries(sources ?? {})) {
      settings[`${table}.${name}.default_tools_approval_mode`] = "prompt";
      if (table === "apps") settings[`apps.${name}.approvals_reviewer`] = ASKING.approvalsReviewer;
      const tools = Object.keys(source?.tools ?? {}).map((tool) => [tool, { approval_mode: "prompt" }]);
      if (tools.length) settings[`${table}.${name}.tools`] = Object.fromEntries(tools);
    }
  }
  return settings;
}
