const PERL = "/usr/bin/perl";
const PRCTL_SYSCALL = { x86_64: 157, aarch64: 167 }[Deno.build.arch];
const PR_SET_CHILD_SUBREAPER = 36;

/**
 * Returns a command line that runs `command` as a subreaper, without starting Deno for that one system call. A shell
 * cannot make the call, but Perl can. Returns null on a Linux that has no Perl. macOS has no subreapers.
 */
export function asSubreaper(command: string[], exists: (path: string) => boolean): string[] | null {
  if (Deno.build.os !== "linux") return command;
  const script = `syscall(${PRCTL_SYSCALL}, ${PR_SET_CHILD_SUBREAPER}, 1, 0, 0, 0); exec @ARGV`;
  return exists(PERL) ? [PERL, "-e", script, "--", ...command] : null;
}
