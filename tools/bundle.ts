// Deno takes about half a millisecond for each module that it loads, and 20 to 70 for each of several packages. So
// the program ships as a few files for each role, and still loads only those that it needs.
import { build, type BuildOptions, type Plugin, stop } from "esbuild";
import { join } from "node:path";

/** As deep as lib/os/self.ts, which finds the program's folder from its own. */
const FOLDER = "lib/bundle";
/** Pure JavaScript that start-up waits for. The other packages ship as they are: several break in a bundle. */
export const BUNDLED = [
  "@agentclientprotocol/sdk",
  "@stricli/core",
  "croner",
  "diff",
  "eventsource-parser",
  "fastest-levenshtein",
  "get-east-asian-width",
  "jsonc-parser",
  "unbash",
  "valibot",
];

/** The commands that scripts run most get a single file. */
export const QUICK_COMMANDS = ["list", "status", "perms", "allow", "deny"];
export const QUICK_ENTRY = `${FOLDER}/quick.js`;
const NOT_QUICK = /^\.\/commands\/(?!(list|status|perms|decide)\.ts)/;

const leaveOutPackages: Plugin = {
  name: "leave-out-packages",
  setup: (build) =>
    build.onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      const isBundled = importer.includes("/node_modules/") ||
        BUNDLED.some((name) => `${path}/`.startsWith(`${name}/`));
      return isBundled && !path.startsWith("node:") ? null : { path, external: true };
    }),
};

const leaveOutSlowParts: Plugin = {
  name: "leave-out-slow-parts",
  setup(build): void {
    build.onResolve({ filter: /commands/ }, ({ path }) => NOT_QUICK.test(path) ? { path, external: true } : null);
    build.onResolve({ filter: /^\.\.\/config\/resolve\.ts$/ }, () => ({ path: "./config.js", external: true }));
    build.onResolve({ filter: /^\.\/zh\.ts$/ }, () => ({ path: "./zh.js", external: true }));
  },
};

/** Writes the program of the folder `root` into `stage`. */
export async function bundle(root: string, stage: string): Promise<void> {
  const options: BuildOptions = {
    absWorkingDir: root,
    bundle: true,
    format: "esm",
    platform: "neutral",
    mainFields: ["module", "main"],
    logLevel: "warning",
  };
  await build({
    ...options,
    entryPoints: { main: "main.ts", config: "lib/config/resolve.ts", zh: "lib/i18n/zh.ts" },
    splitting: true,
    outdir: join(stage, FOLDER),
    plugins: [leaveOutPackages],
  });
  await build({
    ...options,
    stdin: {
      contents: 'import { runCli } from "./main.ts"; await runCli(Deno.args);',
      resolveDir: join(root, "lib/cli"),
    },
    outfile: join(stage, QUICK_ENTRY),
    plugins: [leaveOutSlowParts, leaveOutPackages],
  });
  await stop();
  Deno.writeTextFileSync(join(stage, "main.ts"), `import "./${FOLDER}/main.js";\n`);
}
