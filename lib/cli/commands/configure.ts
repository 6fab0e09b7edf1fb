import { escapeLine } from "../../core/escape.ts";
import type { Cli, Context, NoFlags } from "../cli.ts";

async function configure(cli: Cli, session: string, key: string | null, value: string): Promise<void> {
  const result = await cli.client.call("configure", { session, key, value, ...cli.signed() });
  cli.print(result, () => escapeLine(`${result.sessionId}: ${result.key} = ${result.value}`));
}

export function setMode(this: Context, _: NoFlags, session: string, mode: string): Promise<void> {
  return configure(this.cli, session, null, mode);
}

export function set(this: Context, _: NoFlags, session: string, key: string, value: string): Promise<void> {
  return configure(this.cli, session, key, value);
}
