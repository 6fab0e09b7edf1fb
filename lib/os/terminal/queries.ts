import type xterm from "@xterm/headless";
import { Buffer } from "node:buffer";
import { colourFor, type Colours, isDark } from "../../core/terminal/colours.ts";
import { onDcs, onOsc } from "./control_strings.ts";
import type { InputModes } from "./input_modes.ts";

const MAX_QUERY_LENGTH = 2048;
/** The mode in which a program is told when the terminal's colours change. */
const THEME_REPORTS = 2031;
const THEME_QUERY = 996;
/** The terminfo capabilities that a program can ask for (XTGETTCAP). `Ms` says that it can copy to the clipboard. */
const CAPABILITIES = new Map([
  ["TN", "xterm-256color"],
  ["Co", "256"],
  ["RGB", "8/8/8"],
  ["Ms", "\x1b]52;%p1%s;%p2%s\x07"],
]);

/**
 * Answers the queries that xterm's emulator leaves unanswered. None is passed on to a viewer: a program asks when it
 * starts, which is usually before anyone watches, and it waits only briefly.
 */
export class Queries {
  answersColours = true;
  #reply: (text: string) => void;
  #colours: Colours = {};
  #reportsTheme = false;
  /** The output that is being parsed. xterm does not tell a handler how exactly a query was spelled. */
  #output = "";

  constructor(terminal: xterm.Terminal, modes: InputModes, reply: (text: string) => void) {
    this.#reply = reply;
    const answer = (id: xterm.IFunctionIdentifier, to: (first: unknown) => string | false): unknown =>
      terminal.parser.registerCsiHandler(id, ([first]) => {
        const text = to(first);
        if (text) reply(text);
        return text !== false;
      });
    // To the parser, the answer "?0u" is the same as the query. A program that echoes its input would loop for ever.
    answer({ prefix: "?", final: "u" }, () => this.#output.includes("\x1b[?u") && `\x1b[?${modes.kittyFlags()}u`);
    answer({ prefix: "?", final: "m" }, (resource) => resource === 4 && `\x1b[>4;${modes.otherKeys()}m`);
    // With the name of the viewer's terminal, a program would use features such as graphics that are not passed on.
    answer({ prefix: ">", final: "q" }, (kind) => !kind && "\x1bP>|CodeMonkey\x1b\\");
    answer({ prefix: "?", final: "n" }, (kind) => kind === THEME_QUERY && this.#themeReport());
    answer(
      { prefix: "?", intermediates: "$", final: "p" },
      (mode) => mode === THEME_REPORTS && `\x1b[?${THEME_REPORTS};${this.#reportsTheme ? 1 : 2}$y`,
    );
    for (const final of "hl") {
      terminal.parser.registerCsiHandler({ prefix: "?", final }, (changed) => {
        if (changed.includes(THEME_REPORTS)) this.#reportsTheme = final === "h";
        return false;
      });
    }
    terminal.parser.registerEscHandler({ final: "c" }, () => this.#reportsTheme = false);

    onOsc(terminal, 4, MAX_QUERY_LENGTH, (text) => {
      for (const [, index] of text?.matchAll(/(?<![^;])(\d+);\?/g) ?? []) this.#answerColour(`4;${Number(index)}`);
    });
    for (const code of [10, 11, 12]) {
      // Each further parameter stands for the next code.
      onOsc(terminal, code, MAX_QUERY_LENGTH, (text) => {
        text?.split(";", 3).forEach((value, offset) => value === "?" && this.#answerColour(`${code + offset}`));
      });
    }
    onDcs(terminal, { intermediates: "+", final: "q" }, MAX_QUERY_LENGTH, (text) => {
      for (const hex of text?.split(";").filter((name) => /^([\da-f]{2})+$/i.test(name)) ?? []) {
        const value = CAPABILITIES.get(Buffer.from(hex, "hex").toString());
        // The name of an unknown capability is not repeated, so that output cannot choose what is typed.
        reply(value ? `\x1bP1+r${hex}=${Buffer.from(value).toString("hex")}\x1b\\` : "\x1bP0+r\x1b\\");
      }
    });
  }

  /** Must be called with each piece of output before it is parsed. */
  beforeParsing(text: string): void {
    this.#output = this.#output.slice(-3) + text;
  }

  /** Takes over a terminal's colours. A program that asked to be told is told when the background has changed. */
  setColours(colours: Colours): void {
    const background = colourFor("11", this.#colours);
    this.#colours = { ...this.#colours, ...colours };
    if (this.#reportsTheme && background !== colourFor("11", this.#colours)) this.#reply(this.#themeReport());
  }

  #themeReport(): string {
    return `\x1b[?997;${isDark(this.#colours) ? 1 : 2}n`;
  }

  #answerColour(code: string): void {
    const colour = this.answersColours && colourFor(code, this.#colours);
    // The answer ends as the query did.
    if (colour) this.#reply(`\x1b]${code};${colour}${this.#output.includes("?\x07") ? "\x07" : "\x1b\\"}`);
  }
}
