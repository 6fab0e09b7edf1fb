import { runConsole } from "../../../tui/console.ts";
import { wordsFor } from "../../../tui/desk.ts";
import type { Context } from "../cli.ts";

export default async function tui(this: Context): Promise<void> {
  const { cli } = this;
  const running = await runConsole(cli, { command: "tui" });
  cli.print({ running }, () => running ? wordsFor(cli.t).stillRunning(running) : "");
}
