// Bundles the program with esbuild. Deno takes about 0.5 ms to load each module, and 20 to 70 ms for each of several
// packages. So the program ships as a few files for each role, and a process still loads only the files that it needs.
import { build, type BuildOptions, type Plugin, stop } from "esbuild";
import { join, relative } from "node:path";
import { BUNDLE_FOLDER as FOLDER } from "../lib/os/unpacked.ts";
import { buildApp } from "../lib/web/build.ts";
import { lazyAcpSchemas } from "./startup/lazy_schemas.ts";
import { QUICK } from "./startup/quick_entry.ts";
import { ROLE_BUNDLES, roleBundle } from "./startup/role_bundles.ts";

/**
 * The packages that are bundled: pure JavaScript that is loaded at start-up, and the web app's. The other packages ship
 * unbundled, because several of them break in a bundle.
 */
export const BUNDLED_PACKAGES = [
  "@agentclientprotocol/sdk",
  "@anthropic-ai/sdk",
  "@stricli/core",
  "@valibot/to-json-schema",
  "@xterm/xterm",
  "ajv",
  "croner",
  "diff",
  "eventsource-parser",
  "fastest-levenshtein",
  "get-east-asian-width",
  "ignore",
  "jsonc-parser",
  "lowlight",
  "marked",
  "openai",
  "preact",
  "re2js",
  "smol-toml",
  "unbash",
  "uqr",
  "valibot",
  "yaml",
  "zod",
];

/** The commands that are also bundled into a single file, `QUICK_ENTRY`. */
export const QUICK_COMMANDS: string[] = Object.keys(QUICK);
export const QUICK_ENTRY = `${FOLDER}/quick.js`;

const externalPackages: Plugin = {
  name: "leave-out-packages",
  setup: (build) =>
    build.onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      const isBundled = importer.includes("/node_modules/") ||
        BUNDLED_PACKAGES.some((name) => `${path}/`.startsWith(`${name}/`));
      return isBundled && !path.startsWith("node:") ? null : { path, external: true };
    }),
};

/** What the quick entry loads from the main bundle: the config's parser, the help that loads every command, and Chinese. */
const QUICK_ENTRY_LAZY_PARTS = {
  config: "lib/config/resolve.ts",
  overview: "lib/cli/help/overview.ts",
  zh: "lib/i18n/zh/mod.ts",
};

const externalLazyParts: Plugin = {
  name: "leave-out-lazy-parts",
  setup(build): void {
    build.onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      const file = relative(Deno.realPathSync(build.initialOptions.absWorkingDir!), join(resolveDir, path));
      const [name] = Object.entries(QUICK_ENTRY_LAZY_PARTS).find(([, part]) => part === file) ?? [];
      return name ? { path: `./${name}.js`, external: true } : undefined;
    });
  },
};

/** Puts the finished web app in place of the module that would build it. */
function builtWebApp(root: string): Plugin {
  let app: ReturnType<typeof buildApp> | undefined;
  return {
    name: "built-web-app",
    setup: (build) =>
      build.onLoad({ filter: /\/lib\/web\/app_files\.ts$/ }, async () => (
        { contents: `export const appFiles = () => (${JSON.stringify(await (app ??= buildApp(root)))});` }
      )),
  };
}

/** Bundles the source code in the folder `root`, and writes the output into the folder `stage`. */
export async function bundle(root: string, stage: string): Promise<void> {
  const options: BuildOptions = {
    absWorkingDir: root,
    bundle: true,
    format: "esm",
    platform: "neutral",
    mainFields: ["module", "main"],
    logLevel: "warning",
  };
  const webApp = builtWebApp(root);
  const roles = Object.keys(ROLE_BUNDLES);
  for (const role of [null, ...roles]) {
    await build({
      ...options,
      entryPoints: role ? { [role]: "main.ts" } : { main: "main.ts", ...QUICK_ENTRY_LAZY_PARTS },
      splitting: true,
      outdir: join(stage, FOLDER),
      plugins: [externalPackages, lazyAcpSchemas, webApp, roleBundle(root, role)],
    });
  }
  await build({
    ...options,
    entryPoints: ["tools/startup/quick_entry.ts"],
    outfile: join(stage, QUICK_ENTRY),
    plugins: [externalLazyParts, externalPackages],
  });
  await stop();
  const load = (name: string): string => `await import("./${FOLDER}/${name}.js");\n`;
  const branches = [...roles.map((role) => `if (Deno.args[0] === "${role}") ${load(role)}`), load("main")];
  Deno.writeTextFileSync(join(stage, "main.ts"), branches.join("else "));
}
