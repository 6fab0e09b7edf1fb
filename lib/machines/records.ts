// What this machine stores about another one, in a folder of its own.
import { dirname } from "node:path";
import { ifPresent, makePrivateDir, namesIn, removeIfPresent, replaceFile, tryParseJson } from "../os/files.ts";
import type { Home } from "../store/home.ts";
import type { Address } from "./link/address.ts";

export class Records {
  readonly dir: string;

  constructor(home: Home, name: string) {
    this.dir = `${home.machines}/${name}`;
  }

  pathOf(record: string): string {
    return `${this.dir}/${record}.json`;
  }

  read<T>(record: string): T | null {
    return tryParseJson<T>(ifPresent(() => Deno.readTextFileSync(this.pathOf(record))) ?? "");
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
