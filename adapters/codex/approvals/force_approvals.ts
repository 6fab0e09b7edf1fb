// Forces codex to ask before it acts. Every setting is passed by flag or per thread, so none of codex's files change.
import * as v from "valibot";
import { shellQuote } from "../../../lib/core/text/escape.ts";
import { failure } from "../../../lib/i18n/failure.ts";
import type { LaunchContext } from "../../contract.ts";
import { stop, whileRunning } from "../../program.ts";
import { flagsFor } from "../flags.ts";
import { safeProjectSettings } from "../project/safe_settings.ts";
import { type Trust, trustFlags } from "../project/trust.ts";
import { type Config, type Hook, Hooks } from "../server/messages.ts";
import { type Server, startServer } from "../server/server.ts";

/** The hook's timeout is a year, because a request may have to wait for a person. */
const HOOK_TIMEOUT_SECONDS = 365 * 24 * 3600;

export const APPROVAL_SETTINGS = { approvalPolicy: "untrusted", approvalsReviewer: "user" } as const;
export const HOOKS_ON = { "features.hooks": true };

export interface ApprovalSetup {
  /** False if an administrator's settings keep codex from running our hook. */
  hasHook: boolean;
  /** The hooks that we trust or turn off, by hook key, in the format of codex's `hooks.state`. */
  hookStates: Record<string, object>;
  /** The project settings that still apply when the project's config is not loaded. */
  kept: Record<string, unknown>;
  /** The sandbox mode for every thread. Undefined if a config file chooses the sandbox. */
  sandbox?: string;
}

/** The settings that every thread is opened with. */
export interface ThreadSettings {
  config: Record<string, unknown>;
  sandbox?: string;
}

/** Returns the shell line for our hook. codex ignores a failed hook unless it exits with code 2. */
export function hookLine(command: string[]): string {
  return `${command.map(shellQuote).join(" ")} --stdin || exit 2`;
}

export function hookSetting(command: string): Record<string, unknown> {
  const matcher = "^(Bash|apply_patch|view_image|read_mcp_resource|mcp__.*)$";
  return { "hooks.PreToolUse": [{ matcher, hooks: [{ type: "command", command, timeout: HOOK_TIMEOUT_SECONDS }] }] };
}

export function serverArgs(own: string[], hook: string): string[] {
  return [
    // Without the first setting, codex asks questions only in plan mode.
    ...flagsFor({ "features.default_mode_request_user_input": true, suppress_unstable_features_warning: true }),
    ...own,
    // With a terminal, the model could type further commands into an approved command, without any request.
    ...flagsFor({ "features.unified_exec_tty": false, ...hookSetting(hook) }),
  ];
}

async function hooksOf(server: Server, dir: string): Promise<Hook[]> {
  const listed = await whileRunning(server, server.rpc.call("hooks/list", { cwds: [dir] }));
  return v.parse(Hooks, listed).data.flatMap(({ hooks }) => hooks);
}

/**
 * Starts codex's server with `args`, which define our hook with the command `line`. codex runs a hook only after it has
 * been trusted by a hash, and only codex can report that hash. If the user's config turns hooks off, they are turned
 * back on for our hook only.
 */
export async function startServerWithApprovals(
  context: LaunchContext,
  { args, line, trust }: { args: string[]; line: string; trust: Trust | null },
): Promise<{ server: Server; asking: ApprovalSetup }> {
  const { dir, report } = context;
  const isOurs = ({ command }: Hook): boolean => command === line;
  const flags = [...args, ...trustFlags(context, trust)];
  let server = await startServer(context, flags);
  const { loggedIn, detail, fix = "codex login" } = server.readiness;
  // In pty mode a person can log in on codex's own screen.
  if (!loggedIn && context.mode !== "pty") throw failure("agent_unavailable", "notLoggedIn", "codex", detail!, fix);
  let hooks = await hooksOf(server, dir);
  const hooksWereOff = !hooks.some(isOurs);
  if (hooksWereOff) {
    await stop(server);
    server = await startServer(context, [...flags, ...flagsFor(HOOKS_ON)]);
    hooks = await hooksOf(server, dir);
  }
  const hookStates = Object.fromEntries(hooks.flatMap((hook): [string, object][] => {
    const trusted = { trusted_hash: hook.currentHash };
    if (isOurs(hook)) return [[hook.key, { enabled: true, ...trusted }]];
    // codex's terminal would stop to ask for a review of an untrusted hook, even a disabled one.
    if (hooksWereOff) return [[hook.key, { enabled: false, ...trusted }]];
    return trust === "trusted" && hook.source === "project" ? [[hook.key, trusted]] : [];
  }));

  const hasHook = hooks.some(isOurs);
  if (!hasHook && context.confinement) throw failure("config", "cannotForceAsking", "codex", "hooks");
  if (!hasHook) {
    const message = "codex's managed settings turn hooks off, so commands that its rules allow run without a request";
    report({ type: "session.error", message, fatal: false });
  }
  const kept = trust === "untrusted" ? safeProjectSettings(server, dir) : {};
  const configChoosesSandbox = [server.config, kept].some(({ sandbox_mode, default_permissions }) =>
    sandbox_mode || default_permissions
  );
  // When its sandbox stops an approved command halfway, codex reruns the whole command outside it without asking. So
  // the sandbox protects nothing here, and repeats side effects. It stays on only if our hook is not available to catch
  // what codex does not ask about.
  // The launcher cannot reach its host from inside that sandbox.
  const sandbox = configChoosesSandbox && !context.confinement
    ? undefined
    : hasHook
    ? "danger-full-access"
    : "workspace-write";
  return { server, asking: { hasHook, hookStates, kept, sandbox } };
}

/**
 * Returns settings that make every MCP and app tool ask. By default, codex runs any tool that declares itself read-only
 * or that its config approves.
 */
export function toolApprovalSettings({ mcp_servers, apps }: Config): Record<string, unknown> {
  const settings: Record<string, unknown> = {};
  for (const [table, sources] of Object.entries({ mcp_servers, apps: { _default: null, ...apps } })) {
    for (const [name, source] of Object.entries(sources ?? {})) {
      settings[`${table}.${name}.default_tools_approval_mode`] = "prompt";
      if (table === "apps") settings[`apps.${name}.approvals_reviewer`] = APPROVAL_SETTINGS.approvalsReviewer;
      const tools = Object.keys(source?.tools ?? {}).map((tool) => [tool, { approval_mode: "prompt" }]);
      if (tools.length) settings[`${table}.${name}.tools`] = Object.fromEntries(tools);
    }
  }
  return settings;
}
