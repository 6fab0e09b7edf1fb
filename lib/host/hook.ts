import { messageOf } from "../core/async.ts";
import { Connection } from "../rpc/connection.ts";
import type { HostApi } from "../rpc/host_api.ts";

/** Runs inside an agent, and passes its arguments to the adapter. When the host cannot be reached, the answer is no. */
export async function runHook([socket, ...args]: string[]): Promise<never> {
  const { exitCode, message } = await Connection.dial<HostApi>(socket!)
    .then((host) => host.call("hook", { args }))
    .catch((error) => ({ exitCode: 1, message: `codemonkey: ${messageOf(error)}` }));
  if (message) console.error("%s", message);
  Deno.exit(exitCode);
}
