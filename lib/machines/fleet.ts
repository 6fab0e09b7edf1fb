// This folder shows and drives the sessions of other machines. `link/` reaches a machine with ssh, `bridge/` is the
// process at the other end, `routing/` sends each of the daemon's calls to the machine that it is about, and `code/`
// carries commits there and back. This file keeps the set of machines, and knows which one has which session.
import type { Session } from "../core/session/session.ts";
import { failure } from "../i18n/failure.ts";
import { pathExists } from "../os/files.ts";
import type { Overview } from "../protocol/results.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";
import { type Address, linkEnv } from "./link/address.ts";
import type { Link } from "./link/dial.ts";
import { storedAddresses } from "./records.ts";
import { type ChangeElsewhere, Remote } from "./remote.ts";

/** What the daemon provides. */
export interface FleetContext {
  home: Home;
  log: Log;
  /** Finds a session of this machine. */
  findHere(selector: string): Promise<Session>;
  onChange(elsewhere: Overview, change: ChangeElsewhere): void;
}

export class Fleet {
  readonly home: Home;
  #remotes = new Map<string, Remote>();
  /** The machine that each session belongs to. The first claim stands, so no machine can take over another's session. */
  #owners = new Map<string, string>();

  constructor(readonly context: FleetContext) {
    this.home = context.home;
    for (const address of storedAddresses(this.home)) this.connect(address);
  }

  get remotes(): Remote[] {
    return [...this.#remotes.values()];
  }

  has(name: string): boolean {
    return this.#remotes.has(name);
  }

  named(name: string): Remote {
    const remote = this.#remotes.get(name);
    if (!remote) throw failure("not_found", "noSuchMachine", name, [...this.#remotes.keys()]);
    return remote;
  }

  isHere(sessionId: string): boolean {
    return pathExists(this.home.session(sessionId).dir);
  }

  ownerOf(sessionId: string): Remote | undefined {
    return this.#remotes.get(this.#owners.get(sessionId) ?? "");
  }

  connect(address: Address, link?: Link): Remote {
    const { name } = address;
    const remote = new Remote(address, {
      ...this.context,
      claim: (id) => {
        if (!this.#owners.has(id) && !this.isHere(id)) this.#owners.set(id, name);
        return this.#owners.get(id) === name;
      },
      onChange: (change) => this.#onChange(change),
    }, link);
    this.#remotes.set(name, remote);
    this.#onChange({});
    return remote;
  }

  remove(remote: Remote): void {
    const { name } = remote;
    remote.link.close(failure("failed", "machineRemoved", name));
    remote.saveOverview();
    remote.records.remove();
    this.#remotes.delete(name);
    for (const [id, owner] of this.#owners) if (owner === name) this.#owners.delete(id);
    this.#onChange({});
  }

  /** Each login has an ssh agent of its own, so a link that is down uses the one of the person who now calls. */
  useAgentOf(env: Record<string, string>, remotes = this.remotes): void {
    const { SSH_AUTH_SOCK } = linkEnv(env);
    for (const { link, records } of remotes) {
      if (link.isUp || !SSH_AUTH_SOCK || link.address.env.SSH_AUTH_SOCK === SSH_AUTH_SOCK) continue;
      link.address = { ...link.address, env: { ...link.address.env, SSH_AUTH_SOCK } };
      records.write("address", link.address);
    }
  }

  /** Stores what was last seen. The links end with the daemon, which leaves the runs there waiting for the next one. */
  save(): void {
    for (const remote of this.remotes) remote.saveOverview();
  }

  #onChange(change: ChangeElsewhere): void {
    const { remotes } = this;
    const sessions = remotes.flatMap(({ sessions }) => sessions);
    this.context.onChange({ sessions, requests: remotes.flatMap(({ requests }) => requests) }, change);
  }
}
