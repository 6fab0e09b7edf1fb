// What this machine stores about another one, in a folder of its own.
import { dirname } from "node:path";
import type { Session } from "../core/session/session.ts";
import { makePrivateDir, namesIn, readStoredJson, removeIfPresent, replaceFile } from "../os/files.ts";
import type { Home } from "../store/home.ts";
import type { Address } from "./link/address.ts";

/** What is recorded about a checkout when it is first sent. Only such a checkout is ever merged into. */
export interface ProjectRecord {
  root: string;
  /** The names that a person has given to branches of sessions. */
  branches: string[];
  /** The full names of the branches that have been sent. */
  refs: string[];
}

/** A project's key is the last two parts of its repository's path there: a hash, and the checkout's name. */
export function projectKeyOf({ worktree }: Session): string {
  return /\/repos\/([\da-f]{10}\/[^/]+)$/.exec(worktree?.repo ?? "")?.[1] ?? "";
}

export class Records {
  readonly dir: string;

  constructor(home: Home, name: string) {
    this.dir = `${home.machines}/${name}`;
  }

  /** The checkouts that have been sent, by their keys. */
  get projects(): Record<string, ProjectRecord> {
    return this.read("projects") ?? {};
  }

  pathOf(record: string): string {
    return `${this.dir}/${record}.json`;
  }

  read<T>(record: string): T | null {
    return readStoredJson<T>(this.pathOf(record));
  }

  write(record: string, value: unknown): void {
    makePrivateDir(dirname(this.pathOf(record)));
    replaceFile(this.pathOf(record), `${JSON.stringify(value)}\n`);
  }

  /** What was sent to a machine that was removed is remembered only if the name leads to the same place again. */
  add(address: Address): void {
    const earlier = this.read<Address>("removed");
    if (earlier?.target !== address.target || earlier.command !== address.command) {
      removeIfPresent(this.dir, { recursive: true });
    }
    this.write("address", address);
  }

  remove(): void {
    Deno.renameSync(this.pathOf("address"), this.pathOf("removed"));
    removeIfPresent(`${this.dir}/seen`, { recursive: true });
  }
}

export function storedAddresses(home: Home): Address[] {
  return namesIn(home.machines).sort().flatMap((name) => new Records(home, name).read<Address>("address") ?? []);
}
