// A session's environment is never written down, in any form, yet its screen and its changes outlast the daemon that
// knew it. So this keeps only which sessions had secrets of their own.
import { dirname } from "node:path";
import { failure } from "../i18n/failure.ts";
import { ifPresent, makePrivateDir, parseIfWhole, replaceFile } from "../store/files.ts";

const FORMAT = 1;

export class SessionsWithSecrets {
  #stored: Set<string> | undefined;

  constructor(readonly path: string) {}

  has(session: string): boolean {
    return this.#sessions.has(session);
  }

  add(session: string): void {
    if (this.has(session)) return;
    makePrivateDir(dirname(this.path));
    replaceFile(this.path, JSON.stringify({ format: FORMAT, sessions: [...this.#sessions, session] }));
    this.#sessions.add(session);
  }

  get #sessions(): Set<string> {
    if (this.#stored) return this.#stored;
    const text = ifPresent(() => Deno.readTextFileSync(this.path)) ?? "";
    const stored = parseIfWhole<{ format: number; sessions: string[] }>(text);
    if (stored && stored.format > FORMAT) throw failure("failed", "newerFormat", this.path, stored.format);
    return this.#stored = new Set(stored?.sessions);
  }
}
