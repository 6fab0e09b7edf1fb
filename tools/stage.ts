// Prepares the stage: a temporary folder with the files that every build ships. These are the bundled program, the
// parts of the npm packages that it loads, and their licences.
import { basename, dirname, join, relative } from "node:path";
import { LICENSES_FILE } from "../lib/os/unpacked.ts";
import { bundle, BUNDLED_PACKAGES } from "./bundle.ts";
import { gatherLicenses } from "./licenses.ts";
import { dependenciesOf, installedPackage, type Package, PROGRAM_PACKAGES, ROOT } from "./packages.ts";

export { ROOT };

/** This package is bundled, but the packages that are not bundled import it too. */
const BUNDLED_AND_SHIPPED = "zod";
/** Matches source maps, type declarations and Markdown files. Licence files are kept. */
const UNUSED_FILE = /\.(map|d\.[cm]?ts)$|^(?!licen[cs]e).*\.md$/i;
/** Package folders that are not shipped. blessed's examples even cause a stack overflow in `deno compile`. */
const UNUSED_FOLDERS = ["src", "example", "test"];
/** A second 6 MB copy of this package's code, which only bundlers use. */
const DUPLICATE_FOLDER = "@larksuiteoapi/node-sdk/es";
/** The packages whose code runs from their `src` folder, which therefore has to be shipped. */
const RUN_FROM_SOURCE = /^(debug|ecdsa-sig-formatter|opus-decoder|protobufjs|web-push|@wasm-audio-decoders\/common)$/;
const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];

/** Runs a build step, and stops the build if it fails. */
export async function run([program, ...args]: string[], options: Deno.CommandOptions = {}): Promise<void> {
  const { success, code } = await new Deno.Command(program!, { args, cwd: ROOT, ...options }).spawn().status;
  if (!success) throw new Error(`${basename(program!)} ${args[0]} failed with exit code ${code}`);
}

/** Returns the sorted paths of all files in the stage, or in one of its folders. */
export function filesIn(stage: string, folder = ""): string[] {
  return [...Deno.readDirSync(join(stage, folder))]
    .flatMap(({ name, isDirectory }) => isDirectory ? filesIn(stage, join(folder, name)) : [join(folder, name)])
    .sort();
}

export function copyTree(from: string, to: string, keep: (path: string) => boolean = () => true): void {
  if (!Deno.statSync(from).isDirectory) {
    Deno.mkdirSync(dirname(to), { recursive: true });
    return Deno.copyFileSync(from, to);
  }
  for (const { name } of Deno.readDirSync(from)) {
    if (keep(join(from, name))) copyTree(join(from, name), join(to, name), keep);
  }
}

/** Copies a package to `target`, and returns the packages that the copy needs. */
function copyPackage({ name, dir: source }: Package, target: string): Package[] {
  // Only node-pty's compiled modules are used. They are small, so every build has those of all platforms.
  if (name === "node-pty") {
    for (const part of ["LICENSE", "package.json", ...PLATFORMS.map((platform) => `prebuilds/${platform}`)]) {
      copyTree(join(source, part), join(target, part));
    }
    return [];
  }
  if (BUNDLED_PACKAGES.includes(name) && name !== BUNDLED_AND_SHIPPED && target.split("/node_modules/").length === 2) {
    copyTree(source, target, (path) => /^licen[cs]e/i.test(basename(path)));
    return [];
  }
  copyTree(
    source,
    target,
    (path) =>
      !UNUSED_FILE.test(basename(path)) && `${name}/${relative(source, path)}` !== DUPLICATE_FOLDER &&
      (RUN_FROM_SOURCE.test(name) || !UNUSED_FOLDERS.includes(relative(source, path))),
  );
  return dependenciesOf({ name, dir: source });
}

/**
 * Copies packages in npm's layout. Each goes into the top-level `node_modules`, unless another version is already
 * there. In that case it is nested in the package that depends on it.
 */
function copyPackages(names: string[], stage: string): void {
  const atTop = new Map<string, string>();
  const waiting = names.map((name) => ({ ...installedPackage(name), user: stage }));
  for (const { name, dir, user } of waiting) {
    if (atTop.get(name) === dir) continue;
    const target = join(atTop.has(name) ? user : stage, "node_modules", name);
    if (!atTop.has(name)) atTop.set(name, dir);
    waiting.push(...copyPackage({ name, dir }, target).map((needed) => ({ ...needed, user: target })));
  }
}

/** Copies the program into a new temporary folder, and returns the folder's path. The caller must remove it. */
export async function stageProgram(): Promise<string> {
  await run([Deno.execPath(), "install", "--frozen", "--quiet"]);
  const stage = Deno.makeTempDirSync({ prefix: "codemonkey-build-" });
  copyTree(join(ROOT, "deno.json"), join(stage, "deno.json"));
  await bundle(ROOT, stage);
  copyPackages(PROGRAM_PACKAGES, stage);
  Deno.writeTextFileSync(join(stage, LICENSES_FILE), gatherLicenses(PROGRAM_PACKAGES));
  return stage;
}
