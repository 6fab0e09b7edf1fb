// This folder is the command line. It parses a command, calls the daemon through the client, and prints the result as
// text or as JSON. `commands/` has the commands, `parsing/` has the flags and shell completion, `show/` formats the
// output, `help/` has the help, and `replay/` plays recordings.
import { keepHangUpIgnored } from "../os/process/on_signal.ts";
import { loadCommands } from "./commands/mod.ts";
import { runCommand } from "./dispatch.ts";

export function runCli(args: string[]): Promise<never> {
  keepHangUpIgnored();
  const opensConsole = !args.length && Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
  return runCommand(loadCommands, opensConsole ? ["tui"] : args);
}
