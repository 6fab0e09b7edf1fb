// Decides which hosts a session's commands may connect to, and connects to them.
import { type Action, BLANK_ACTION, CONNECT_TOOL } from "../../core/session/session.ts";
import { readLines } from "../../worktree/git/disk.ts";
import { HostRefused, type Upstream } from "./proxy.ts";

const PRIVATE_IPV4 =
  /^(0|10|127|169\.254|172\.(1[6-9]|2\d|3[01])|192\.168|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])|22[4-9]|2[3-5]\d)\./;
const PUBLIC_IPV6 = /^[23][\da-f]{3}:/i;
/** A command could otherwise bury a person in requests. */
const MAX_WAITING_HOSTS = 16;

function isPrivate(address: string): boolean {
  if (address.includes(":") ? !PUBLIC_IPV6.test(address) : PRIVATE_IPV4.test(address)) return true;
  return Deno.networkInterfaces().some((own) => own.address === address);
}

/** Returns a name's addresses if they are known without a DNS query. */
function localAddressesOf(hostname: string): string[] {
  if (/^\[|^[\d.]+$/.test(hostname)) return [hostname.replace(/[[\]]/g, "")];
  if (/(^|\.)localhost$/.test(hostname)) return ["127.0.0.1", "::1"];
  return readLines("/etc/hosts").map((line) => line.replace(/#.*/, "").toLowerCase().trim().split(/\s+/))
    .flatMap(([address, ...names]) => names.includes(hostname) ? [address!] : []);
}

async function lookUp(hostname: string): Promise<string[]> {
  const found = await process.getBuiltinModule("node:dns").promises.lookup(hostname, { all: true });
  return found.map(({ address }) => address);
}

/** Returns the proxy that the user's own environment names for a URL, if there is one. */
function usersProxyFor({ protocol, hostname }: URL, env: Record<string, string>): URL | null {
  const variable = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const isDirect = variable("no_proxy").split(/[\s,]+/).map((entry) => entry.replace(/^\*?\./, ""))
    .some((entry) => entry === "*" || entry === hostname || hostname.endsWith(`.${entry}`));
  const address = isDirect ? "" : variable(`${protocol.slice(0, -1)}_proxy`);
  const proxy = address ? URL.parse(address.includes("://") ? address : `http://${address}`) : null;
  return proxy?.protocol === "http:" ? proxy : null;
}

async function connectToProxy({ hostname, port, username, password }: URL): Promise<Upstream> {
  const login = new TextEncoder().encode(decodeURIComponent(`${username}:${password}`)).toBase64();
  const conn = await Deno.connect({ hostname, port: Number(port || 80) });
  return { conn, proxyHeaders: username ? [`Proxy-Authorization: Basic ${login}`] : [] };
}

async function connectToFirst([hostname, ...others]: string[], port: number): Promise<Deno.Conn> {
  try {
    return await Deno.connect({ hostname, port });
  } catch (error) {
    if (!others.length) throw error;
    return await connectToFirst(others, port);
  }
}

export class Hosts {
  /** Every host that a connection has been refused to, in order. */
  readonly refusals: string[] = [];
  /** An answer is kept even if the command has stopped waiting for it, so that its next try finds it. */
  #answers = new Map<string, Promise<boolean>>();
  #refused = new Set<string>();
  #waiting = 0;
  #env: Record<string, string>;
  #isApproved: (action: Action) => Promise<boolean>;

  constructor(env: Record<string, string>, isApproved: (action: Action) => Promise<boolean>) {
    this.#env = env;
    this.#isApproved = isApproved;
  }

  /** Lets the hosts that were refused be asked about again. Within a turn they are not, because programs retry. */
  forgetRefusals(): void {
    for (const key of this.#refused) this.#answers.delete(key);
    this.#refused.clear();
    this.refusals.length = 0;
  }

  async connect(url: URL): Promise<Upstream> {
    let addresses = localAddressesOf(url.hostname);
    const proxy = addresses.length ? null : usersProxyFor(url, this.#env);
    if (!addresses.length) {
      // The name is approved before it is looked up, because a DNS query can carry data out as well.
      await this.#requireApproval(url);
      // Behind a proxy, this machine may be unable to look up any outside name.
      addresses = await lookUp(url.hostname).catch((error) => proxy ? [] : Promise.reject(error));
    }
    await this.#requireApproval(url, addresses.toSorted().find(isPrivate));
    if (proxy) return await connectToProxy(proxy);
    // The addresses that were checked are used, because a second lookup could give others.
    return { conn: await connectToFirst(addresses, Number(url.port || (url.protocol === "https:" ? 443 : 80))) };
  }

  async #requireApproval(url: URL, address?: string): Promise<void> {
    const key = `${url.host} ${address}`;
    if (!this.#answers.has(key) && this.#waiting < MAX_WAITING_HOSTS) {
      const action: Action = { ...BLANK_ACTION, kind: "fetch", tool: CONNECT_TOOL, command: url.origin, address };
      this.#waiting++;
      this.#answers.set(key, this.#isApproved(action).catch(() => false).finally(() => this.#waiting--));
    }
    if (await this.#answers.get(key)) return;
    this.#refused.add(key);
    this.refusals.push(url.host);
    throw new HostRefused(`CodeMonkey did not let this command connect to ${url.host}.`);
  }
}

/**
 * Returns the ports of the machine's loopback that the user has named: as an allowed host, or as a package registry in
 * a variable or a settings file.
 */
export function loopbackPortsIn(allowedHosts: string[], env: Record<string, string>, settings: string[]): number[] {
  const registries = [...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...settings]
    .flatMap((text) => text.split("\n")).filter((line) => /^[^=]*(registry|index|mirror|goproxy)/i.test(line));
  const ports = [...allowedHosts, ...registries].flatMap((text) =>
    Array.from(text.matchAll(/(?:^|\/\/)(?:localhost|127\.0\.0\.1):(\d+)/g), ([, port]) => Number(port))
  );
  return [...new Set(ports)].filter((port) => port > 0 && port < 65536);
}
