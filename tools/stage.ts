// Prepares the stage: a temporary folder with the files that both builds (`pack.ts` and `compile.ts`) ship. These are
// the bundled program and the parts of the npm packages that it loads.
import { basename, dirname, join, relative } from "node:path";
import manifest from "../deno.json" with { type: "json" };
import { bundle, BUNDLED_PACKAGES } from "./bundle.ts";

export const ROOT = dirname(import.meta.dirname!);

const NOT_SHIPPED = [
  "@modelcontextprotocol/server",
  "@sinonjs/fake-timers",
  "axe-core",
  "esbuild",
  "fast-check",
  "playwright-core",
];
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
const PLATFORM = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;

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

function copyTree(from: string, to: string, keep: (path: string) => boolean = () => true): void {
  if (!Deno.statSync(from).isDirectory) {
    Deno.mkdirSync(dirname(to), { recursive: true });
    return Deno.copyFileSync(from, to);
  }
  for (const { name } of Deno.readDirSync(from)) {
    if (keep(join(from, name))) copyTree(join(from, name), join(to, name), keep);
  }
}

/** Copies a package to `target`, and returns the name and the source folder of each of its dependencies. */
function copyPackage(name: string, source: string, target: string): [name: string, source: string][] {
  // Only node-pty's compiled module is used, and only the one for this platform.
  if (name === "node-pty") {
    for (const part of ["LICENSE", "package.json", `prebuilds/${PLATFORM}`]) {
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
  const { dependencies, peerDependencies, peerDependenciesMeta = {} } = JSON.parse(
    Deno.readTextFileSync(join(source, "package.json")),
  );
  const needed = Object.keys({ ...dependencies, ...peerDependencies }).filter((name) =>
    !peerDependenciesMeta[name]?.optional
  );
  // Deno puts links to a package's dependencies next to the package's own folder.
  const siblings = source.slice(0, -name.length);
  return needed.map((dependency) => [dependency, Deno.realPathSync(join(siblings, dependency))]);
}

/**
 * Copies packages in npm's layout. Each goes into the top-level `node_modules`, unless another version is already
 * there. In that case it is nested in the package that depends on it.
 */
function copyPackages(names: string[], stage: string): void {
  const atTop = new Map<string, string>();
  const waiting = names.map((name) => ({
    name,
    source: Deno.realPathSync(join(ROOT, "node_modules", name)),
    user: stage,
  }));
  for (const { name, source, user } of waiting) {
    if (atTop.get(name) === source) continue;
    const target = join(atTop.has(name) ? user : stage, "node_modules", name);
    if (!atTop.has(name)) atTop.set(name, source);
    waiting.push(...copyPackage(name, source, target).map(([name, source]) => ({ name, source, user: target })));
  }
}

/** Copies the program into a new temporary folder, and returns the folder's path. The caller must remove it. */
export async function stageProgram(): Promise<string> {
  await run([Deno.execPath(), "install", "--frozen", "--quiet"]);
  const stage = Deno.makeTempDirSync({ prefix: "codemonkey-build-" });
  copyTree(join(ROOT, "deno.json"), join(stage, "deno.json"));
  await bundle(ROOT, stage);
  copyPackages(Object.keys(manifest.imports).filter((name) => !NOT_SHIPPED.includes(name)), stage);
  return stage;
}
