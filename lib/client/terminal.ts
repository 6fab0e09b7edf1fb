import { settlesWithin } from "../core/async.ts";
import type { Frame, Viewport } from "../core/frame.ts";
import { failure } from "../i18n/failure.ts";
import { Connection } from "../rpc/connection.ts";
import type { FromViewer, HostApi } from "../rpc/host_api.ts";
import { PROTOCOL, unlessDisconnected } from "../rpc/wire.ts";
import type { Client } from "./client.ts";

const LEAVE_MS = 500;

export interface ViewOptions {
  viewport: Viewport;
  readOnly: boolean;
  /** Sizes the session at once, unless another viewer has. Otherwise that happens with the first key. */
  takeSize: boolean;
  onFrame(frame: Frame): void;
}

export interface TerminalView {
  /** Resolves when the session has ended, or the view is closed. Rejects when the host refuses it. */
  done: Promise<void>;
  type(input: string): void;
  /** Changes the viewport. The next frame is a whole one. */
  look(viewport: Viewport): void;
  /** Closes the view once the host has all that was typed. */
  leave(): Promise<void>;
  /** Whether it was this side that ended the view. */
  left: boolean;
  close(): void;
}

/** Looks at a running session's terminal. It goes straight to the host, so keys echo quickly and no daemon is needed. */
export async function viewTerminal(
  client: Client,
  sessionId: string,
  { onFrame, ...params }: ViewOptions,
): Promise<TerminalView> {
  const host = await Connection.dial<HostApi>(client.home.session(sessionId).socket).catch(unlessDisconnected);
  if (!host) throw failure("failed", "sessionEnded", sessionId);
  if (host.hello.protocol !== PROTOCOL) {
    host.close();
    throw failure("failed", "otherProtocol", sessionId, host.hello.version);
  }
  host.onNotification = (frame) => onFrame(frame as Frame);
  const done = host.call("view", params).catch(unlessDisconnected).finally(() => host.close()).then(() => undefined);
  // A lost connection ends `done`, which is where it is reported.
  const tell = (message: FromViewer): void => void host.notify("viewer", message).catch(unlessDisconnected);
  const view: TerminalView = {
    done,
    left: false,
    type: (input) => tell({ input }),
    look: (viewport) => tell({ viewport }),
    async leave() {
      view.left = true;
      tell({ leave: true });
      // A program that reads no input keeps the host from ever getting to that message.
      await settlesWithin(done, LEAVE_MS);
      host.close();
    },
    close() {
      view.left = true;
      host.close();
    },
  };
  return view;
}
