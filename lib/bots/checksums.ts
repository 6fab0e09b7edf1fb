// A session's environment is never written down, yet its screen and its changes outlast the daemon that knew it.
// So each of its secrets leaves its length and 32 bits: enough to know it again in a text, and too little to rebuild it.
import { dirname } from "node:path";
import type { Span } from "../core/secrets.ts";
import { failure } from "../i18n/failure.ts";
import { ifPresent, makePrivateDir, parseIfWhole, replaceFile } from "../store/files.ts";
import { solid } from "./masking.ts";
import { Recent } from "./transport/recent.ts";

const FORMAT = 1;
const BASE = 0x9e3779b1 | 0;

type Checksum = [length: number, sum: number];

interface Stored {
  format: number;
  sessions: Record<string, Checksum[]>;
}

function extended(sum: number, code: number): number {
  return Math.imul(sum, BASE) + code | 0;
}

function checksumOf(secret: string): Checksum {
  const word = solid(secret);
  return [word.length, word.split("").reduce((sum, unit) => extended(sum, unit.charCodeAt(0)), 0)];
}

/** One pass, in which the sum is rolled along the text. */
function placesOf(length: number, sums: Set<number>, text: string): Span[] {
  const spans: Span[] = [];
  let weight = 1;
  for (let count = 0; count < length; count++) weight = Math.imul(weight, BASE);
  for (let [at, sum] = [0, 0]; at < text.length; at++) {
    sum = extended(sum, text.charCodeAt(at));
    if (at >= length) sum = sum - Math.imul(text.charCodeAt(at - length), weight) | 0;
    if (at >= length - 1 && sums.has(sum)) spans.push([at + 1 - length, at + 1]);
  }
  return spans;
}

export class Checksums {
  #stored: Recent<Checksum[]> | undefined;
  /** By length, those that are looked for. */
  #recalled = new Map<number, Set<number>>();

  constructor(readonly path: string) {}

  /** From now on, looks for the session's secrets other than the `known` ones, which are found faster by value. */
  recall(session: string, known: string[]): void {
    const skipped = new Set(known.map((secret) => `${checksumOf(secret)}`));
    for (const [length, sum] of this.#sessions.get(session) ?? []) {
      if (skipped.has(`${[length, sum]}`)) continue;
      this.#recalled.set(length, (this.#recalled.get(length) ?? new Set<number>()).add(sum));
    }
  }

  /** Adds to what is kept: a session can be resumed with another environment. */
  keep(session: string, secrets: string[]): void {
    const kept = this.#sessions.get(session) ?? [];
    const all = new Map([...kept, ...secrets.map(checksumOf)].map((checksum) => [`${checksum}`, checksum]));
    if (all.size === kept.length) return;
    this.#sessions.set(session, [...all.values()]);
    makePrivateDir(dirname(this.path));
    replaceFile(this.path, JSON.stringify({ format: FORMAT, sessions: Object.fromEntries(this.#sessions) }));
  }

  placesIn(solidText: string): Span[] {
    return [...this.#recalled].flatMap(([length, sums]) => placesOf(length, sums, solidText));
  }

  get #sessions(): Recent<Checksum[]> {
    if (this.#stored) return this.#stored;
    const stored = parseIfWhole<Stored>(ifPresent(() => Deno.readTextFileSync(this.path)) ?? "");
    if (stored && stored.format > FORMAT) throw failure("failed", "newerFormat", this.path, stored.format);
    return this.#stored = new Recent(Object.entries(stored?.sessions ?? {}));
  }
}
