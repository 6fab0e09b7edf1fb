// Makes /proc show the simulated processes, and shows each as the parent of the real programs that it has started.
import { ifPresent } from "../../../lib/os/files.ts";
import { IS_LINUX } from "../platform.ts";

/** Linux gives out no pid as high as this, so a signal that is sent to a simulated process by mistake reaches nobody. */
const FIRST_PID = 5_000_000;

/** The simulated processes that are running, by pid. */
export const running = new Map();
/** For the pid of a real child of the test, the pid of the simulated process that started it. */
export const starters = new Map();
let nextPid = FIRST_PID;

export function newPid() {
  return nextPid++;
}

export function isSimulated(pid: number) {
  return Math.abs(pid) >= FIRST_PID;
}

/** A process whose parent has ended is adopted by init. */
export function pidOrInit(parent: number) {
  return running.has(parent) ? parent : 1;
}

/** A program that `setsid` starts gets a group of its own only after a moment. */
function isInTestsGroup(pid: number) {
  return ifPresent(() => statOf(pid))?.group === statOf(Deno.pid).group;
}

/** `Deno.kill`, for real and simulated processes alike. */
export function kill(pid: number, signal: Deno.Signal) {
  const targets = running.values().filter((process) => process.pid === pid || process.group === -pid).toArray();
  for (const target of targets) target.kill(signal);
  if (!targets.length) Deno.kill(starters.has(-pid) && isInTestsGroup(-pid) ? -pid : pid, signal);
}

function fileOf({ pid, ppid, group, options }, name: string) {
  if (name === "environ") return Object.entries(options.env).map((pair) => `${pair.join("=")}\0`).join("");
  if (name === "cmdline") return ["codemonkey", ...options.args, ""].join("\0");
  if (name === "stat") return `${pid} (deno) S ${ppid} ${group}${" 0".repeat(40)}`;
  throw new Error(`A simulated process has no /proc/PID/${name}`);
}

/** `Deno.readTextFileSync`, with the simulation's changes to /proc. */
export function readText(path: string) {
  const [, pid, name] = IS_LINUX && /^\/proc\/(\d+)\/(\w+)$/.exec(path) || [];
  if (running.has(Number(pid))) return fileOf(running.get(Number(pid)), name);
  const text = Deno.readTextFileSync(path);
  const starter = name === "stat" && starters.get(Number(pid));
  return starter ? text.replace(new RegExp(`(?<=\\) \\S )${Deno.pid} `), `${pidOrInit(starter)} `) : text;
}

export function statOf(pid: number) {
  const [state, parent, group] = readText(`/proc/${pid}/stat`).split(") ").at(-1).split(" ");
  return { state, parent: Number(parent), group: Number(group) };
}

export function procEntries() {
  return [...Deno.readDirSync("/proc"), ...running.keys().map((pid) => ({ name: `${pid}`, isDirectory: true }))];
}
