import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** Puts a script on the sandbox's PATH. */
export function installProgram(cm: Sandbox, name: string, script: string) {
  const bin = join(cm.root, "bin");
  if (!cm.env.PATH.startsWith(bin)) cm.env.PATH = `${bin}:${cm.env.PATH}`;
  return cm.write(join(bin, name), `#!/bin/sh\n${script}\n`, 0o755);
}

/** Starts a session of the stand-in for opencode. */
export function startStandIn(cm: Sandbox, ...flags) {
  const server = join(import.meta.dirname, "fake_opencode.ts");
  if (!cm.exists(join(cm.root, "bin/opencode"))) {
    installProgram(cm, "opencode", `exec '${Deno.execPath()}' run -A --no-config '${server}'`);
  }
  return cm.json("start", "opencode", "--mode", "native", ...flags);
}
