// Handlers for OSC and DCS strings with a limit on their length. xterm's own would collect ten million characters.
import type xterm from "@xterm/headless";

interface Collector {
  start(): void;
  put(data: Uint32Array, start: number, end: number): void;
  end(success: boolean): boolean;
}

/** xterm's private API. */
interface Internals {
  _core: {
    _inputHandler: {
      _parser: {
        registerOscHandler(code: number, handler: Collector): void;
        registerDcsHandler(
          id: xterm.IFunctionIdentifier,
          handler: { hook: Collector["start"]; put: Collector["put"]; unhook: Collector["end"] },
        ): void;
      };
    };
  };
}

/** Receives null in place of a string that was too long. */
type Listener = (text: string | null) => void;

function collector(maxLength: number, listener: Listener): Collector {
  let text: string | null = "";
  return {
    start: () => void (text = ""),
    put(data, start, end): void {
      if (text === null || text.length + end - start > maxLength) text = null;
      else for (let at = start; at < end; at++) text += String.fromCodePoint(data[at]!);
    },
    end(success): boolean {
      if (success) listener(text);
      text = "";
      return true;
    },
  };
}

export function onOsc(terminal: xterm.Terminal, code: number, maxLength: number, listener: Listener): void {
  (terminal as unknown as Internals)._core._inputHandler._parser.registerOscHandler(
    code,
    collector(maxLength, listener),
  );
}

export function onDcs(
  terminal: xterm.Terminal,
  id: xterm.IFunctionIdentifier,
  maxLength: number,
  listener: Listener,
): void {
  const { start: hook, put, end: unhook } = collector(maxLength, listener);
  (terminal as unknown as Internals)._core._inputHandler._parser.registerDcsHandler(id, { hook, put, unhook });
}
