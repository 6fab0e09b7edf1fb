import { SERVICE_MARK, SESSION_MARK } from "./self.ts";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The session that its environment names. */
  sessionMark: string | null;
  /** The home that it serves, if it is one of our background processes. */
  serviceMark: string | null;
}

/** Every running process that this user can see. Zombies are dead, and left out. */
export function listProcesses(): Promise<ProcessInfo[]> {
  return Deno.build.os === "linux" ? Promise.resolve(fromProc()) : fromPs();
}

/** Sends a signal to a process that may just have ended. Returns false when it is not ours to signal. */
export function signalProcess(pid: number, signal: Deno.Signal): boolean {
  try {
    Deno.kill(pid, signal);
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return false;
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  return true;
}

function readProc(pid: string, file: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${file}`);
  } catch {
    // It has ended since the listing, or it is another user's.
    return "";
  }
}

function fromProc(): ProcessInfo[] {
  return Array.from(Deno.readDirSync("/proc")).flatMap(({ name }) => {
    const stat = /^\d+$/.test(name) ? readProc(name, "stat") : "";
    // The program's name comes first, in brackets, and can hold anything.
    const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (!stat || state === "Z" || state === "X") return [];
    const env = readProc(name, "environ").split("\0");
    const value = (key: string): string | null =>
      env.find((pair) => pair.startsWith(`${key}=`))?.slice(key.length + 1) ?? null;
    const marks = { sessionMark: value(SESSION_MARK), serviceMark: value(SERVICE_MARK) };
    return [{ pid: Number(name), parent: Number(parent), group: Number(group), ...marks }];
  });
}

async function fromPs(): Promise<ProcessInfo[]> {
  // -E appends the environment to the command line.
  const args = ["-axwwE", "-o", "pid=,ppid=,pgid=,stat=,command="];
  const { stdout } = await new Deno.Command("/bin/ps", { args }).output();
  return new TextDecoder().decode(stdout).split("\n").flatMap((line) => {
    const [, pid, parent, group, state] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S)/.exec(line) ?? [];
    if (!pid || state === "Z") return [];
    const value = (key: string): string | null => new RegExp(` ${key}=(.*?)(?= \\w+=|$)`).exec(line)?.[1] ?? null;
    const marks = { sessionMark: value(SESSION_MARK), serviceMark: value(SERVICE_MARK) };
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), ...marks }];
  });
}
