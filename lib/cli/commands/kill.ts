import type { Context, NoFlags } from "../cli.ts";

export default async function kill(this: Context, _: NoFlags, selector: string): Promise<void> {
  const { cli } = this;
  const session = await cli.client.call("kill", { session: selector });
  cli.print(session, () => cli.t.sessionIs(session.id, cli.t.states[session.state]));
}
