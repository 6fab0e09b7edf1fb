// The HTTP proxy, which is a confined command's only way to the network.
import { messageOf } from "../../core/async.ts";
import { copyBothWays, readHead, send, sendHead } from "./sockets.ts";

export interface Upstream {
  conn: Deno.Conn;
  /** Set if `conn` leads to the user's own proxy, and not to the host itself. These are the headers that it needs. */
  proxyHeaders?: string[];
}

/** Connects to a URL's host, and waits for a decision if that host is new. Throws `HostRefused` unless it is approved. */
export type Connect = (url: URL) => Promise<Upstream>;

export class HostRefused extends Error {}

/** These headers are about the connection to the proxy, and are not passed on. */
const HOP_HEADER = /^(proxy-[\w-]+|keep-alive|connection):/i;

function refuse(client: Deno.Conn, status: string, message: string): Promise<void> {
  return sendHead(client, [`HTTP/1.1 ${status}`, "Content-Type: text/plain", "Connection: close"], `${message}\n`);
}

export async function serveProxy(client: Deno.Conn, connect: Connect): Promise<void> {
  const { lines: [first = "", ...headers], rest } = await readHead(client);
  const [method, target = "", version] = first.split(" ");
  const isTunnel = method === "CONNECT";
  const url = URL.parse(isTunnel ? `https://${target}` : target);
  if (!url || !isTunnel && url.protocol !== "http:") return await refuse(client, "400 Bad Request", "This is a proxy.");
  let upstream: Upstream;
  try {
    upstream = await connect(url);
  } catch (error) {
    return await refuse(client, error instanceof HostRefused ? "403 Forbidden" : "502 Bad Gateway", messageOf(error));
  }
  using server = upstream.conn;
  const { proxyHeaders } = upstream;
  if (!isTunnel) {
    // The next request on this connection could be for another host, so the server is asked to close it.
    const upgrades = headers.some((header) => /^upgrade:/i.test(header));
    await sendHead(server, [
      `${method} ${proxyHeaders ? url.origin : ""}${url.pathname}${url.search} ${version}`,
      ...headers.filter((header) => !HOP_HEADER.test(header)),
      ...proxyHeaders ?? [],
      `Connection: ${upgrades ? "upgrade" : "close"}`,
    ]);
  } else if (proxyHeaders) {
    const address = `${url.hostname}:${url.port || 443}`;
    await sendHead(server, [`CONNECT ${address} HTTP/1.1`, `Host: ${address}`, ...proxyHeaders]);
  } else await sendHead(client, ["HTTP/1.1 200 Connection established"]);
  await send(server, rest);
  await copyBothWays(client, server);
}

/** Carries a connection to the same port of the machine's own loopback. */
export async function serveForwardedPort(client: Deno.Conn, port: number, connect: Connect): Promise<void> {
  using server = (await connect(new URL(`http://localhost:${port}`))).conn;
  await copyBothWays(client, server);
}
