// Lets a person's browser reach the servers that confined commands run on the session's own loopback.
import type { DevServer } from "../../core/session/session.ts";
import { readLines } from "../../worktree/git/disk.ts";
import { acceptEach, copyBothWays, send } from "./sockets.ts";

const LISTENING = "0A";
const MAX_SERVERS = 32;

/** Returns the TCP ports that are listened on in a process's network namespace. Only Linux has this list. */
export function listeningPorts(pid: string): number[] {
  const ports = ["tcp", "tcp6"].flatMap((table) => readLines(`/proc/${pid}/net/${table}`)).flatMap((line) => {
    const [, local = "", , state] = line.trim().split(/\s+/);
    return state === LISTENING ? [parseInt(local.split(":")[1]!, 16)] : [];
  });
  return [...new Set(ports)].sort((a, b) => a - b);
}

export class DevServers {
  /** A listener stays open when its server stops, so that the URL is the same after a restart. */
  #listeners = new Map<number, Deno.TcpListener>();
  #relay: string;

  /** `relay` is the socket through which connections enter the box. */
  constructor(relay: string) {
    this.#relay = relay;
  }

  /** Gives each of the box's ports a port on the machine's loopback. */
  expose(ports: number[]): DevServer[] {
    return ports.slice(0, MAX_SERVERS).map((port) => {
      if (!this.#listeners.has(port)) this.#listeners.set(port, this.#listenFor(port));
      return { port, url: `http://127.0.0.1:${this.#listeners.get(port)!.addr.port}/` };
    });
  }

  close(): void {
    for (const listener of this.#listeners.values()) listener.close();
    this.#listeners.clear();
  }

  #listenFor(port: number): Deno.TcpListener {
    const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    acceptEach(listener, async (client) => {
      using server = await Deno.connect({ transport: "unix", path: this.#relay });
      await send(server, Uint8Array.of(port >> 8, port & 0xff));
      await copyBothWays(client, server);
    });
    return listener;
  }
}
