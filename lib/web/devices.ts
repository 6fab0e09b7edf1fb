// The paired browsers, and the one-time codes that pair them.
import { randomHex } from "../core/ids.ts";
import { failure } from "../i18n/failure.ts";
import { sha256 } from "../os/hash.ts";
import type { Credential, PushTarget, WebDevice } from "../protocol/web.ts";
import { isSameSecret } from "../secrets/compare.ts";
import { RecordStore } from "../store/records.ts";

const CODE_LIFE_MS = 5 * 60_000;
/** All callers share this limit, because behind a proxy they all have the same address. */
const MAX_WRONG_CODES = 10;
export const WRONG_CODE_WINDOW_MS = 60_000;

const BROWSERS = { Edg: "Edge", "Firefox|FxiOS": "Firefox", "Chrome|CriOS": "Chrome", Safari: "Safari" };
const SYSTEMS = { Android: "Android", iPhone: "iPhone", iPad: "iPad", Mac: "Mac", Windows: "Windows", Linux: "Linux" };

export interface StoredDevice extends Omit<WebDevice, "notified"> {
  secretHash: string;
  push: PushTarget | null;
}

export interface Invitation {
  readOnly?: boolean;
  name?: string;
}

/** Names a device from fixed words, so that a browser cannot choose what the audit log calls it. */
function nameFrom(userAgent: string): string {
  const [browser = "Browser", system] = [BROWSERS, SYSTEMS].map((names) =>
    Object.entries(names).find(([pattern]) => new RegExp(pattern).test(userAgent))?.[1]
  );
  return system ? `${browser}/${system}` : browser;
}

export function describeDevice({ id, name, readOnly, pairedAt, lastSeenAt, push }: StoredDevice): WebDevice {
  return { id, name, readOnly, pairedAt, lastSeenAt, notified: push !== null };
}

export class Devices {
  #store: RecordStore<StoredDevice>;
  /** The unused codes by their hashes. They are never written to disk. */
  #invitations = new Map<string, Invitation & { expiresAt: number }>();
  #wrongCodeTimes: number[] = [];

  constructor(dir: string) {
    this.#store = new RecordStore(dir);
  }

  all(): StoredDevice[] {
    return [...this.#store.all()].sort((a, b) => a.pairedAt.localeCompare(b.pairedAt));
  }

  list(): WebDevice[] {
    return this.all().map(describeDevice);
  }

  /** `id` may come from anyone. */
  get(id: unknown): StoredDevice | null {
    return typeof id === "string" && /^dev_[0-9a-f]{8}$/.test(id) ? this.#store.read(id) : null;
  }

  /** Returns the device that a credential belongs to. The credential may come from anyone. */
  verify({ id, secret }: { id?: unknown; secret?: unknown }): StoredDevice | null {
    const device = this.get(id);
    return device && typeof secret === "string" && isSameSecret(sha256(secret), device.secretHash) ? device : null;
  }

  /** Does nothing if the device has been revoked. */
  update(id: string, changes: Partial<StoredDevice>): void {
    const device = this.get(id);
    if (device) this.#store.write({ ...device, ...changes });
  }

  remove(selector: string): WebDevice {
    const [device, ...others] = this.list().filter(({ id, name }) => id === selector || name === selector);
    if (!device) throw failure("not_found", "noSuchDevice", selector);
    if (others.length) throw failure("usage", "severalDevices", selector);
    this.#store.remove(device.id);
    return device;
  }

  invite(invitation: Invitation): { code: string; expiresAt: string } {
    const [code, expiresAt] = [randomHex(32), Date.now() + CODE_LIFE_MS];
    for (const [hash, old] of this.#invitations) if (old.expiresAt <= Date.now()) this.#invitations.delete(hash);
    this.#invitations.set(sha256(code), { ...invitation, expiresAt });
    // Otherwise a stranger's earlier guesses would lock out the person who asked for this code.
    this.#wrongCodeTimes = [];
    return { code, expiresAt: new Date(expiresAt).toISOString() };
  }

  /** Throws unless the code is valid. It does not use the code up. */
  checkCode(code: string): Invitation {
    const now = Date.now();
    this.#wrongCodeTimes = this.#wrongCodeTimes.filter((time) => Math.abs(now - time) < WRONG_CODE_WINDOW_MS);
    if (this.#wrongCodeTimes.length >= MAX_WRONG_CODES) throw failure("usage_limit", "tooManyCodes");
    const invitation = this.#invitations.get(sha256(code));
    if (invitation && now < invitation.expiresAt) return invitation;
    this.#wrongCodeTimes.push(now);
    throw failure("failed", "wrongCode");
  }

  /** Uses the code up. A browser keeps its `previous` credential if the code would give it nothing different. */
  pair(code: string, userAgent: string, previous: Credential | null = null): Credential {
    const paired = previous && this.verify(previous);
    const { readOnly = false, name = paired?.name ?? nameFrom(userAgent) } = this.checkCode(code);
    this.#invitations.delete(sha256(code));
    if (previous && paired?.readOnly === readOnly && paired.name === name) return previous;
    const [id, secret, now] = [`dev_${randomHex(8)}`, randomHex(64), new Date().toISOString()];
    this.#store.write({ id, name, readOnly, pairedAt: now, lastSeenAt: now, secretHash: sha256(secret), push: null });
    return { id, secret };
  }
}
