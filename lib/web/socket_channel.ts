import { delay } from "../core/async.ts";
import { Disconnected, type Message } from "../protocol/messages.ts";
import { WebSocketChannel } from "../protocol/web_socket.ts";

/** A write waits while this much is unsent, so that a slow phone slows its streams instead of using up memory. */
const MAX_UNSENT_BYTES = 1024 * 1024;
/** A WebSocket has no event for a buffer that has emptied. */
const DRAIN_POLL_MS = 20;

/** The server's end of a browser's WebSocket. */
export class ServerChannel extends WebSocketChannel {
  override async write(message: Message): Promise<void> {
    await super.write(message);
    while (this.socket.bufferedAmount > MAX_UNSENT_BYTES) {
      if (!this.isOpen) throw new Disconnected("the socket was closed");
      await delay(DRAIN_POLL_MS);
    }
  }
}
