import { peerFinder } from "../../lib/os/peer.ts";
import { ancestryOf } from "../../lib/os/processes.ts";
import { ifPresent } from "../../lib/store/files.ts";
import type { LaunchContext, SettleOptions, Terminal } from "../contract.ts";
import { type Running, runningIn, whileRunning } from "../program.ts";
import type { Channel } from "./channel.ts";
import { relay } from "./relay.ts";

const DRAWING: SettleOptions = { firstMs: 300, quietMs: 200, limitMs: 1500 };
const MAX_SOCKET_PATH = 103;
/** It would otherwise stop at an offer to update itself. */
const FLAGS = ["-c", "check_for_update_on_startup=false"];

/** Runs codex's terminal on the session's thread. Resolves once that is shown, or a dialog that comes before it. */
export async function attachTerminal(context: LaunchContext, channel: Channel, greeting: unknown): Promise<Running> {
  const { signal, log } = context;
  const path = socketPath(context);
  const opened = Promise.withResolvers<Terminal>();
  const joined = Promise.withResolvers<void>();
  const findPeer = peerFinder(path);

  // The agent's commands run as this user, so they could open the socket and read any token. The kernel tells them apart.
  Deno.serve({ path, signal, onListen() {} }, async (request) => {
    const peer = findPeer();
    const { pid: terminal } = await opened.promise;
    if (peer === null || !(await ancestryOf(peer)).some(({ pid }) => pid === terminal)) {
      log(`Refused pid ${peer} on the terminal's socket`);
      return new Response("This socket is for the session's terminal alone.\n", { status: 403 });
    }
    const { socket, response } = Deno.upgradeWebSocket(request, { idleTimeout: 0 });
    relay(socket, channel, { greeting, log, onJoined: joined.resolve });
    return response;
  });

  const command = [context.command[0]!, "resume", channel.state.current, "--remote", `unix://${path}`, ...FLAGS];
  const terminal = await context.openTerminal(command, context.env);
  opened.resolve(terminal);
  const running = runningIn(context, terminal);
  const dialog = terminal.until(() => /^\W*1\. /m.test(terminal.text()), signal);
  await whileRunning(running, Promise.race([joined.promise, dialog]));
  await terminal.settled(DRAWING);
  return running;
}

/** Either folder is closed to other users. */
function socketPath({ scratch, signal }: LaunchContext): string {
  const path = `${scratch}/tui`;
  if (new TextEncoder().encode(path).length <= MAX_SOCKET_PATH) return path;
  const dir = Deno.makeTempDirSync({ dir: "/tmp", prefix: "codemonkey-" });
  signal.addEventListener("abort", () => ifPresent(() => Deno.removeSync(dir, { recursive: true })));
  return `${dir}/tui`;
}
