import { settlesWithin } from "../core/async.ts";
import type { Frame, Viewport } from "../core/terminal/frame.ts";
import { Failure } from "../i18n/failure.ts";
import type { Params } from "../protocol/method.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import type { HistoryInput, ViewEnd, ViewerInput } from "../protocol/view.ts";
import { Client } from "./client.ts";

const LEAVE_TIMEOUT_MS = 500;

export interface ViewOptions extends Params<DaemonApi, "view"> {
  onFrame(frame: Frame): void;
}

export interface TerminalView {
  /** Resolves when the view has ended. Rejects if the view is refused. */
  done: Promise<ViewEnd>;
  type(input: string): void;
  /** Opens the terminal's history if necessary, and acts on the input there. */
  browse(input: HistoryInput): void;
  /** Changes the viewport. The next frame redraws all of it. */
  setViewport(viewport: Viewport): void;
  /** Closes the view after the host has received everything that was typed. */
  leave(): Promise<void>;
}

/** Opens a view of a running session's terminal. */
export async function viewTerminal(client: Client, { onFrame, ...params }: ViewOptions): Promise<TerminalView> {
  const opened = Promise.withResolvers<void>();
  const left = new AbortController();
  let send: ((input: ViewerInput) => Promise<void>) | undefined;
  const done = client.stream("view", params, {
    signal: left.signal,
    onItem: onFrame,
    onOpen(sendInput): void {
      send = sendInput;
      opened.resolve();
    },
  }).catch((error): ViewEnd => {
    if (left.signal.aborted) return "left";
    // The host was killed while the view was open.
    if (send && Failure.from(error).is("sessionEnded")) return "ended";
    throw error;
  });
  await Promise.race([opened.promise, done]);
  return {
    done,
    type: (input) => void send!({ input }),
    browse: (history) => void send!({ history }),
    setViewport: (viewport) => void send!({ viewport }),
    async leave() {
      send!({ leave: true });
      // The wait is limited because, if the session's program reads no input, the host never reaches the `leave`
      // message.
      await settlesWithin(done, LEAVE_TIMEOUT_MS);
      left.abort();
    },
  };
}
