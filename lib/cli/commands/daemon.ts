import { runDaemon } from "../../daemon/main.ts";
import type { Context } from "../cli.ts";

export default function daemon(this: Context): Promise<void> {
  const { cli } = this;
  return runDaemon(cli.client.home, { echo: (line) => cli.print({ log: line }, () => line) });
}
