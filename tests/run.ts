// Runs the test files that the arguments name, each batch of them in a PID namespace of its own where the system allows.
import { canConfine, confined } from "./support/namespace.ts";
import { SIMULATION_ENV } from "./support/simulation/mod.ts";
import { runTestFiles } from "./support/test_pool.ts";

/** These tests spend part of their time waiting for other processes, so more of them run than there are cores. */
const POOL = { jobsPerCore: 4, batchBytes: 30_000 };

const isConfined = canConfine();
const passed = await runTestFiles(Deno.args, POOL, (command) => {
  const [program, ...args] = isConfined ? confined(command) : command;
  return new Deno.Command(program, { args, stdin: "null", env: isConfined ? SIMULATION_ENV : {} });
});
Deno.exit(passed ? 0 : 1);
