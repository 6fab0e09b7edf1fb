// The secrets that a bot knows of, and so keeps out of every message.
import { callerless } from "../client/callerless.ts";
import { callHost } from "../client/host.ts";
import { botSecrets } from "../config/bots.ts";
import type { Config } from "../config/schema.ts";
import { secretsIn } from "../config/secrets.ts";
import { messageOf } from "../core/async.ts";
import { hasEnded, type Session } from "../core/session.ts";
import { worthMasking } from "../monitor/clean.ts";
import type { Home } from "../store/home.ts";
import { Recent } from "./transport/recent.ts";

const MASK = "********";
/** Masking anything shorter would garble ordinary text. */
const SHORTEST_OWN = 4;
/** A host that is suspended must not hold up `/exit`. */
const HOST_MS = 2000;
/** What a terminal, or a box drawn in it, puts into a word that does not fit its row. */
const GAP = /[\s│┃]+/g;
const SOLID = /[^\s│┃]/g;

/** Masks each secret, also where it has been broken across rows. */
export function maskAcrossRows(text: string, secrets: Iterable<string>): string {
  const solid = text.replace(GAP, "");
  let hidden: Uint8Array | undefined;
  for (const secret of secrets) {
    const word = secret.replace(GAP, "");
    for (let at = -1; word && (at = solid.indexOf(word, at + 1)) >= 0;) {
      (hidden ??= new Uint8Array(solid.length)).fill(1, at, at + word.length);
    }
  }
  if (!hidden) return text;
  let [masked, copied, index] = ["", 0, 0];
  for (const { index: at } of text.matchAll(SOLID)) {
    if (!hidden[index++]) continue;
    if (!hidden[index - 2] || copied < at) masked += text.slice(copied, at) + MASK;
    copied = at + 1;
  }
  return masked + text.slice(copied);
}

export class Secrets {
  #own: string[] = [];
  #configured: string[] = [];
  /** They stay after a session's end, as its screen and its changes do. */
  #ofSessions = new Recent<true>();
  #askedHosts = new Recent<true>();

  constructor(readonly home: Home, readonly log: (message: string) => void) {}

  async apply(config: Config, { enabled }: { enabled: boolean }): Promise<void> {
    this.#own = botSecrets(config.bots).filter(({ length }) => length >= SHORTEST_OWN);
    // Without the login shell's variables, the config's secrets are still known.
    const login = enabled ? await callerless(this.home).catch(() => null) : null;
    this.#configured = worthMasking(secretsIn(config, login?.env ?? {}));
  }

  /** A session has its caller's environment, which only its host holds. */
  async learn(session: Session): Promise<void> {
    const { id, hostPid } = session;
    const host = `${id} ${hostPid}`;
    if (hasEnded(session) || this.#askedHosts.has(host)) return;
    try {
      const secrets = await callHost({ home: this.home, id }, "secrets", {}, AbortSignal.timeout(HOST_MS));
      for (const secret of secrets) this.#ofSessions.set(secret, true);
      this.#askedHosts.set(host, true);
    } catch (error) {
      this.log(`the secrets in the environment of ${id} are not known: ${messageOf(error)}`);
    }
  }

  mask(text: string): string {
    return this.maskOwn(maskAcrossRows(text, [...this.#configured, ...this.#ofSessions.keys()]));
  }

  maskOwn(text: string): string {
    return this.#own.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  }
}
