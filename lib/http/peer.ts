import { failure } from "../i18n/failure.ts";
import { tcpPeerPid } from "../os/network/tcp_peer.ts";
import type { Caller } from "../protocol/access.ts";
import { identifyProcess } from "../rpc/identify.ts";
import type { Home } from "../store/home.ts";

/**
 * Identifies the process at the other end of a connection. If that process cannot be seen, as with an ssh tunnel, the
 * credential alone shows that the caller is the user.
 */
export async function identifyPeer(home: Home, from: number, to: number): Promise<Caller> {
  const pid = tcpPeerPid(from, to);
  const caller = pid === Deno.pid ? { kind: "person" } as const : await identifyProcess(home, pid);
  if (!caller) throw failure("failed", "unknownCaller");
  return caller;
}
