// Builds the environment that opencode is started with: our settings, and a wrapper for the shell of its bash tool.
import * as jsonc from "jsonc-parser";
import { basename } from "node:path";
import { shellQuote } from "../../lib/core/text/escape.ts";
import { failure } from "../../lib/i18n/failure.ts";
import { which } from "../../lib/os/which.ts";
import { type LaunchContext, MCP_CALL_TIMEOUT_MS } from "../contract.ts";
import { FALLBACK_RULE, type Overrides } from "./approvals/force_approvals.ts";
import { merge } from "./project/config_file.ts";
import type { UntrustedSetup } from "./project/untrusted.ts";

const REPLACED_VARIABLES = ["SHELL", "OPENCODE_CONFIG_CONTENT"];
const SAVED_VARIABLE_PREFIX = "CODEMONKEY_CALLER_";

export interface Settings {
  password: string;
  shellHookCommand: string[];
  overrides: Overrides;
  model?: string;
  /** The `shell` setting in the user's own opencode config, which overrides $SHELL. */
  shell?: string;
  /** Null when the project's config is loaded unchanged. */
  untrustedSetup: UntrustedSetup | null;
}

interface PermissionSection {
  permission?: string | Record<string, unknown>;
}

interface Config extends PermissionSection {
  agent?: Record<string, PermissionSection>;
  mcp?: object;
}

function withRules(section: PermissionSection | undefined, rules: Record<string, unknown>): PermissionSection {
  const own = typeof section?.permission === "string" ? { "*": section.permission } : section?.permission;
  return { ...section, permission: { ...own, ...rules } };
}

function parseCallerConfig(text = ""): Record<string, unknown> {
  const errors: jsonc.ParseError[] = [];
  const config = jsonc.parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors.length) throw failure("config", "badVariable", "OPENCODE_CONFIG_CONTENT");
  return config;
}

/**
 * Writes the wrapper script that opencode uses as its shell. The script hides the server's password from the agent's
 * commands, which could use it to approve their own requests, and passes each command to our shell hook first. It has
 * the same name as the real shell, because opencode chooses the arguments by that name.
 */
function writeShellWrapper(
  { env, dir, scratch }: LaunchContext,
  shellHookCommand: string[],
  preferred = env.SHELL,
): string {
  // opencode does not run its bash tool under fish or nu. It would bypass a wrapper of that name and look for bash.
  const usable = preferred && !/^(fish|nu)$/i.test(basename(preferred)) ? which(preferred, env, dir) : null;
  const shell = usable ?? which("bash", env, dir) ?? "/bin/sh";
  const script = [
    "#!/bin/sh",
    "unset OPENCODE_SERVER_PASSWORD OPENCODE_SERVER_USERNAME",
    ...REPLACED_VARIABLES.map((name) =>
      name in env ? `${name}=$${SAVED_VARIABLE_PREFIX}${name}; unset ${SAVED_VARIABLE_PREFIX}${name}` : `unset ${name}`
    ),
    `if [ $# = 2 ] && [ "$1" = -c ]; then ${shellHookCommand.map(shellQuote).join(" ")} "$PWD" "$2" || exit; fi`,
    `exec ${shellQuote(shell)} "$@"`,
  ];
  const path = `${scratch}/${basename(shell)}`;
  Deno.writeTextFileSync(path, `${script.join("\n")}\n`, { mode: 0o700 });
  return path;
}

/** Returns `env` with the variables that a client needs to access the server. */
export function clientEnv(env: Record<string, string>, password: string): Record<string, string> {
  // Bypass any proxy, because it would receive the password.
  const direct = [env.no_proxy ?? env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  const proxied = Object.keys(env).some((name) => /^(http|all)_proxy$/i.test(name));
  return {
    ...env,
    ...proxied && { no_proxy: direct, NO_PROXY: direct },
    OPENCODE_SERVER_USERNAME: "opencode",
    OPENCODE_SERVER_PASSWORD: password,
  };
}

export function serverEnv(
  context: LaunchContext,
  { password, shellHookCommand, overrides, model, shell, untrustedSetup }: Settings,
): Record<string, string> {
  const { env, mcp, confinement } = context;
  const wrapper = writeShellWrapper(context, shellHookCommand, confinement?.shell ?? shell);
  const own: Config = merge(untrustedSetup?.config ?? {}, parseCallerConfig(env.OPENCODE_CONFIG_CONTENT));
  const agents = Object.entries(overrides).map(([name, rules]) => [name, withRules(own.agent?.[name], rules)]);
  const config = {
    ...withRules(own, FALLBACK_RULE),
    agent: { ...own.agent, ...Object.fromEntries(agents) },
    ...mcp && {
      mcp: {
        ...own.mcp,
        [mcp.name]: { type: "local", command: mcp.command(), enabled: true, timeout: MCP_CALL_TIMEOUT_MS },
      },
    },
    ...untrustedSetup?.toolsOff && { formatter: false, lsp: false },
    // These three would run outside, on code and repositories that confined commands have written.
    ...confinement && { formatter: false, lsp: false, snapshot: false },
    ...model && { model },
    ...(shell || confinement) && { shell: wrapper },
  };
  return {
    ...clientEnv(env, password),
    ...Object.fromEntries(
      REPLACED_VARIABLES.filter((name) => name in env).map((name) => [SAVED_VARIABLE_PREFIX + name, env[name]!]),
    ),
    ...untrustedSetup?.env,
    SHELL: wrapper,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
  };
}
