// Who may talk to the HTTP server at all.
import { randomHex } from "../core/ids.ts";
import { isSameSecret } from "../os/same_secret.ts";
import { ifPresent, replaceFile } from "../store/files.ts";
import type { Home } from "../store/home.ts";

/** The token is read for every request, so deleting its file revokes it at once. */
export function tokenOf(home: Home): string {
  const stored = ifPresent(() => Deno.readTextFileSync(home.httpToken).trim());
  if (stored) return stored;
  const token = randomHex(64);
  replaceFile(home.httpToken, `${token}\n`);
  return token;
}

/** A page in a browser can reach the loopback address, under its own name if it controls a DNS record. */
export function isForeign({ headers }: Request, port: number): boolean {
  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  const origin = headers.get("origin");
  return !hosts.includes(headers.get("host")?.toLowerCase() ?? "") ||
    (origin !== null && !hosts.some((host) => origin === `http://${host}`));
}

export function hasToken({ headers }: Request, home: Home): boolean {
  const [, given = ""] = /^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "") ?? [];
  return isSameSecret(given, tokenOf(home));
}
