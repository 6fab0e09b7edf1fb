// Real agents are cut off from the machine as in their tests: an empty environment, a network with loopback only, and a
// process namespace that ends with the measurement.
import { join } from "node:path";
import { CACHE, installAgents } from "../support/install_agents.ts";
import { linesOf } from "../support/lines.ts";
import { confined } from "../support/namespace.ts";
import { ROOT } from "../support/sandbox.ts";

/** Returns a measurement that runs the function `name` of this folder's `file` in such a namespace. */
export function isolated(file: string, name: string) {
  return async function* () {
    const PATH = [...await installAgents(), "/usr/bin", "/bin", "/usr/sbin"].join(":");
    // The sandboxes are kept on disk, as a user's files are.
    const command = ["env", "-u", "CODEMONKEY_TEST_ROOT", Deno.execPath(), "run", "-A", import.meta.filename];
    const [program, ...args] = confined([...command, file, name], { offline: true });
    const { DENO_DIR = join(CACHE, "deno"), AGENTS } = Deno.env.toObject();
    const env = { PATH, DENO_DIR, ...AGENTS && { AGENTS } };
    const child = new Deno.Command(program, { args, cwd: ROOT, clearEnv: true, env, stdout: "piped" }).spawn();
    for await (const line of linesOf(child.stdout)) yield JSON.parse(line);
    if (!(await child.status).success) throw new Error(`The measurement "${name}" failed`);
  };
}

if (import.meta.main) {
  const [file, name] = Deno.args;
  for await (const row of (await import(`./${file}`))[name]()) console.log(JSON.stringify(row));
  Deno.exit(0);
}
