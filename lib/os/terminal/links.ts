import type xterm from "@xterm/headless";
import { onOsc } from "./control_strings.ts";

const MAX_LINKS = 1000;
const MAX_LINK_LENGTH = 2048;
/** A click on any other scheme could start an arbitrary program. */
const SAFE_ADDRESS = /^(https?:\/\/|file:\/\/|mailto:)\P{C}+$/iu;

/** xterm's private API: the attributes of a cell, or of the characters that are printed next. */
interface Attributes {
  extended: { urlId: number; clone(): Attributes["extended"] };
  hasExtendedAttrs(): number;
  updateExtended(): void;
}

/** Returns the OSC 8 sequence that starts the link which a cell is part of, or "". */
export type LinkOf = (cell: xterm.IBufferCell) => string;

export const END_LINK = "\x1b]8;;\x1b\\";

/** Keeps the most recent hyperlinks (OSC 8). xterm's own handler would keep every link, with a marker for each row. */
export function trackLinks(terminal: xterm.Terminal): LinkOf {
  const input = (terminal as unknown as { _core: { _inputHandler: { _curAttrData: Attributes } } })._core._inputHandler;
  const addresses = new Map<number, string>();
  const ids = new Map<string, number>();
  let lastId = 0;

  const idOf = (address: string): number => {
    if (ids.has(address)) return ids.get(address)!;
    ids.set(address, ++lastId);
    addresses.set(lastId, address);
    ids.delete(addresses.get(lastId - MAX_LINKS) ?? "");
    addresses.delete(lastId - MAX_LINKS);
    return lastId;
  };
  onOsc(terminal, 8, MAX_LINK_LENGTH, (text) => {
    const address = text?.slice(text.indexOf(";") + 1) ?? "";
    const attributes = input._curAttrData;
    attributes.extended = attributes.extended.clone();
    // Only printable ASCII is kept, so nothing in an address can end the sequence that it is drawn in.
    attributes.extended.urlId = SAFE_ADDRESS.test(address) ? idOf(address.replace(/[^!-~]/gu, encodeURIComponent)) : 0;
    attributes.updateExtended();
  });

  return (cell) => {
    const attributes = cell as unknown as Attributes;
    const address = attributes.hasExtendedAttrs() && addresses.get(attributes.extended.urlId);
    // The id tells a terminal that the parts of a link on several rows belong together.
    return address ? `\x1b]8;id=${attributes.extended.urlId};${address}\x1b\\` : "";
  };
}
