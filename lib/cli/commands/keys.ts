import type { Context, NoFlags } from "../cli.ts";

export default async function keys(this: Context, _: NoFlags, ...[session, ...keys]: string[]): Promise<void> {
  const { cli } = this;
  const result = await cli.client.call("keys", { session: session!, keys, ...cli.signed() });
  cli.print(result, () => result.screen.slice(0, -1));
}
