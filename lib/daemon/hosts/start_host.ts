// Starts host processes. A host can be started before its spec is known, so that it loads in parallel with a new
// daemon.
import { pathExists } from "../../os/files.ts";
import { guardianCommand, immediateSelfScript, type SpawnedService, spawnService } from "../../os/self.ts";
import { asSubreaper, EarlyStart } from "../../startup/mod.ts";
import type { Home } from "../../store/home.ts";

/** Hosts that were started early. An unused one is sent an empty spec, which makes it exit. */
const earlyHosts = new EarlyStart<SpawnedService>((host) => host(""));

function spawnHost(home: Home, id: string): SpawnedService {
  const options = { home: home.dir, log: home.daemon.log };
  const guardian = asSubreaper(guardianCommand(id), pathExists);
  return guardian
    ? spawnService('exec "$@"', guardian, options)
    : spawnService(immediateSelfScript(), ["__guard", id], options);
}

export function startHostEarly(home: Home, id: string): void {
  earlyHosts.keep(id, spawnHost(home, id));
}

/** Starts a host with the given spec, and resolves with the single line that it prints. */
export function startHost(home: Home, id: string, spec: string): Promise<string | null> {
  const host = earlyHosts.take(id) ?? spawnHost(home, id);
  return host(spec);
}
