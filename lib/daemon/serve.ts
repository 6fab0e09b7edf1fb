import { LocalClient } from "../client/local.ts";
import { Server } from "../rpc/server.ts";
import { VERSION } from "../rpc/wire.ts";
import { makePrivateDir, removeIfPresent, replaceFile } from "../store/files.ts";
import type { Home } from "../store/home.ts";
import { clearLitter } from "../store/litter.ts";
import type { Log } from "../store/log.ts";
import { daemonMethods } from "./methods.ts";
import { Residents } from "./residents.ts";
import { Sessions } from "./sessions.ts";

/** The daemon's life, under its lock. It holds nothing that matters, so it can stop at any moment. */
export async function serve(home: Home, log: Log, onReady?: () => void): Promise<void> {
  makePrivateDir(home.sessions);
  makePrivateDir(home.run);
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    log(`Unhandled: ${event.reason?.stack ?? event.reason}`);
  });

  const stop = Promise.withResolvers<string>();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
    Deno.addSignalListener(signal, () => stop.resolve(signal));
  }
  const sessions = new Sessions(home, log);
  removeIfPresent(home.daemon.stopped);
  try {
    removeIfPresent(home.daemon.pid);
    replaceFile(home.daemon.pid, `${Deno.pid}\n`);
  } catch (error) {
    // On a full disk it still takes a daemon to reach the sessions, and to prune.
    log(`Cannot write ${home.daemon.pid}: ${error}`);
  }
  clearLitter(home);
  const residents = new Residents(log);
  const methods = daemonMethods({ sessions, residents, stop: () => stop.resolve("asked to stop") });
  const server = new Server(home.daemon.socket, methods, log);
  log(`codemonkey ${VERSION} (pid ${Deno.pid}) listens on ${server.path}`);
  sessions.discover();
  // Whoever started the daemon may want its HTTP port next.
  await residents.start(new LocalClient(home, methods));
  onReady?.();

  log(`Stopping: ${await stop.promise}`);
  await Promise.all([server.close(), residents.stop()]);
  removeIfPresent(home.daemon.pid);
}
