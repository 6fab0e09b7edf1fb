// Hybrid mode: attaches codex's terminal program to the session's server, through a Unix socket.
import { removeIfPresent } from "../../../lib/os/files.ts";
import { peerFinder } from "../../../lib/os/network/unix_peer.ts";
import { ancestryOf } from "../../../lib/os/process/processes.ts";
import type { LaunchContext, SettleOptions, Terminal } from "../../contract.ts";
import { keepTerminalRunning } from "../../keep_terminal.ts";
import { createClassifier, type View } from "../../screen/classify.ts";
import { holdsCommand } from "../../screen/type_message.ts";
import type { Channel } from "../server/channel.ts";
import type { Server } from "../server/server.ts";
import { terminalFlags } from "./flags.ts";
import { profile } from "./profile.ts";
import { relay } from "./relay.ts";

const DRAW_WAIT: SettleOptions = { firstMs: 300, quietMs: 200, limitMs: 1500 };
const MAX_SOCKET_PATH = 103;

export interface AttachedTerminal {
  /** Resolves when any restart has finished, so that the terminal will show the next message. */
  ready(): Promise<unknown>;
  atEmptyPrompt(): Promise<boolean>;
  promptHoldsCommand(command: string): Promise<boolean>;
}

let classify: ReturnType<typeof createClassifier> | undefined;

function viewOf(terminal: Terminal | null): View {
  if (!terminal) return { shows: "blank" };
  classify ??= createClassifier(profile);
  return classify({ text: terminal.text(), bright: terminal.text({ faint: false }), cols: terminal.size.cols });
}

/**
 * Keeps codex's terminal running on the session's thread. Resolves when the terminal shows the thread, or a dialog that
 * comes before it.
 */
export async function attachTerminal(
  context: LaunchContext,
  server: Server,
  channel: Channel,
  trustFlags: string[],
): Promise<AttachedTerminal> {
  const { signal, log } = context;
  const path = socketPath(context);
  const findPeer = peerFinder(path);
  let latestTerminal: Promise<Terminal> | undefined;
  let joined = Promise.withResolvers<void>();

  // A token would not protect the socket, because the agent's commands run as the same user and could read it. Instead,
  // the kernel tells us which process has connected.
  Deno.serve({ path, signal, onListen() {} }, async (request) => {
    const peer = findPeer();
    const terminal = await latestTerminal;
    if (peer === null || !(await ancestryOf(peer)).some(({ pid }) => pid === terminal?.pid)) {
      log(`Refused pid ${peer} on the terminal's socket`);
      return new Response("This socket is for the session's terminal alone.\n", { status: 403 });
    }
    const { socket, response } = Deno.upgradeWebSocket(request, { idleTimeout: 0 });
    relay(socket, channel, { greeting: server.greeting, log, onJoined: joined.resolve });
    return response;
  });

  const flags = ["--remote", `unix://${path}`, ...terminalFlags(server), ...trustFlags];
  const supervised = await keepTerminalRunning(context, {
    async open() {
      await channel.ensureThreadSaved(context.sessionId);
      joined = Promise.withResolvers();
      const command = [context.command[0]!, "resume", channel.state.current, ...flags];
      return await (latestTerminal = context.openTerminal(command, context.env));
    },
    async waitUntilShown(terminal, signal) {
      await Promise.race([joined.promise, terminal.until(() => /^\W*1\. /m.test(terminal.text()), signal)]);
      await terminal.settled(DRAW_WAIT);
    },
  });
  return {
    ready: supervised.ready,
    async atEmptyPrompt() {
      const view = viewOf(await supervised.ready());
      return view.shows === "ready" && view.draft === "";
    },
    promptHoldsCommand: async (command) => holdsCommand(viewOf(await supervised.ready()), command),
  };
}

/** Uses a temporary folder if the path in `scratch` is too long for a socket. Other users can access neither folder. */
function socketPath({ scratch, signal }: LaunchContext): string {
  const path = `${scratch}/tui`;
  if (new TextEncoder().encode(path).length <= MAX_SOCKET_PATH) return path;
  const dir = Deno.makeTempDirSync({ dir: "/tmp", prefix: "codemonkey-" });
  signal.addEventListener("abort", () => removeIfPresent(dir, { recursive: true }));
  return `${dir}/tui`;
}
