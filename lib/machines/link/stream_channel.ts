import { ChangeNotifier } from "../../core/async.ts";
import { LineSplitter } from "../../core/text/lines.ts";
import { type Channel, Disconnected, type Message } from "../../protocol/messages.ts";

const MAX_LINE_LENGTH = 64 * 1024 * 1024;

/** Sends and receives JSON-RPC messages on a pair of pipes. It reads ahead, so that it knows when it last heard anything. */
export class StreamChannel implements Channel {
  isClosed = false;
  #heardAt = performance.now();
  #lines: string[] = [];
  #arrived = new ChangeNotifier();
  #writer: WritableStreamDefaultWriter<Uint8Array>;
  #encoder = new TextEncoder();
  #onClose: () => void;

  constructor(input: ReadableStream<Uint8Array>, output: WritableStream<Uint8Array>, onClose: () => void) {
    this.#writer = output.getWriter();
    this.#onClose = onClose;
    this.#read(input);
  }

  get silentMs(): number {
    return performance.now() - this.#heardAt;
  }

  async readLine(): Promise<string> {
    if (!this.#lines.length) await this.#arrived.until(() => this.#lines.length > 0 || this.isClosed);
    const line = this.#lines.shift();
    if (line === undefined) throw new Disconnected("the link was closed");
    return line;
  }

  async write(message: Message): Promise<void> {
    if (this.isClosed) throw new Disconnected("the link was closed");
    await this.#writer.write(this.#encoder.encode(`${JSON.stringify(message)}\n`)).catch((cause) => {
      throw new Disconnected("the link was lost", { cause });
    });
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.#arrived.notify();
    this.#writer.close().catch(() => "the other end has gone");
    this.#onClose();
  }

  async #read(input: ReadableStream<Uint8Array>): Promise<void> {
    const splitter = new LineSplitter();
    try {
      for await (const chunk of input) {
        if (this.isClosed || splitter.partial.length > MAX_LINE_LENGTH) break;
        this.#heardAt = performance.now();
        for (const line of splitter.push(chunk)) this.#lines.push(line);
        this.#arrived.notify();
      }
    } catch {
      // A pipe that breaks means the same as one that ends.
    }
    this.close();
  }
}
