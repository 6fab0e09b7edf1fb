import type { Context, NoFlags } from "../cli.ts";

export default async function abort(this: Context, _: NoFlags, session: string): Promise<void> {
  const { cli } = this;
  const result = await cli.client.call("abort", { session, ...cli.signed() });
  cli.print(result, () => cli.t.aborted(result.aborted, result.rejected, result.queued));
}
