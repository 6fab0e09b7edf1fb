import type xterm from "@xterm/headless";
import { onOsc } from "./control_strings.ts";

/** In characters of base64. */
const MAX_COPY_LENGTH = 1024 * 1024;
const WRITE = /^[cpqs0-7]*;([A-Za-z\d+/]+={0,2})$/;

/** Reports what a program copies to the clipboard (OSC 52), in base64. Requests to read or clear it are dropped. */
export function onClipboardWrite(terminal: xterm.Terminal, listener: (base64: string) => void): void {
  onOsc(terminal, 52, MAX_COPY_LENGTH, (text) => {
    const [, base64] = WRITE.exec(text ?? "") ?? [];
    if (base64) listener(base64);
  });
}
