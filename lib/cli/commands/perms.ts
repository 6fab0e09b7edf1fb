import type { Context, NoFlags } from "../cli.ts";
import { showRequest } from "../show/request.ts";

export default async function perms(this: Context, _: NoFlags, session?: string): Promise<void> {
  const { cli } = this;
  const requests = await cli.client.call("perms", { session });
  const last = requests.length ? cli.t.decideHint : cli.t.noRequests;
  cli.print(requests, () => [...requests.map((request) => showRequest(cli, request)), last].join("\n\n"));
}
