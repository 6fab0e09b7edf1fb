// Loads the packed program's modules afresh for each simulated process. A module's text is turned into a function once,
// so V8 compiles it once, while each call has its own variables and its own globals.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

/** These match esbuild's compact output, which may break a line between any two tokens. */
const STATIC_IMPORT = /(?<=^|[;}\n])import\s*(?:([\w$*{},\s]+?)\s*from\n?|)"([^"\n]+)";/g;
const EXPORT_LIST = /(?<=^|[;}\n])export\n?\{([\w$,\s]*)\};/g;
const LAZY_IMPORT = /\bimport\(\s*String\(/g;
const IMPORT_META = /\bimport\.\s*meta\b/g;

const compiled = new Map();

/** Turns `a, { b as c }` into `{ default: a, b: c }`, and `* as a` into `a`. */
function patternOf(clause = "{}") {
  const [, whole] = /^\*\s*as\s+(\S+)$/.exec(clause) ?? [];
  const [, first, named = ""] = /^([\w$]+)?[\s,]*(?:\{([^}]*)\})?$/.exec(clause) ?? [];
  return whole ?? `{${first ? `default:${first},` : ""}${named.replace(/\s+as\s+/g, ":")}}`;
}

function compile(path: string, globalNames: string[], replacedNames: string[]) {
  const [imports, exports] = [[], []];
  const body = Deno.readTextFileSync(path)
    .replace(
      STATIC_IMPORT,
      (_, clause, from) => (imports.push(`const ${patternOf(clause)}=await $load("${from}");`), ""),
    )
    .replace(EXPORT_LIST, (_, names) => (exports.push(names.replace(/([\w$]+)\s+as\s+([\w$]+)/g, "$2:$1")), ""))
    .replace(LAZY_IMPORT, () => "$load(String(")
    .replace(IMPORT_META, () => "$meta");
  const replacements = replacedNames.filter((name) => new RegExp(`function\\s${name}\\(`).test(body))
    .map((name) => `${name}=$replaced.${name}(${name});`);
  const code = `${imports.join("")}${replacements.join("")}${body}\nreturn {${exports}}`;
  const url = pathToFileURL(path).href;
  const run = (0, eval)(
    `"use strict";({${globalNames}},$load,$meta,$replaced)=>async()=>{${code}}\n//# sourceURL=${url}`,
  );
  return { run, meta: { url, dirname: dirname(path), filename: path } };
}

export interface ModuleOptions {
  /** These hide the globals of the same names. */
  globals: Record<string, unknown>;
  /** These take the place of Node's modules. Other modules of Node, and npm packages, are shared with the test. */
  builtIns: Record<string, unknown>;
  /** For a function of the program's, by its name: a function that is given the original, and returns a substitute. */
  replaced: Record<string, (original) => unknown>;
}

/** Runs the module at `entry`, and resolves when its last line has run. */
export function runModule(entry: string, { globals, builtIns, replaced }: ModuleOptions) {
  const instances = new Map();
  const instantiate = (path) => {
    if (!compiled.has(path)) compiled.set(path, compile(path, Object.keys(globals), Object.keys(replaced)));
    const { run, meta } = compiled.get(path);
    const load = (name) => name.startsWith(".") ? loadFile(join(meta.dirname, name)) : builtIns[name] ?? shared(name);
    return run(globals, load, { ...meta, main: path === entry }, replaced)();
  };
  const loadFile = (path) => instances.get(path) ?? instances.set(path, instantiate(path)).get(path);
  return loadFile(entry);
}

const sharedModules = new Map();

function shared(name: string) {
  return sharedModules.get(name) ?? sharedModules.set(name, import(name)).get(name);
}
