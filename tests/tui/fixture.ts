import type { Sandbox } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";

export const DETACH = "\x1d";
export const pasted = (text: string) => `\x1b[200~${text}\x1b[201~`;
export const click = (x: number, y: number) => `\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${x + 1};${y + 1}m`;
export const wheelUp = (y: number) => `\x1b[<64;5;${y + 1}M`;

/** A person at the console. Keys that come together are a paste, so each waits for what the one before it shows. */
export class ConsoleUser extends UserTerminal {
  constructor(cm: Sandbox, options = {}, args = ["tui"]) {
    super(cm, args, options);
  }

  get status() {
    return this.rows.at(-1);
  }

  get selectedTab() {
    const cells = Array.from({ length: this.xterm.cols }, (_, x) => this.cell(x, 0));
    return cells.filter((cell) => cell.getBgColor() === 25).map((cell) => cell.getChars()).join("").trim();
  }

  /** Whether the approval keys are highlighted, which happens once a key press would be accepted. */
  get canAnswer() {
    const y = this.rows.findIndex((row) => /^╰─.* n (deny|拒绝)/.test(row));
    return y >= 0 && Boolean(this.cell(3, y).isBold());
  }

  async hit(key: string, wanted: RegExp | (() => unknown)) {
    await this.press(key);
    await this.shows(wanted);
  }

  async answer(key: string, wanted: RegExp | (() => unknown)) {
    await this.shows(() => this.canAnswer);
    await this.hit(key, wanted);
  }

  /** Writes a message of one short line, and sends it. */
  async say(text: string, wanted: RegExp | (() => unknown)) {
    await this.hit("i", /Enter (send|queue it)/);
    await this.hit(text, () => this.rows.at(-3).startsWith(`│ ${text} `));
    await this.hit("Enter", wanted);
  }

  /** The cell at which a text of narrow characters begins. */
  cellAt(text: string) {
    const y = this.rows.findLastIndex((row) => row.includes(text));
    return this.cell(this.rows[y].indexOf(text), y);
  }
}
