import { ndJsonStream } from "@agentclientprotocol/sdk";
import { serve, type ServeOptions } from "./server.ts";

/** Above the largest message: 20 MiB of images in base64, or both sides of an edit to the largest file. */
export const FRAMING = { maxMessageBytes: 128 * 1024 * 1024 };

/** Serves the agent on this process's stdin and stdout, until stdin ends or a signal comes. */
export async function serveStdio(options: Omit<ServeOptions, "signal"> = {}): Promise<void> {
  // A library's stray line would break the protocol.
  console.log = console.info = console.debug = console.error;
  const stop = new AbortController();
  using listeners = new DisposableStack();
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
    const onSignal = (): void => stop.abort();
    Deno.addSignalListener(name, onSignal);
    listeners.defer(() => Deno.removeSignalListener(name, onSignal));
  }
  await serve(ndJsonStream(Deno.stdout.writable, Deno.stdin.readable, FRAMING), { ...options, signal: stop.signal });
}
