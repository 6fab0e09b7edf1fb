// The guardian is the host's parent: a shell that waits for the host, and ends the session's processes if the host
// dies. On Linux it also adopts the session's orphaned processes, so that no process can leave the tree by forking
// twice.
import { adoptOrphans, exec } from "../os/libc.ts";
import { killTree, ORPHAN_GRACE_MS } from "../os/process/process_tree.ts";
import { guardianCommand, SERVICE_MARK } from "../os/self.ts";

export function becomeGuardian([sessionId]: string[]): never {
  adoptOrphans();
  exec(guardianCommand(sessionId!));
}

export async function killLeftoverProcesses([sessionId]: string[]): Promise<void> {
  const home = Deno.env.get(SERVICE_MARK)!;
  await killTree({ sessionId: sessionId!, home, ancestors: [Deno.pid], sparesOtherHosts: true }, ORPHAN_GRACE_MS);
}
