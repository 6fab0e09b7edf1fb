// The program ends whole trees of processes, and if it is faulty it may take the wrong one. So it gets to see no other.
import { IS_LINUX } from "./platform.ts";

const SANDBOX_ROOT = "/tmp/cm";
/** The sandboxes are kept in memory, which saves a tenth of the tests' time. */
const MOUNT =
  `mkdir -p ${SANDBOX_ROOT} && command -p mount -t tmpfs tmpfs ${SANDBOX_ROOT} && export CODEMONKEY_TEST_ROOT=${SANDBOX_ROOT} TMPDIR=${SANDBOX_ROOT}`;

/**
 * Returns the command line that runs `command` in a process namespace of its own. A shell stays first there, to reap
 * orphans. With `offline`, the network has only the loopback interface.
 */
export function confined(command: string[], { offline = false } = {}) {
  const namespaces = ["--pid", "--fork", "--kill-child", "--mount-proc", ...offline ? ["--net"] : []];
  const script = `${MOUNT}; ${offline ? "ip link set lo up && " : ""}"$@"; exit $?`;
  return ["unshare", ...namespaces, ...Deno.uid() ? ["--map-root-user"] : [], "sh", "-c", script, "sh", ...command];
}

export function canConfine() {
  const [program, ...args] = confined(["true"]);
  return IS_LINUX && new Deno.Command(program, { args }).outputSync().success;
}
