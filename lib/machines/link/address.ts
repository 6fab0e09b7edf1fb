// How a machine is reached, and the command line that runs a script there.
import { shellQuote } from "../../core/text/escape.ts";
import { failure } from "../../i18n/failure.ts";
import { pathExists } from "../../os/files.ts";
import { which } from "../../os/which.ts";

export interface Address {
  name: string;
  /** The destination for ssh. Null if there is a `command`. */
  target: string | null;
  sshOptions: string[];
  command: string | null;
  /** The folder from which the options name files. */
  cwd: string;
  /** The variables of the local program, such as ssh. They stay on this machine. */
  env: Record<string, string>;
}

/** What ssh, its proxy commands, docker and kubectl need to find their settings. None of it is a secret. */
const LINK_VARIABLES =
  /^(PATH|HOME|USER|LOGNAME|SHELL|SSH_AUTH_SOCK|KRB5CCNAME|XDG_(RUNTIME_DIR|CONFIG_HOME)|KUBECONFIG|AWS_(PROFILE|REGION)|CONTAINER_HOST|DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY))$/;
/** The person's own options come first, and so win. These win over the ssh config, and leave no way back to here. */
const SSH_SETTINGS = [
  "BatchMode=yes",
  "ConnectTimeout=10",
  "ClearAllForwardings=yes",
  "ForwardAgent=no",
  "ForwardX11=no",
  "ControlMaster=no",
  "RemoteCommand=none",
];

export function linkEnv(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => LINK_VARIABLES.test(name)));
}

function isMachineName(name: string): boolean {
  return /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,31}$/u.test(name);
}

export function checkAddress({ name, target, sshOptions, command }: Address): void {
  if (!isMachineName(name)) throw failure("usage", "badMachineName", name);
  if ((target === null) === !command?.trim() || (command !== null && sshOptions.length)) {
    throw failure("usage", "machineNeedsTarget");
  }
  if (target !== null && !/^[^\s-]\S*$/.test(target)) throw failure("usage", "badMachineTarget", target);
  if (sshOptions.some((option) => /StrictHostKeyChecking[\s="]+(no|off|false)\b/i.test(option))) {
    throw failure("usage", "hostKeysStayChecked");
  }
}

/** The command that a person can type to reach the machine in the same way. */
export function commandByHand({ target, sshOptions, command }: Address): string {
  return command ?? ["ssh", ...sshOptions, target!].map(shellQuote).join(" ");
}

/**
 * Runs a script with the machine's `sh`. Over ssh it passes through the login shell, which can be fish or csh, so it
 * must be one line without single quotes, backslashes or exclamation marks.
 */
export function runThere({ target, sshOptions, command, cwd, env }: Address, script: string): Deno.ChildProcess {
  const settings = SSH_SETTINGS.flatMap((setting) => ["-o", setting]);
  const [program, ...args] = command === null
    ? [which("ssh", env, "/"), ...sshOptions, "-T", ...settings, "--", target!, `sh -c ${shellQuote(script)}`]
    : ["/bin/sh", "-c", `${command} "$@"`, "sh", "sh", "-c", script];
  if (!program) throw failure("failed", "sshMissing");
  return new Deno.Command(program, {
    args: args as string[],
    cwd: pathExists(cwd) ? cwd : "/",
    clearEnv: true,
    env,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    detached: true,
  }).spawn();
}
