// Finds out why Feishu refused the long connection. The reason is in the headers of the handshake's response, which the
// SDK discards, so the handshake is made once more without it.
import WebSocket from "ws";
import { PlatformError, scrub } from "../transport/http.ts";

interface Refusal {
  headers: Record<string, string | undefined>;
}

/** Returns null if Feishu gives no reason, or accepts the connection this time. */
export function handshakeRefusal(address: string, timeoutMs: number): Promise<PlatformError | null> {
  const socket = new WebSocket(address, { handshakeTimeout: timeoutMs, perMessageDeflate: false });
  return new Promise<PlatformError | null>((resolve) => {
    socket.on("unexpected-response", (_: unknown, { headers }: Refusal) => {
      const code = [headers["handshake-autherrcode"], headers["handshake-status"]].find((code) => Number(code) > 0);
      resolve(code ? new PlatformError(code, scrub(headers["handshake-msg"] ?? "the connection was refused")) : null);
    });
    socket.on("open", () => resolve(null));
    socket.on("error", () => resolve(null));
  }).finally(() => socket.terminate());
}
