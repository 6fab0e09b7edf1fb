import { processLoginEnv } from "../lib/client/own_process.ts";
import { newSessionId } from "../lib/core/ids.ts";
import type { Session } from "../lib/core/session/session.ts";
import type { ConsoleState } from "./console_state.ts";

/** Starts the user's shell in a session's folder, as a session of its own. The tree of one that has ended is reopened. */
export async function openShell(consoleState: ConsoleState, { id: session }: Session): Promise<void> {
  const { client, sessionTabs } = consoleState;
  const opened = Promise.withResolvers<{ path: string }>();
  let release = (): Promise<void> => Promise.resolve();
  const held = client.stream("useTree", { session, ...processLoginEnv(), ...consoleState.actorParams() }, {
    onOpen: (send) => release = () => send("done"),
    onItem: opened.resolve,
  });
  held.catch(opened.reject);
  const { path: dir } = await opened.promise;
  try {
    const id = newSessionId();
    // The tab can appear before or after the start returns.
    sessionTabs.selectWhenListed(id, () => consoleState.typing = !consoleState.dialog);
    const { actor } = consoleState.actorParams();
    await client.call("start", {
      id,
      agent: "shell",
      dir,
      sandbox: "none",
      size: consoleState.agentSize,
      args: [],
      actor,
      ...processLoginEnv(),
    });
    await client.call("wait", { session: id, for: "exit" }, consoleState.closing);
  } finally {
    await release();
    await held;
  }
}
