// Unix sockets between simulated processes. The kernel would name the test as the peer of each, so these connections
// stay in memory. A simulated server also listens on a real socket, for real programs and for the test itself.
import { ChangeNotifier } from "../../../lib/core/async.ts";

/** About as much as the kernel holds for a reader that is not reading. */
const BUFFER_BYTES = 200_000;

/** The simulated servers, by the paths of their sockets. */
const listeners = new Map();

/** One end of a connection. It has the part of `Deno.Conn` that the program's own protocol uses. */
class Endpoint {
  peer: Endpoint;
  #changes: ChangeNotifier;
  #chunks = [];
  #unread = 0;
  #isClosed = false;

  constructor(readonly owner, changes: ChangeNotifier) {
    this.#changes = changes;
    owner.own(this);
  }

  async read(buffer: Uint8Array) {
    await this.#changes.until(() => this.#unread > 0 || this.#isClosed || this.peer.#isClosed);
    // As with a real socket, timers and other input get a turn before the data is handled.
    await new Promise(setImmediate);
    if (this.#isClosed) throw new Deno.errors.BadResource("the connection is closed");
    if (!this.#unread) return null;
    let count = 0;
    while (this.#chunks.length && count < buffer.length) {
      const chunk = this.#chunks.shift();
      const part = chunk.subarray(0, buffer.length - count);
      buffer.set(part, count);
      count += part.length;
      if (part.length < chunk.length) this.#chunks.unshift(chunk.subarray(part.length));
    }
    this.#unread -= count;
    this.#changes.notify();
    return count;
  }

  async write(bytes: Uint8Array) {
    const { peer } = this;
    const canGoOn = () => peer.#unread < BUFFER_BYTES || this.#isClosed || peer.#isClosed;
    if (!canGoOn()) await this.#changes.until(canGoOn);
    if (this.#isClosed || peer.#isClosed) throw new Deno.errors.BrokenPipe("the connection is closed");
    const chunk = bytes.slice(0, BUFFER_BYTES);
    peer.#chunks.push(chunk);
    peer.#unread += chunk.length;
    this.#changes.notify();
    return chunk.length;
  }

  close() {
    this.#isClosed = true;
    this.#changes.notify();
  }

  [Symbol.dispose]() {
    this.close();
  }
}

class Listener {
  /** The pid of the simulated process that the last accepted connection is from, or null if a real one made it. */
  lastPeer = null;
  #real: Deno.Listener;
  /** The kernel's next connection: the wait for it, and then its outcome. */
  #accepting = null;
  #accepted = null;
  #waiting: Endpoint[] = [];
  #changes = new ChangeNotifier();

  constructor(readonly owner, readonly path: string) {
    this.#real = Deno.listen({ transport: "unix", path });
    owner.own(this);
    listeners.set(path, this);
  }

  connect(client) {
    const changes = new ChangeNotifier();
    const [near, far] = [new Endpoint(client, changes), new Endpoint(this.owner, changes)];
    [near.peer, far.peer] = [far, near];
    this.#waiting.push(far);
    this.#changes.notify();
    return near;
  }

  async accept() {
    this.#accepting ??= Promise.allSettled([this.#real.accept()]).then(([outcome]) => {
      this.#accepted = outcome;
      this.#changes.notify();
    });
    await this.#changes.until(() => this.#accepted || this.#waiting.length);
    const outcome = this.#accepted;
    this.lastPeer = outcome ? null : this.#waiting[0].peer.owner.pid;
    if (!outcome) return this.#waiting.shift();
    this.#accepting = this.#accepted = null;
    if (outcome.reason) throw outcome.reason;
    return this.owner.own(outcome.value);
  }

  close() {
    if (listeners.get(this.path) === this) listeners.delete(this.path);
    for (const endpoint of this.#waiting.splice(0)) endpoint.close();
    this.#real.close();
  }
}

/** Returns `Deno.listen` and `Deno.connect` for a simulated process. */
export function socketFunctions(process) {
  return {
    listen: (options) =>
      options.path?.endsWith(".sock") ? new Listener(process, options.path) : process.own(Deno.listen(options)),
    async connect(options) {
      if (!listeners.has(options.path)) return process.own(await Deno.connect(options));
      // A socket whose file has been removed cannot be reached.
      Deno.statSync(options.path);
      return listeners.get(options.path).connect(process);
    },
  };
}

/** Substitutes for the functions of `lib/os/network/unix_peer.ts`, which ask the kernel. */
export const PEER_FUNCTIONS = {
  listenerPidOf: (original) => (path) => listeners.get(path)?.owner.pid ?? original(path),
  peerFinder: (original) => (path) => {
    const [listener, findReal] = [listeners.get(path), original(path)];
    return () => listener?.lastPeer ?? findReal();
  },
};
