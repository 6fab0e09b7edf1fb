// Helpers for the connections that the host carries for confined commands.
import { Buffer } from "node:buffer";

/** Serves each connection, and closes it afterwards. An error ends only that connection. */
export async function acceptEach(listener: Deno.Listener, serve: (client: Deno.Conn) => Promise<void>): Promise<void> {
  for await (const client of listener) {
    serve(client).catch(() => "disconnected").finally(() => client[Symbol.dispose]());
  }
}

export async function readExactly(conn: Deno.Conn, length: number): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = new Uint8Array(length);
  for (let at = 0; at < length;) {
    const count = await conn.read(bytes.subarray(at));
    if (count === null) throw new Deno.errors.UnexpectedEof();
    at += count;
  }
  return bytes;
}

export async function send(conn: Deno.Conn, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length;) at += await conn.write(bytes.subarray(at));
}

/** Copies until the end of the input, and then closes only that direction. A stream's `pipeTo` would close both. */
async function copy(from: Deno.Conn, to: Deno.Conn): Promise<void> {
  const buffer = new Uint8Array(64 * 1024);
  for (let count; (count = await from.read(buffer)) !== null;) await send(to, buffer.subarray(0, count));
  await to.closeWrite();
}

export async function copyBothWays(one: Deno.Conn, other: Deno.Conn): Promise<void> {
  await Promise.all([copy(one, other), copy(other, one)]);
}

const MAX_HEAD_BYTES = 64 * 1024;

/** Reads the head of an HTTP message. `rest` is what arrived after it. */
export async function readHead(conn: Deno.Conn): Promise<{ lines: string[]; rest: Uint8Array }> {
  const bytes = Buffer.alloc(MAX_HEAD_BYTES);
  for (let length = 0; length < bytes.length;) {
    const count = await conn.read(bytes.subarray(length));
    if (count === null) break;
    const end = bytes.subarray(0, length += count).indexOf("\r\n\r\n");
    if (end >= 0) return { lines: bytes.toString("utf8", 0, end).split("\r\n"), rest: bytes.subarray(end + 4, length) };
  }
  throw new Deno.errors.InvalidData("The HTTP head is incomplete or too long");
}

export function sendHead(conn: Deno.Conn, lines: string[], body = ""): Promise<void> {
  return send(conn, new TextEncoder().encode(`${lines.join("\r\n")}\r\n\r\n${body}`));
}
