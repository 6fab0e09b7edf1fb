// The last released version, built from this repository's history.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../tools/stage.ts";
import { ROOT } from "./sandbox.ts";

export const RELEASE = { version: "0.1.0", commit: "e82fdbe" };

/** A shallow clone, or a copy without its history, lacks the commit. */
export function hasRelease() {
  const args = ["cat-file", "-e", `${RELEASE.commit}^{commit}`];
  return new Deno.Command("git", { args, cwd: ROOT }).outputSync().success;
}

/**
 * Returns the path of the packed file, which is built once. It has a `node_modules` of its own, because its build removes
 * the packages that it does not know, which other tests are using.
 */
export async function buildRelease() {
  const dir = join(ROOT, "dist", `release-${RELEASE.version}`);
  const file = join(dir, "dist/codemonkey");
  if (existsSync(file)) return file;
  if (existsSync(dir)) Deno.removeSync(dir, { recursive: true });
  Deno.mkdirSync(dir, { recursive: true });
  await run(["git", "archive", "--output", join(dir, "source.tar"), RELEASE.commit]);
  await run(["tar", "-xf", "source.tar"], { cwd: dir });
  const pack = ["run", "-A", "tools/pack.ts"];
  await run([Deno.execPath(), ...pack], { cwd: dir, env: { GZIP: "-1" }, stdout: "null", stderr: "null" });
  return file;
}
