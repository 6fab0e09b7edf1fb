// Runs the packed program in a simulated process, in the way that `tools/launcher.sh` runs it in a real one.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launcherText, PACKED, unpackedFolder } from "../shared_cache.ts";
import { builtInsFor, globalsFor } from "./globals.ts";
import { runModule } from "./modules.ts";
import { type ProcessOptions, SimulatedProcess } from "./process.ts";
import { PEER_FUNCTIONS } from "./sockets.ts";

const TURNS_BEFORE_COMMAND = 4;
/** These guard against the unpacked folder being removed, which only tests of real processes do. */
const LEFT_OUT = ["ensureUnpacked", "holdProgramFolder", "keepPackedFileOpen"];
const REPLACED = { ...PEER_FUNCTIONS, ...Object.fromEntries(LEFT_OUT.map((name) => [name, () => () => {}])) };

function entryFor(command: string) {
  const [, quickCommands, quickEntry] = / in ([a-z |]+)\) cm_entry=(\S+)/.exec(launcherText());
  return quickCommands.split(" | ").includes(command) ? quickEntry : "main.ts";
}

export function runProgram(process: SimulatedProcess) {
  const { programDir, args } = process.options;
  const surroundings = { globals: globalsFor(process), builtIns: builtInsFor(process), replaced: REPLACED };
  return runModule(join(programDir, entryFor(args[0])), surroundings);
}

function launcherEnv(env: Record<string, string>, programDir: string) {
  const set = {
    CODEMONKEY_PACKED: PACKED,
    DENO_DIR: `${programDir}/cache`,
    DENO_NO_UPDATE_CHECK: "1",
    DENO_DISABLE_NODE_SHIM: "1",
  };
  const saved = Object.keys(set).map((name) => [`CODEMONKEY_SAVED_${name}`, name in env ? `=${env[name]}` : ""]);
  return { ...env, ...set, ...Object.fromEntries(saved) };
}

/** Starts `codemonkey` with some arguments. The result has the part of `Deno.ChildProcess` that tests use. */
export function simulateCommand({ env, cwd, ...rest }: Omit<ProcessOptions, "programDir">) {
  const [programDir, realCwd] = [unpackedFolder(), Deno.realPathSync(cwd)];
  const options = { ...rest, programDir, cwd: realCwd, env: launcherEnv({ ...env, PWD: realCwd }, programDir) };
  return new SimulatedProcess(options, async (process) => {
    // While a real command starts, other processes read what has just been sent to them. Each timer gives them a turn.
    for (let turn = 0; turn < TURNS_BEFORE_COMMAND; turn++) await sleep(1);
    await runProgram(process);
  }).asChild();
}
