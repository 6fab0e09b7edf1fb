// The commands that scripts run most get one file to load in place of thirty, which saves a fifth of their time.
import { build, type Plugin, stop } from "esbuild";
import { join } from "node:path";

export const QUICK_COMMANDS = ["list", "status", "perms", "allow", "deny"];
/** Beside the routes and cli.ts, so that the lazy imports that stay outside are still found. */
export const QUICK_ENTRY = "lib/cli/quick.js";

const OUTSIDE = /^(node:|\.\.\/config\/|\.\/commands\/(?!(list|status|perms|decide)\.ts))/;

const leaveOutside: Plugin = {
  name: "leave-outside",
  setup: (build) =>
    build.onResolve({ filter: /./ }, ({ path }) => OUTSIDE.test(path) ? { path, external: true } : null),
};

export async function writeQuickEntry(stage: string): Promise<void> {
  await build({
    stdin: {
      contents: 'import { runCli } from "./main.ts"; await runCli(Deno.args);',
      resolveDir: join(stage, "lib/cli"),
    },
    absWorkingDir: Deno.realPathSync(stage),
    outfile: QUICK_ENTRY,
    bundle: true,
    format: "esm",
    plugins: [leaveOutside],
  });
  await stop();
}
