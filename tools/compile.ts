// Writes dist/codemonkey-<target>, a native executable. `deno compile` downloads its runtime, so this needs the
// internet. With --check, the Deno executable is used in place of that runtime: everything is embedded offline, and the
// result is discarded.
import { join } from "node:path";
import { SMALL_HEAP_FLAG } from "../lib/os/self.ts";
import { LICENSES_FILE } from "../lib/os/unpacked.ts";
import { ROOT, run, stageProgram } from "./stage.ts";

const check = Deno.args.includes("--check");
const stage = await stageProgram();
try {
  const output = check ? join(stage, "unusable") : join(ROOT, `dist/codemonkey-${Deno.build.target}`);
  Deno.mkdirSync(join(ROOT, "dist"), { recursive: true });
  // The executable is self-extracting, because node-pty's module and its helper program have to be real files.
  const options = ["-A", "--quiet", "--no-check", "--no-lock", "--node-modules-dir=manual", "--self-extracting"];
  const included = ["node_modules", "deno.json", LICENSES_FILE].flatMap((path) => ["--include", path]);
  await run([Deno.execPath(), "compile", ...options, SMALL_HEAP_FLAG, ...included, "--output", output, "main.ts"], {
    cwd: stage,
    env: check ? { DENORT_BIN: Deno.execPath() } : {},
  });
  console.log(check ? "The program compiles. Nothing was run." : output);
} finally {
  Deno.removeSync(stage, { recursive: true });
}
