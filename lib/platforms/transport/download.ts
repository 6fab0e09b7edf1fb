import { readUpTo } from "../../core/read_up_to.ts";
import { PlatformError, unreachableError } from "./http.ts";

/** Enough for a photo on a slow connection. */
export const DOWNLOAD_TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 3;

export interface TrustedHosts {
  /** The API's base URL. */
  base: string;
  /** The platform's domains, including their subdomains. They are trusted only if `base` is in one of them. */
  domains: string[];
}

/** Returns the URL to fetch for an address that came with a message, or null if the address is not the platform's. */
export function trustedUrl(address: string, { base, domains }: TrustedHosts): URL | null {
  const isPlatformHost = ({ hostname, port }: URL): boolean =>
    !port && domains.some((name) => `.${hostname}`.endsWith(`.${name}`));
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return null;
  if (url.origin === new URL(base).origin) return url;
  if (!isPlatformHost(new URL(base)) || !isPlatformHost(url)) return null;
  // DingTalk gives http addresses for files that it also serves over https.
  url.protocol = "https:";
  return url;
}

/** Reads a response's body. Throws as soon as it is known to exceed `maxBytes`. */
export async function readAtMost(response: Response, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = await readUpTo(response.body, maxBytes);
  if (!bytes) throw new PlatformError("too-large", `the file is larger than ${maxBytes} bytes`);
  return bytes;
}

export interface DownloadOptions {
  /** Credentials. They are sent only to the platform's own hosts. */
  headers?: Record<string, string>;
  /** Values to mask in an error. */
  secrets?: string[];
  /** Throws if a successful response is not the file. */
  check?(response: Response): void;
}

/** Downloads a file from the platform. Every redirect is checked like the first address. */
export async function download(
  address: string,
  hosts: TrustedHosts,
  maxBytes: number,
  options: DownloadOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const url = trustedUrl(address, hosts);
    if (!url) {
      throw new PlatformError(
        "foreign-host",
        `the file is on an untrusted host: ${URL.parse(address)?.host ?? "none"}`,
      );
    }
    const response = await fetch(url, { redirect: "manual", signal, headers: options.headers }).catch((error) => {
      throw unreachableError(url, error, options.secrets);
    });
    if (response.ok) {
      const bytes = await readAtMost(response, maxBytes);
      options.check?.(response);
      return bytes;
    }
    await response.body?.cancel();
    const { status, headers } = response;
    const next = headers.get("location");
    if (!next) throw new PlatformError(String(status), `${url.host} answered HTTP ${status}`, status);
    address = URL.parse(next, url)?.href ?? "";
  }
  throw new PlatformError("redirects", "the file's address redirects too often");
}
