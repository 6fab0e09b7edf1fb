// The browser's transport. It keeps one WebSocket to the daemon, opens it again whenever it is lost, and repeats the
// calls that the loss interrupted. A call's `callId` makes it take effect once.
import { abortable, ChangeNotifier, settlesWithin } from "../../lib/core/async.ts";
import { Connection } from "../../lib/protocol/connection.ts";
import { Disconnected, ignoreDisconnect, PROTOCOL_VERSION } from "../../lib/protocol/messages.ts";
import type { CallOptions, Transport } from "../../lib/protocol/method.ts";
import {
  CLOSE_NOT_A_PERSON,
  CLOSE_UNPAIRED,
  type Credential,
  type DeviceApi,
  digestOf,
  serverProof,
} from "../../lib/protocol/web.ts";
import { WebSocketChannel } from "../../lib/protocol/web_socket.ts";
import { randomId } from "../parts/format.ts";
import { Value } from "../parts/value.ts";
import { credential, forgetCredential } from "./credential.ts";

const PING_EVERY_MS = 15_000;
const ANSWER_TIMEOUT_MS = 8000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

/** `outdated` means that the daemon has been upgraded beyond this page, and `refused` that it runs inside a session. */
export type Status = "connecting" | "online" | "reconnecting" | "refused" | "outdated";

async function signIn(channel: WebSocketChannel, { id, secret }: Credential): Promise<Connection<DeviceApi>> {
  const nonce = randomId(32);
  await channel.write({ method: "signIn", params: { id, nonce } });
  const { proof } = JSON.parse(await channel.readLine()).params;
  if (proof !== await serverProof(await digestOf(secret), nonce)) throw new Disconnected("this is not the daemon");
  await channel.write({ method: "secret", params: { secret } });
  return await Connection.open(channel);
}

export class SocketTransport implements Transport {
  readonly status = new Value<Status>("connecting");
  #connection: Connection<DeviceApi> | null = null;
  #channel: WebSocketChannel | null = null;
  #changes = new ChangeNotifier();
  /** Counts the signs that a connection may now be possible, each of which cuts a wait short. */
  #wakeUps = 0;

  constructor() {
    const wake = (): void => {
      this.#wakeUps++;
      this.#changes.notify();
      this.#ping();
    };
    credential.listen(() => (this.close(), wake()));
    addEventListener("online", wake);
    addEventListener("offline", wake);
    document.addEventListener("visibilitychange", wake);
    setInterval(() => this.#ping(), PING_EVERY_MS);
    this.#stayConnected();
  }

  async request(method: string, params: unknown, options: CallOptions): Promise<unknown> {
    while (true) {
      await this.#changes.until(() => this.#connection?.isOpen === true, options.signal);
      try {
        return await this.#connection!.request(method, params, options);
      } catch (error) {
        if (!(error instanceof Disconnected)) throw error;
      }
    }
  }

  /** Closes the present socket. Another is opened as long as there is a credential. */
  close(): void {
    this.#channel?.close();
  }

  /** After sleep or a change of network a socket can look open for minutes, and only a missing answer tells. */
  async #ping(): Promise<void> {
    const [connection, channel] = [this.#connection, this.#channel];
    if (!connection?.isOpen || !channel) return;
    const answered = connection.call("ping", { visible: !document.hidden }).catch(() => null);
    // The ping may be waiting behind a photo, so the socket is kept for as long as it makes progress.
    for (let unsent = channel.socket.bufferedAmount; !await settlesWithin(answered, ANSWER_TIMEOUT_MS);) {
      if (channel.socket.bufferedAmount >= unsent) return channel.close();
      unsent = channel.socket.bufferedAmount;
    }
  }

  async #stayConnected(): Promise<void> {
    for (let failures = 0;; failures++) {
      await this.#changes.until(() => credential.get() !== null);
      const [used, wakeUps] = [credential.get()!, this.#wakeUps];
      const channel = this.#channel = new WebSocketChannel(
        new WebSocket(`${location.origin.replace("http", "ws")}/socket`),
      );
      const connection = await abortable(signIn(channel, used), AbortSignal.timeout(ANSWER_TIMEOUT_MS))
        .catch(ignoreDisconnect).catch(console.warn);
      if (connection && connection.hello.protocol !== PROTOCOL_VERSION) return this.status.set("outdated");
      if (connection) {
        [this.#connection, failures] = [connection, 0];
        this.status.set("online");
        this.#changes.notify();
        this.#ping();
        await connection.closed;
      }
      channel.close();
      if (channel.closeCode === CLOSE_UNPAIRED) forgetCredential(used);
      this.status.set(
        channel.closeCode === CLOSE_NOT_A_PERSON
          ? "refused"
          : credential.get() === used
          ? "reconnecting"
          : "connecting",
      );
      const pause = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures);
      await this.#changes.within(pause, () => this.#wakeUps !== wakeUps);
    }
  }
}
