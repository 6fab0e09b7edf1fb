// Asks questions on the terminal. It stays in raw mode throughout, so a secret that is pasted early is not echoed either.
import { ChangeNotifier } from "../../../core/async.ts";
import { failure } from "../../../i18n/failure.ts";

const [CTRL_C, CTRL_D, CTRL_U] = ["\x03", "\x04", "\x15"];
/** What arrow keys send, and what a terminal puts around a paste. */
// deno-lint-ignore no-control-regex
const ESCAPE_SEQUENCE = /\x1b(\[[0-9;]*[~A-Za-z]|O[A-Z])/g;

export class TerminalQuestions implements Disposable {
  #keys: string[] = [];
  #changes = new ChangeNotifier();
  #interrupted = new AbortController();

  constructor(private readonly write: (text: string) => void) {
    Deno.stdin.setRaw(true);
    const interrupt = (): void => this.#interrupted.abort(failure("interrupted", "interrupted"));
    this.#readKeys().then(interrupt, interrupt);
  }

  /** Aborts on Ctrl-C, and when the terminal closes. */
  get signal(): AbortSignal {
    return this.#interrupted.signal;
  }

  /** Reads a line without showing it. */
  async secret(question: string): Promise<string> {
    this.write(question);
    const typed: string[] = [];
    for (let key; !/[\r\n]/.test(key = await this.#nextKey());) {
      if (key === "\x7f" || key === "\b") typed.pop();
      else if (key === CTRL_U) typed.length = 0;
      else if (key >= " ") typed.push(key);
    }
    this.write("\n");
    return typed.join("").trim();
  }

  /** Waits for y or n. Keys that were pressed before the question was shown do not answer it. */
  async confirm(question: string): Promise<boolean> {
    this.#keys = [];
    this.write(question);
    while (true) {
      const key = (await this.#nextKey()).toLowerCase();
      if (key !== "y" && key !== "n") continue;
      this.write(`${key}\n`);
      return key === "y";
    }
  }

  [Symbol.dispose](): void {
    Deno.stdin.setRaw(false);
  }

  async #nextKey(): Promise<string> {
    await this.#changes.until(() => this.#keys.length > 0, this.signal);
    return this.#keys.shift()!;
  }

  async #readKeys(): Promise<void> {
    const [decoder, buffer] = [new TextDecoder(), new Uint8Array(4096)];
    for (let count; (count = await Deno.stdin.read(buffer));) {
      const text = decoder.decode(buffer.subarray(0, count), { stream: true });
      if (text.includes(CTRL_C) || text.includes(CTRL_D)) return;
      this.#keys.push(...text.replace(ESCAPE_SEQUENCE, "").replaceAll("\r\n", "\r"));
      this.#changes.notify();
    }
  }
}
