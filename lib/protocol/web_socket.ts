import { ChangeNotifier } from "../core/async.ts";
import { type Channel, Disconnected, type Message } from "./messages.ts";

/** A channel over a WebSocket, with one message in each frame. A browser and the daemon both use it. */
export class WebSocketChannel implements Channel {
  /** The code with which the other side closed the socket. */
  closeCode: number | null = null;
  #lines: string[] = [];
  #changes = new ChangeNotifier();
  #isOpen = true;

  constructor(readonly socket: WebSocket) {
    socket.onopen = () => this.#changes.notify();
    socket.onmessage = ({ data }) => {
      if (this.#isOpen) this.#lines.push(String(data));
      this.#changes.notify();
    };
    socket.onclose = ({ code }) => {
      this.closeCode = code;
      this.close();
    };
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  async readLine(): Promise<string> {
    await this.#changes.until(() => this.#lines.length > 0 || !this.#isOpen);
    if (!this.#isOpen) throw new Disconnected("the socket was closed");
    return this.#lines.shift()!;
  }

  async write(message: Message): Promise<void> {
    await this.#changes.until(() => this.socket.readyState !== WebSocket.CONNECTING || !this.#isOpen);
    if (!this.#isOpen || this.socket.readyState !== WebSocket.OPEN) throw new Disconnected("the socket was closed");
    this.socket.send(JSON.stringify(message));
  }

  /** Takes effect at once: nothing more is read, even if the other side never confirms. */
  close(code = 1000): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.socket.close(code);
    this.#changes.notify();
  }
}
