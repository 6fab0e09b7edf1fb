// Signals in a process that a person may have started with `nohup`. Deno takes over SIGHUP at the first listener for
// any signal, or else half a second after it starts, and then lets it end a process that was told to ignore it.
import { ignoresHangUp } from "../libc.ts";

let isIgnored: boolean | undefined;

/** Returns whether SIGHUP is ignored, and keeps it so. The first call has to come before Deno takes the signal over. */
export function keepHangUpIgnored(): boolean {
  if (isIgnored === undefined && (isIgnored = ignoresHangUp())) Deno.addSignalListener("SIGHUP", () => {});
  return isIgnored;
}

/** Listens for a signal, unless it is a hang-up that is to be ignored. */
export function onSignal(signal: Deno.Signal, listener: () => void): void {
  if (!keepHangUpIgnored() || signal !== "SIGHUP") Deno.addSignalListener(signal, listener);
}
