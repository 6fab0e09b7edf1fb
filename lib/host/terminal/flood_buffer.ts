/** Output is a flood once there is this much of it within `WINDOW_MS`. */
const FLOOD_LENGTH = 256 * 1024;
const WINDOW_MS = 50;
/** Output is held for at most two of a viewer's frames, and up to this many characters. */
const HOLD_MS = 50;
const MAX_HELD = 4 * 1024 * 1024;

/** Gathers a flood of output into large pieces, most of which the emulator can skip. Other output is not held up. */
export class FloodBuffer {
  #emulate: (text: string, isFlood: boolean) => Promise<void>;
  #window = { start: 0, length: 0, followsFlood: false };
  #held = "";
  #timer?: ReturnType<typeof setTimeout>;
  #emulating: Promise<void> | null = null;

  constructor(emulate: (text: string, isFlood: boolean) => Promise<void>) {
    this.#emulate = emulate;
  }

  /** Whether there is output that the screen does not show yet. */
  get isBehind(): boolean {
    return this.#held !== "" || this.#emulating !== null;
  }

  /** Resolves when more can be added. Calls must not overlap. */
  async add(text: string): Promise<void> {
    if (this.#emulating) await this.#emulating;
    if (!this.#isFlood(text.length) && !this.#held) return await this.#emulate(text, false);
    this.#held += text;
    if (this.#held.length >= MAX_HELD) return await this.flush();
    this.#timer ??= setTimeout(() => this.flush(), HOLD_MS);
  }

  /** Resolves once the emulator has had everything. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    const text = this.#held;
    [this.#timer, this.#held] = [undefined, ""];
    if (text) this.#emulating = this.#emulate(text, true).finally(() => this.#emulating = null);
    await this.#emulating;
  }

  #isFlood(added: number): boolean {
    const now = performance.now();
    const { start, length } = this.#window;
    if (now - start > WINDOW_MS) {
      this.#window = { start: now, length: 0, followsFlood: length >= FLOOD_LENGTH && now - start < 2 * WINDOW_MS };
    }
    return (this.#window.length += added) >= FLOOD_LENGTH || this.#window.followsFlood;
  }
}
