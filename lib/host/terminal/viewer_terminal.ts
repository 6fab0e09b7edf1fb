import { detachKeyFinder } from "../../core/terminal/detach_key.ts";
import { drawAttached } from "../../core/terminal/draw_attached.ts";
import { type Frame, RESET_MODES } from "../../core/terminal/frame.ts";
import { ifPresent } from "../../os/files.ts";
import { libc, openTerminal } from "../../os/libc.ts";
import { Descriptor } from "../../os/terminal/descriptor.ts";
import type { Device } from "../../protocol/view.ts";

const INPUT_BYTES = 64 * 1024;

/**
 * The terminal of an attached person. The host reads from it and draws on it directly, as a tmux server does. Going
 * through the attaching process would make a key's echo take 50% longer.
 */
export class ViewerTerminal {
  #descriptor: Descriptor;
  #modes = "";

  private constructor(fd: number, readonly readOnly: boolean) {
    this.#descriptor = new Descriptor(fd);
  }

  /** Returns null if this process cannot open the terminal, for example after `su`. */
  static open({ path, dev, ino }: Device, readOnly: boolean): ViewerTerminal | null {
    const info = ifPresent(() => Deno.statSync(path));
    const fd = info?.isCharDevice && info.dev === dev && info.ino === ino ? openTerminal(path) : null;
    return fd === null ? null : new ViewerTerminal(fd, readOnly);
  }

  draw(frame: Frame): Promise<void> {
    const { modes, output } = drawAttached(frame, this.readOnly);
    return this.#descriptor.write((modes === this.#modes ? "" : RESET_MODES + (this.#modes = modes)) + output);
  }

  /** Yields what the person types, until they press the detach key or the terminal hangs up. */
  async *keys(detachKeys: string[]): AsyncGenerator<string> {
    const descriptor = this.#descriptor;
    const findDetachKey = detachKeyFinder(detachKeys);
    const decoder = new TextDecoder();
    const buffer = new Uint8Array(INPUT_BYTES);
    while (!descriptor.hungUp) {
      await descriptor.untilReadable();
      if (descriptor.stopped) return;
      const input = decoder.decode(buffer.subarray(0, descriptor.readInto(buffer)), { stream: true });
      const at = findDetachKey(input);
      if (input && at !== 0) yield at < 0 ? input : input.slice(0, at);
      if (at >= 0) return;
    }
  }

  [Symbol.dispose](): void {
    this.#descriptor.stop();
    libc.close(this.#descriptor.fd);
  }
}
