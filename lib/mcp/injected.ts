import { callHost } from "../rpc/call_host.ts";
import { Connection } from "../rpc/connection.ts";
import type { HostApi } from "../rpc/host_api.ts";
import { Home } from "../store/home.ts";
import { serveTools } from "./server.ts";

/** The server that a host has its agent start. The id only says which host to call: that checks who is calling. */
export async function runInjected([id, patience]: string[]): Promise<never> {
  const session = { home: await Home.open(), id: id! };
  const presence = await Connection.dial<HostApi>(session.home.session(session.id).socket);
  await presence.call("mcpServing", {});
  const patienceMs = patience ? Number(patience) : null;
  await Promise.race([
    serveTools((name, input, signal) => callHost(session, "tool", { name, input, patienceMs }, signal)),
    presence.closedByPeer(),
  ]);
  Deno.exit(0);
}
