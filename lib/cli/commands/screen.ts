import type { Context, NoFlags } from "../cli.ts";

export default async function screen(this: Context, _: NoFlags, session: string): Promise<void> {
  const result = await this.cli.client.call("screen", { session });
  this.cli.print(result, () => result.screen.slice(0, -1));
}
