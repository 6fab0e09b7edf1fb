// Makes a packed file: the launcher, which is a shell script, followed by an archive of the program.
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { ifPresent } from "../lib/os/files.ts";
import { BUNDLE_FOLDER, COUNT_FILE } from "../lib/os/unpacked.ts";
import { QUICK_COMMANDS, QUICK_ENTRY } from "./bundle.ts";
import { filesIn, ROOT, run, stageProgram } from "./stage.ts";
import { compactBundle } from "./startup/compact.ts";
import { prepareLazyImports } from "./startup/lazy_imports.ts";

/**
 * Returns the hash that names the unpacked folder. It depends only on the content, so a rebuild of the same sources
 * reuses the same folder.
 */
function hashOf(stage: string, target: string): string {
  const hash = createHash("sha256").update(`${Deno.version.deno} ${target}`);
  for (const path of filesIn(stage)) hash.update(`\0${path}\0`).update(Deno.readFileSync(join(stage, path)));
  return hash.digest("hex").slice(0, 16);
}

function launcherWith(values: Record<string, string>): Uint8Array {
  const template = Deno.readTextFileSync(join(ROOT, "tools/launcher.sh"));
  const all: Record<string, string> = { ...values, PAYLOAD_LINE: `${template.split("\n").length}` };
  return new TextEncoder().encode(template.replace(/@([A-Z_]+)@/g, (_, name: string) => all[name]!));
}

/**
 * Writes the file, unless it is up to date. With Deno inside, it needs nothing else and runs on this platform. Without,
 * it runs on every platform, and takes Deno from the npm package that is installed beside it.
 */
export async function writePackedFile(output: string, { withDeno }: { withDeno: boolean }): Promise<void> {
  const stage = await stageProgram();
  try {
    prepareLazyImports(stage);
    await compactBundle(stage);
    // The count includes the file that it is written to.
    const bundleFiles = `${filesIn(stage, BUNDLE_FOLDER).length + 1}`;
    Deno.writeTextFileSync(join(stage, COUNT_FILE), bundleFiles);
    Deno.copyFileSync(join(ROOT, "tools/settle.ts"), join(stage, "settle.ts"));
    const launcher = launcherWith({
      HASH: hashOf(stage, withDeno ? Deno.build.target : "any"),
      BUNDLE_FILES: bundleFiles,
      QUICK_COMMANDS: QUICK_COMMANDS.join(" | "),
      QUICK_ENTRY,
      HAS_DENO: `${withDeno}`,
      DENO_VERSION: Deno.version.deno,
    });
    if (ifPresent(() => Deno.readFileSync(output))?.subarray(0, launcher.length).toHex() === launcher.toHex()) return;

    if (withDeno) Deno.copyFileSync(Deno.execPath(), join(stage, "deno"));
    const names = Array.from(Deno.readDirSync(stage), ({ name }) => name);
    await writeArchive(join(stage, "payload.tgz"), stage, names);
    Deno.mkdirSync(dirname(output), { recursive: true });
    Deno.writeFileSync(`${output}.tmp`, launcher, { mode: 0o755 });
    Deno.writeFileSync(`${output}.tmp`, Deno.readFileSync(join(stage, "payload.tgz")), { append: true });
    Deno.renameSync(`${output}.tmp`, output);
  } finally {
    Deno.removeSync(stage, { recursive: true });
  }
}

/** Writes a gzipped tar of some of a folder's entries. */
export function writeArchive(output: string, folder: string, names: string[]): Promise<void> {
  // Without COPYFILE_DISABLE, tar on macOS adds a "._" file for every file.
  return run(["tar", "-czf", output, ...names], { cwd: folder, env: { COPYFILE_DISABLE: "1" } });
}
