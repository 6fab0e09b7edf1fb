import { runCommand } from "./dispatch.ts";
import { routes } from "./routes.ts";

export function runCli(args: string[]): Promise<never> {
  const opensConsole = !args.length && Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
  return runCommand(routes, opensConsole ? ["tui"] : args);
}
