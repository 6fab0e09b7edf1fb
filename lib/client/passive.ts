import { delay } from "../core/async.ts";
import { Home } from "../store/home.ts";
import { Client } from "./client.ts";
import { connect, type DaemonConnection } from "./connect.ts";
import { LocalTransport } from "./local.ts";

const POLL_MS = 250;

/**
 * Returns a client for the calls that a frontend makes on its own, without a user action. It restarts a daemon that was
 * killed. After `stop-daemon`, however, its calls wait until something else starts the daemon, because starting the
 * daemon would also start the bots and the schedules.
 */
export function passiveClient(home: Home, onDaemonStopped: (isStopped: boolean) => void): Client {
  async function connectOnceStarted(): Promise<DaemonConnection> {
    while (true) {
      const daemon = await connect(home, { unlessStopped: true });
      onDaemonStopped(!daemon);
      if (daemon) return daemon;
      await delay(POLL_MS);
    }
  }
  return new Client(new LocalTransport(home, connectOnceStarted));
}
