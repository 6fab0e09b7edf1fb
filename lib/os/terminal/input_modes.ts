import type xterm from "@xterm/headless";
import { WHEEL_MODES } from "../../core/terminal/frame.ts";

const MOUSE_MODES = { none: "", x10: "9", vt200: "1000", drag: "1002", any: "1003" };
const MAX_KITTY_STACK = 16;
const ALL_KITTY_FLAGS = 31;

export interface InputModes {
  /** The escape sequences that set all the active modes which affect input. */
  sequences(): string;
  /** The active flags of the kitty keyboard protocol. */
  kittyFlags(): number;
  /** The level of xterm's modifyOtherKeys. */
  otherKeys(): number;
}

/** Tracks the modes that xterm does not expose. */
export function trackInputModes(terminal: xterm.Terminal): InputModes {
  let sgrMouse = false;
  let otherKeys = 0;
  let cursorStyle = 0;
  // The protocol gives each screen its own stack, so that a full-screen program cannot leave its flags behind.
  const stacks = { normal: [0], alternate: [0] };
  const kitty = (): number[] => stacks[terminal.buffer.active.type];
  const kittyFlags = (): number => (kitty().at(-1) ?? 0) & ALL_KITTY_FLAGS;
  // Each handler returns false, so that xterm handles the sequence as well.
  const on = (id: xterm.IFunctionIdentifier, handle: (params: number[]) => unknown): unknown =>
    terminal.parser.registerCsiHandler(id, (params) => (handle(params.map(Number)), false));
  on({ prefix: "?", final: "h" }, (modes) => sgrMouse ||= modes.includes(1006));
  on({ prefix: "?", final: "l" }, (modes) => sgrMouse &&= !modes.includes(1006));
  on({ prefix: ">", final: "m" }, ([resource, level = 0]) => resource === 4 && (otherKeys = level));
  on({ intermediates: " ", final: "q" }, ([style = 0]) => cursorStyle = style);
  on({ prefix: ">", final: "u" }, ([flags = 0]) => kitty().push(flags) > MAX_KITTY_STACK && kitty().shift());
  on({ prefix: "<", final: "u" }, ([count]) => kitty().splice(-(count || 1)));
  on({ prefix: "=", final: "u" }, ([flags = 0, how]) => {
    const now = kitty().pop() ?? 0;
    kitty().push(how === 2 ? now | flags : how === 3 ? now & ~flags : flags);
  });
  terminal.parser.registerEscHandler({ final: "c" }, () => {
    [sgrMouse, otherKeys, cursorStyle, stacks.normal, stacks.alternate] = [false, 0, 0, [0], [0]];
    return false;
  });

  const sequences = (): string => {
    const { modes, buffer } = terminal;
    // If the program does not use the mouse, the wheel scrolls back through the history.
    const wheel = modes.mouseTrackingMode === "none" && buffer.active.type === "normal" ? WHEEL_MODES : "";
    const set = [
      modes.applicationCursorKeysMode && "1",
      MOUSE_MODES[modes.mouseTrackingMode],
      modes.sendFocusMode && "1004",
      sgrMouse && "1006",
      modes.bracketedPasteMode && "2004",
    ];
    return wheel + set.map((mode) => mode ? `\x1b[?${mode}h` : "").join("") +
      (modes.applicationKeypadMode ? "\x1b=" : "") +
      (otherKeys ? `\x1b[>4;${otherKeys}m` : "") + (kittyFlags() ? `\x1b[=${kittyFlags()};1u` : "") +
      (cursorStyle ? `\x1b[${cursorStyle} q` : "");
  };
  return { sequences, kittyFlags, otherKeys: () => otherKeys };
}
