// Puts a terminal emulator on the page, for the live terminal and for the replay.
import { Terminal } from "@xterm/xterm";
import type { Size } from "../../lib/core/terminal/frame.ts";

export function openEmulator(parent: HTMLElement, { readOnly }: { readOnly: boolean }): Terminal {
  const terminal = new Terminal({
    fontFamily: getComputedStyle(parent).getPropertyValue("--mono"),
    fontSize: innerWidth < 600 ? 12 : 14,
    scrollback: 0,
    disableStdin: readOnly,
    minimumContrastRatio: 4.5,
    theme: { background: "#14161a", foreground: "#e6e6e6" },
    // A recording can have a link whose text hides its address.
    linkHandler: { activate(): void {} },
  });
  // Without this, the wheel would type arrow keys.
  terminal.attachCustomWheelEventHandler(() => false);
  terminal.open(parent);
  return terminal;
}

/** Returns how many cells fit in the emulator's parent, within the sizes that a session can have. */
export function fittingSize({ element, cols, rows }: Terminal): Size {
  const screen = element!.querySelector(".xterm-screen")!.getBoundingClientRect();
  const { clientWidth, clientHeight } = element!.parentElement!;
  return {
    cols: Math.max(20, Math.floor(clientWidth / (screen.width / cols))),
    rows: Math.max(5, Math.floor(clientHeight / (screen.height / rows))),
  };
}
