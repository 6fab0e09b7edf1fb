import type { ConsoleOptions } from "../../../../tui/console.ts";
import { consoleWordsFor } from "../../../../tui/words/mod.ts";
import { passiveClient } from "../../../client/passive.ts";
import { bindingsOf } from "../../../core/terminal/bindings.ts";
import { markConsoleOpen } from "../../../store/console_presence.ts";
import { rememberColours } from "../../../store/terminal_colours.ts";
import { Cli, type Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";

/**
 * Shows the console. Desktop notifications are suppressed while it is open. Returns the number of sessions that were
 * running when it closed.
 */
export async function openConsole(
  { t, home, client }: Cli,
  options: Pick<ConsoleOptions, "command" | "backgroundTask">,
): Promise<number> {
  const { runConsole } = await import("../../../../tui/console.ts");
  const { userConfig } = await import("../../../config/resolve.ts");
  const bindings = bindingsOf(userConfig(home).keys);
  using _presence = markConsoleOpen(home);
  return await runConsole({
    t,
    client,
    passiveClient: (onStopped) => passiveClient(home, onStopped),
    bindings,
    onColours: (colours) => rememberColours(home, colours),
    ...options,
  });
}

async function tui(this: Context): Promise<void> {
  const { cli } = this;
  const running = await openConsole(cli, { command: "tui" });
  cli.print({ running }, () => running ? consoleWordsFor(cli.t).stillRunning(running) : "");
}

export const commands = {
  tui: command({
    docs: { brief: 'Open the console on all sessions; plain "codemonkey" does too' },
    parameters: {},
    func: tui,
  }),
};
