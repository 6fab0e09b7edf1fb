// Node has no flock(2). But such a lock belongs to the open file, and not to a process. So a child that inherits the
// descriptor takes the lock, which then lasts until this process closes the file or dies. It is the same lock that the
// agent takes under Deno, so the two can share a home folder.
import { spawnSync } from "node:child_process";
import process from "node:process";
import { failure } from "../../i18n/failure.ts";

const [LOCK_SH, LOCK_EX, LOCK_NB] = [1, 2, 4];
/** The exit code of both commands if the lock is held. */
const HELD = 1;

/** Returns false if the lock is held and `wait` is false. */
export function lockFile(fd: number, { exclusive, wait }: { exclusive: boolean; wait: boolean }): boolean {
  const operation = (exclusive ? LOCK_EX : LOCK_SH) | (wait ? 0 : LOCK_NB);
  // Linux has flock(1), and macOS has Perl.
  const [program, ...args] = process.platform === "linux"
    ? ["flock", exclusive ? "-x" : "-s", ...wait ? [] : ["-n"], "0"]
    : ["perl", "-e", `exit(flock(STDIN, ${operation}) ? 0 : $!{EWOULDBLOCK} ? ${HELD} : 2)`];
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const { status, error, stderr } = spawnSync(program!, args, { stdio: [fd, "ignore", "pipe"], env });
  if (status !== 0 && status !== HELD) throw failure("failed", "cannotLock", error?.message ?? `${stderr}`.trim());
  return status === 0;
}
