// Rewrites the staged program's lazy imports for the packed file, because files can disappear from the unpacked folder
// at any time.
import { dirname, join } from "node:path";
import { BUNDLE_FOLDER, type Contents, CONTENTS_FILE } from "../../lib/os/unpacked.ts";
import { filesIn } from "../stage.ts";

/** These patterns match imports in the form that esbuild writes them. */
const STATIC_IMPORT = /^(?:import|export|\})(?:[^\n"]* from)? "([^"\n]+)";$/gm;
const LAZY_IMPORT = /(?<!typeof )\bimport\("([^"]+)"\)/g;
/** This package's compiled module is loaded by its path, so no import statement names it. */
const NATIVE_PACKAGE = "node-pty";

function packageOf(specifier: string): string {
  return specifier.split("/").slice(0, specifier.startsWith("@") ? 2 : 1).join("/");
}

/** Returns the number of entries in a folder and in each folder below it. */
function entryCounts(stage: string, folder: string): [string, number][] {
  const entries = [...Deno.readDirSync(join(stage, folder))];
  const below = entries.filter(({ isDirectory }) => isDirectory).map(({ name }) => join(folder, name)).sort();
  return [[folder, entries.length], ...below.flatMap((folder) => entryCounts(stage, folder))];
}

/**
 * Makes each lazy import first check that the files it needs exist. It also wraps the import's argument in a call.
 * Without that, `deno run` reads every module that a literal `import()` names before it runs anything, which would slow
 * down every command.
 */
export function prepareLazyImports(stage: string): void {
  const files = filesIn(stage);
  const read = (path: string): string => Deno.readTextFileSync(join(stage, path));
  const sources = new Map(files.filter((path) => path.startsWith(BUNDLE_FOLDER)).map((path) => [path, read(path)]));
  const shipped = new Set(
    files.filter((path) => path.startsWith("node_modules/")).map((path) => packageOf(path.slice(13))),
  );

  /** Returns the modules and packages that a module or a package loads directly, without its lazy imports. */
  const importsOf = (name: string): string[] => {
    const source = sources.get(name);
    if (source === undefined) {
      return files.filter((path) => path.startsWith(`node_modules/${name}/`) && path.endsWith("/package.json"))
        .map((path) => JSON.parse(read(path)))
        .flatMap(({ dependencies, peerDependencies }) => Object.keys({ ...dependencies, ...peerDependencies }));
    }
    const imported = Array.from(source.matchAll(STATIC_IMPORT), ([, specifier]) => resolve(name, specifier!));
    return source.includes(`node_modules/${NATIVE_PACKAGE}/`) ? [...imported, NATIVE_PACKAGE] : imported;
  };
  const resolve = (from: string, specifier: string): string =>
    specifier.startsWith(".") ? join(dirname(from), specifier) : packageOf(specifier);
  const graph = new Map([...sources.keys(), ...shipped].map((name) => [name, importsOf(name)]));

  const needed = new Set<string>();
  for (const [path, source] of sources) {
    const checked = source.replace(LAZY_IMPORT, (_, specifier: string) => {
      const loaded = new Set([resolve(path, specifier)]);
      for (const name of loaded) for (const next of graph.get(name) ?? []) loaded.add(next);
      const packages = [...loaded.intersection(shipped)].sort();
      for (const name of packages) needed.add(name);
      const check = `globalThis.beforeImport?.(${JSON.stringify(packages)})`;
      return `Promise.try(() => (${check}, import(String(${JSON.stringify(specifier)}))))`;
    });
    Deno.writeTextFileSync(join(stage, path), checked);
  }
  // The launcher, or the process that starts a role, has just checked the files that the entry point needs.
  Deno.writeTextFileSync(join(stage, "main.ts"), read("main.ts").replace(LAZY_IMPORT, 'import(String("$1"))'));
  const contents: Contents = Object.fromEntries(
    [...needed].sort().map((name) => [name, entryCounts(stage, `node_modules/${name}`)]),
  );
  Deno.writeTextFileSync(join(stage, CONTENTS_FILE), JSON.stringify(contents));
}
