import { connect, connectIfRunning, stopDaemon } from "../../client/connect.ts";
import { namesIn } from "../../store/files.ts";
import type { Context } from "../cli.ts";

export default async function stop(this: Context): Promise<void> {
  const { cli } = this;
  const { home } = cli.client;
  // Sessions outlive a killed daemon, and it takes a new one to end them.
  const daemon = await (namesIn(home.run).length ? connect(home) : connectIfRunning(home));
  const { ended } = daemon ? await stopDaemon(daemon, true) : { ended: 0 };
  cli.print({ stopped: daemon !== null, ended }, () => daemon ? cli.t.daemonStopped(ended) : cli.t.noDaemon);
}
