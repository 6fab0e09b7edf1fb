import { namesIn } from "../files.ts";
import { SERVICE_MARK, SESSION_MARK } from "../self.ts";

/** The unit of the times in /proc. */
const TICK_MS = 10;

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The session id in the process's `SESSION_MARK` environment variable. */
  sessionMark: string | null;
  /** The home folder in the process's `SERVICE_MARK` variable, which only CodeMonkey's background processes have. */
  serviceMark: string | null;
}

/** Lists every running process that this user can see. Zombies are left out. */
export async function listProcesses(): Promise<ProcessInfo[]> {
  if (Deno.build.os !== "linux") return await fromPs();
  return namesIn("/proc").filter((name) => /^\d+$/.test(name)).flatMap((name) => fromProc(Number(name)) ?? []);
}

/** Returns the command line of every process that this user can see. */
export async function commandLines(): Promise<string[]> {
  if (Deno.build.os !== "linux") return (await ps("-axww", "-o", "command=")).split("\n");
  return namesIn("/proc").filter((name) => /^\d+$/.test(name)).map((name) => readProc(Number(name), "cmdline"));
}

/** Returns a process, its parent, its grandparent and so on. The list is empty if the process has ended. */
export async function ancestryOf(pid: number): Promise<ProcessInfo[]> {
  const table = Deno.build.os === "linux" ? null : await fromPs();
  const find = (wanted: number): ProcessInfo | undefined =>
    table ? table.find((info) => info.pid === wanted) : fromProc(wanted);
  const ancestry: ProcessInfo[] = [];
  for (let info = find(pid); info; info = info.parent > 0 ? find(info.parent) : undefined) ancestry.push(info);
  return ancestry;
}

export interface Activity {
  parent: number;
  group: number;
  /** Whether the process is stopped by a signal such as SIGSTOP. */
  stopped: boolean;
  /** Whether the process is on a processor or waiting for one. */
  running: boolean;
  /** The CPU time that the process has used. */
  cpuMs: number;
}

/** Returns undefined if the process has ended. */
export async function activityOf(pid: number): Promise<Activity | undefined> {
  if (Deno.build.os !== "linux") return parseActivity(await ps("-o", "ppid=,pgid=,stat=,time=", "-p", `${pid}`));
  const [state, parent, group, ...rest] = statOf(pid) ?? [];
  if (!state) return undefined;
  const cpuMs = (Number(rest[8]) + Number(rest[9])) * TICK_MS;
  return { parent: Number(parent), group: Number(group), stopped: state === "T", running: state === "R", cpuMs };
}

/** Reads a line of macOS's `ps`, which gives the time as minutes and seconds. */
export function parseActivity(line: string): Activity | undefined {
  const [, parent, group, state, minutes, seconds] = /^\s*(\d+)\s+(\d+)\s+(\S)\S*\s+(\d+):([\d.]+)/.exec(line) ?? [];
  if (!state || state === "Z") return undefined;
  const cpuMs = (Number(minutes) * 60 + Number(seconds)) * 1000;
  return { parent: Number(parent), group: Number(group), stopped: state === "T", running: state === "R", cpuMs };
}

/** Sends a signal to a process that may just have ended. Returns false if permission is denied. */
export function signalProcess(pid: number, signal: Deno.Signal): boolean {
  try {
    Deno.kill(pid, signal);
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return false;
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  return true;
}

function readProc(pid: number, file: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${file}`);
  } catch {
    // The process has ended since it was listed, or it belongs to another user.
    return "";
  }
}

/** Returns the fields of a live process's `stat` file, starting with its state. */
function statOf(pid: number): string[] | undefined {
  const stat = readProc(pid, "stat");
  // The program's name comes before the state, in parentheses, and can contain any character.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return !stat || fields[0] === "Z" || fields[0] === "X" ? undefined : fields;
}

function fromProc(pid: number): ProcessInfo | undefined {
  const [state, parent, group] = statOf(pid) ?? [];
  if (!state) return undefined;
  const env = readProc(pid, "environ").split("\0");
  const value = (key: string): string | null =>
    env.find((pair) => pair.startsWith(`${key}=`))?.slice(key.length + 1) ?? null;
  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    sessionMark: value(SESSION_MARK),
    serviceMark: value(SERVICE_MARK),
  };
}

async function ps(...args: string[]): Promise<string> {
  const { stdout } = await new Deno.Command("/bin/ps", { args, env: { LC_NUMERIC: "C" } }).output();
  return new TextDecoder().decode(stdout);
}

async function fromPs(): Promise<ProcessInfo[]> {
  // -E appends the environment to the command line, except for the system's own programs.
  return parsePs(await ps("-axwwE", "-o", "pid=,ppid=,pgid=,stat=,command="));
}

export function parsePs(output: string): ProcessInfo[] {
  const table = output.split("\n").flatMap((line) => {
    const [, pid, parent, group, state] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S)/.exec(line) ?? [];
    if (!pid || state === "Z") return [];
    const value = (key: string): string | null => new RegExp(` ${key}=(.*?)(?= \\w+=|$)`).exec(line)?.[1] ?? null;
    const marks = { sessionMark: value(SESSION_MARK), serviceMark: value(SERVICE_MARK) };
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), ...marks }];
  });
  // A guardian is the system's `sh`, whose environment is hidden. It is recognised by its host, which is its child and
  // is in its process group.
  const hosts = table.filter(({ serviceMark, parent, group }) => serviceMark !== null && parent === group);
  const guardians = new Map(hosts.map(({ parent, serviceMark }) => [parent, serviceMark]));
  return table.map((info) => ({ ...info, serviceMark: info.serviceMark ?? guardians.get(info.pid) ?? null }));
}
