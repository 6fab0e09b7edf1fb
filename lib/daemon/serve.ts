import { Client } from "../client/client.ts";
import { InProcessTransport } from "../client/in_process.ts";
import { makePrivateDir, removeIfPresent, replaceFile } from "../os/files.ts";
import { removeOldVersions } from "../os/old_versions.ts";
import { onSignal } from "../os/process/on_signal.ts";
import { VERSION } from "../os/version.ts";
import { guardHandlers } from "../protocol/guard.ts";
import type { AnyHandlers } from "../protocol/responder.ts";
import { identifyProcess } from "../rpc/identify.ts";
import { Server } from "../rpc/server.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";
import { removeStaleTempFiles } from "../store/stale_temp_files.ts";
import { Sessions } from "./hosts/sessions.ts";
import { Machines } from "./machine_methods.ts";
import { daemonMethods } from "./methods.ts";
import { Services } from "./services.ts";

function removePid(home: Home): void {
  removeIfPresent(home.daemon.pid);
  removeIfPresent(home.daemon.pidLink);
}

function publishPid(home: Home, log: Log): void {
  removePid(home);
  Deno.symlinkSync(String(Deno.pid), home.daemon.pidLink);
  try {
    replaceFile(home.daemon.pid, `${Deno.pid}\n`);
  } catch (error) {
    // Carry on, because even on a full disk the user needs a daemon to reach the sessions and to prune them.
    log(`Cannot write ${home.daemon.pid}: ${error}`);
  }
}

/**
 * Runs the daemon until it is stopped. The caller must hold the daemon's lock. The daemon has no state that cannot be
 * recovered, so it can stop at any moment.
 */
export async function serve(home: Home, log: Log, onReady?: () => void): Promise<void> {
  makePrivateDir(home.sessions);
  makePrivateDir(home.run);
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    log(`Unhandled: ${event.reason?.stack ?? event.reason}`);
  });

  const stop = Promise.withResolvers<string>();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
    onSignal(signal, () => stop.resolve(signal));
  }
  const sessions = new Sessions(home, log);
  removeIfPresent(home.daemon.stopped);
  publishPid(home, log);
  removeStaleTempFiles(home);
  const services = new Services({
    home,
    log,
    clientFor: (caller) => new Client(new InProcessTransport(handlers, caller)),
    onRunEnded: () => sessions.onRunEnded(),
  });
  const machines = new Machines(sessions);
  const daemon = { sessions, services, machines, stop: (): void => stop.resolve("asked to stop") };
  const handlers: AnyHandlers = machines.around(
    daemonMethods(daemon),
    (each) => guardHandlers(each, async (selector) => (await sessions.find(selector)).view.session.id),
  );
  const server = new Server(home.daemon.socket, { handlers, identify: (pid) => identifyProcess(home, pid), log });
  log(`codemonkey ${VERSION} (pid ${Deno.pid}) listens on ${server.path}`);
  sessions.discover();
  // Start the services before reporting ready, because whoever started the daemon may use its HTTP port next.
  await services.start();
  onReady?.();
  removeOldVersions(log).catch((error) => log(`Cannot remove an old version from the cache: ${error}`));

  log(`Stopping: ${await stop.promise}`);
  sessions.isStopping = true;
  await Promise.all([server.close(), services.stop(), machines.stop()]);
  removePid(home);
}
