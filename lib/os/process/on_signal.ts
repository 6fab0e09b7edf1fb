import { ignoresHangUp } from "../libc.ts";

let survivesHangUp: boolean | undefined;

/**
 * Listens for a signal in a process that a person may have started with `nohup`. With its first listener for any
 * signal, Deno takes over SIGHUP too, and would let it end a process that was told to ignore it.
 */
export function onSignal(signal: Deno.Signal, listener: () => void): void {
  if (survivesHangUp === undefined && (survivesHangUp = ignoresHangUp())) Deno.addSignalListener("SIGHUP", () => {});
  if (signal !== "SIGHUP" || !survivesHangUp) Deno.addSignalListener(signal, listener);
}
