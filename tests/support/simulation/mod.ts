// This folder runs the packed program's code inside the test's own process. Starting Deno and compiling the program is
// most of what a command, a daemon or a host costs, and here that is done once. Each simulated process has its own
// modules, environment, folder, streams and pid. Files, git, terminals and other programs are real.
// This file decides what is simulated. A test whose subject is processes, signals, memory or the packed file itself
// begins with `using _ = realServices();` or `using _ = realProcesses();`.

/**
 * The test runner asks for the simulation, on Linux. A program that `CODEMONKEY_TESTED` names always runs as real
 * processes.
 */
const CAN_SIMULATE = Deno.env.has("CODEMONKEY_TEST_SIMULATE") && !Deno.env.has("CODEMONKEY_TESTED");

/** What a test runner adds to the tests' environment. */
export const SIMULATION_ENV = Deno.env.has("CODEMONKEY_TEST_REAL") ? {} : { CODEMONKEY_TEST_SIMULATE: "1" };

let chosen = "none";

/** Returns what is real in a sandbox that is created now: "none", "services" or "all". */
export function realnessNow() {
  return CAN_SIMULATE ? chosen : "all";
}

function choose(real: string) {
  const before = chosen;
  chosen = real;
  return { [Symbol.dispose]: () => void (chosen = before) };
}

/** Until the result is disposed of, new sandboxes have a real daemon and real hosts. Their commands are simulated. */
export function realServices() {
  return choose("services");
}

/** Until the result is disposed of, nothing is simulated in new sandboxes. */
export function realProcesses() {
  return choose("all");
}
