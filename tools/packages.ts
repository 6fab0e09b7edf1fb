// Finds the npm packages that Deno has installed in the checkout.
import { dirname, join } from "node:path";
import config from "../deno.json" with { type: "json" };

export const ROOT: string = dirname(import.meta.dirname!);

/** The packages that only the tests and the builds use. */
const TOOLS = [
  "@modelcontextprotocol/server",
  "@sinonjs/fake-timers",
  "axe-core",
  "esbuild",
  "fast-check",
  "playwright-core",
  "rollup",
  "rollup-plugin-dts",
  "typescript",
];
/** The packages that only the exported agent uses. */
export const AGENT_PACKAGES = ["core-js"];
/** The packages that the program and its web app use. */
export const PROGRAM_PACKAGES: string[] = Object.entries(config.imports)
  .filter(([name, target]) => target.startsWith("npm:") && ![...TOOLS, ...AGENT_PACKAGES].includes(name))
  .map(([name]) => name);

export interface Package {
  name: string;
  /** The real path of its folder. */
  dir: string;
}

interface Manifest {
  version: string;
  license?: string;
  author?: string | { name: string };
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

export function readManifest(dir: string): Manifest {
  return JSON.parse(Deno.readTextFileSync(join(dir, "package.json")));
}

/** Returns a package that `deno.json` names. */
export function installedPackage(name: string): Package {
  return { name, dir: Deno.realPathSync(join(ROOT, "node_modules", name)) };
}

/** Returns the packages that a package cannot do without. */
export function dependenciesOf({ name, dir }: Package): Package[] {
  const { dependencies, peerDependencies, peerDependenciesMeta = {} } = readManifest(dir);
  // Deno puts links to a package's dependencies next to the package's own folder.
  const siblings = dir.slice(0, -name.length);
  return Object.keys({ ...dependencies, ...peerDependencies })
    .filter((name) => !peerDependenciesMeta[name]?.optional)
    .map((name) => ({ name, dir: Deno.realPathSync(join(siblings, name)) }));
}
