// The process that holds the environments of waiting runs. They are never written to disk, and must outlast a daemon.
import { failure } from "../i18n/failure.ts";
import type { Login } from "../os/login.ts";
import { announce } from "../os/self.ts";
import { daemonPid } from "../rpc/outsider.ts";
import { type Caller, Server } from "../rpc/server.ts";
import { ifPresent, removeIfPresent } from "../store/files.ts";
import { Home } from "../store/home.ts";
import { tryLock } from "../store/lock.ts";

const LOOK_MS = 5000;

/** It outlives upgrades, so these are the same in every version of the protocol. */
export interface KeeperApi {
  runs(params: Record<string, never>): string[];
  get(params: { run: string }): Login | null;
  /** Null drops the run. */
  set(params: { run: string; login: Login | null }): null;
  end(params: Record<string, never>): null;
}

export async function runKeeper(): Promise<never> {
  const home = await Home.open();
  using lock = tryLock(home.keeper.lock);
  if (!lock) Deno.exit(0);
  const logins = new Map<string, Login>();
  const end = Promise.withResolvers<void>();
  const forDaemon = <P, R>(answer: (params: P) => R) => (params: P, { pid }: Caller): R => {
    if (pid !== daemonPid(home)) throw failure("usage", "badCall", "only the daemon asks for environments");
    return answer(params);
  };
  const server = new Server<KeeperApi>(home.keeper.socket, {
    runs: forDaemon(() => [...logins.keys()]),
    get: forDaemon(({ run }) => logins.get(run) ?? null),
    set: forDaemon(({ run, login }) => (login ? logins.set(run, login) : logins.delete(run), null)),
    end: forDaemon(() => (end.resolve(), null)),
  }, console.error);
  // Its daemon can die before it has handed anything over, and the home folder can be deleted.
  setInterval(() => {
    if (!logins.size || !ifPresent(() => Deno.statSync(home.keeper.lock))) end.resolve();
  }, LOOK_MS);
  announce({});
  await end.promise;
  await server.close();
  removeIfPresent(home.keeper.lock);
  Deno.exit(0);
}
