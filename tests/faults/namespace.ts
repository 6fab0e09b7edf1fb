// The program ends whole trees of processes, and under faults it may take the wrong one. So it gets to see no other.

/** The command line that runs `command` in a process namespace of its own. A shell stays first there, to reap orphans. */
export function confined(...command: string[]) {
  const namespaces = ["--pid", "--fork", "--kill-child", "--mount-proc", ...Deno.uid() ? ["--map-root-user"] : []];
  return new Deno.Command("unshare", {
    args: [...namespaces, "sh", "-c", '"$@"; exit $?', "sh", ...command],
    stdout: "inherit",
    stderr: "inherit",
  });
}

export function canConfine() {
  return Deno.build.os === "linux" && confined("true").outputSync().success;
}
