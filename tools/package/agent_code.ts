// Bundles the built-in agent, with the packages that it uses, for Node and Deno.
import { build, type BuildOptions, type Plugin, stop } from "esbuild";
import { join } from "node:path";
import { denoOnNode } from "../../lib/agent/node/runtime.ts";
import { filesIn, ROOT } from "../stage.ts";

const RUNTIME_FOLDER = join(ROOT, "lib/agent/node/");
/** The agent reads these folders' tables, but never launches another agent, a chat platform or a terminal. */
const LAUNCHERS = ["adapters/", "lib/platforms/", "lib/executor/"].map((folder) => join(ROOT, folder));

/** Binds `Deno` in the project's files only, because other packages take that name as a sign of where they run. */
const bindDeno: Plugin = {
  name: "bind-deno",
  setup: (build) =>
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      if (path.startsWith(RUNTIME_FOLDER) || path.startsWith(join(ROOT, "node_modules/"))) return null;
      const source = Deno.readTextFileSync(path);
      const binding = `import { denoRuntime as Deno } from ${JSON.stringify(`${RUNTIME_FOLDER}runtime.ts`)};`;
      return { contents: /\bDeno\./.test(source) ? binding + source : source, loader: "ts" };
    }),
};

const leaveOutLaunchers: Plugin = {
  name: "leave-out-launchers",
  setup: (build) =>
    build.onResolve({ filter: /^\./ }, ({ path, kind, importer }) => {
      const isLeftOut = kind === "dynamic-import" && LAUNCHERS.some((folder) => importer.startsWith(folder));
      return isLeftOut ? { path, external: true } : null;
    }),
};

function assertRunsOnNode(outdir: string): void {
  const code = filesIn(outdir).map((file) => Deno.readTextFileSync(join(outdir, file))).join("\n");
  const used = new Set(
    Array.from(code.matchAll(/\bdenoRuntime\.((?:errors\.|env\.|SeekMode\.)?\w+)/g), ([, name]) => name!),
  );
  const missing = [...used].filter((name) => {
    const [first, second] = name.split(".");
    return second ? !(second in Reflect.get(denoOnNode, first!)) : !(first! in denoOnNode);
  });
  for (const method of Object.getOwnPropertyNames(Deno.FsFile.prototype).filter((name) => name.endsWith("Sync"))) {
    if (code.includes(`.${method}(`) && !(method in denoOnNode.FsFile.prototype)) missing.push(`FsFile.${method}`);
  }
  if (missing.length) throw new Error(`The agent uses Deno.${missing.join(", Deno.")}. Add it to lib/agent/node/.`);
}

/** Writes `mod.mjs`, which is the entry for Deno, and `node.mjs`, which first adds what Node lacks. */
export async function bundleAgent(outdir: string): Promise<void> {
  const options: BuildOptions = {
    absWorkingDir: ROOT,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    outdir,
    outExtension: { ".js": ".mjs" },
    logLevel: "warning",
    // The CommonJS packages in the bundle load Node's modules with `require`.
    banner: {
      js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);',
    },
  };
  await build({
    ...options,
    entryPoints: ["lib/agent/mod.ts"],
    splitting: true,
    plugins: [leaveOutLaunchers, bindDeno],
  });
  await build({ ...options, entryPoints: [`${RUNTIME_FOLDER}polyfills.ts`] });
  await stop();
  assertRunsOnNode(outdir);
  Deno.writeTextFileSync(join(outdir, "node.mjs"), 'import "./polyfills.mjs";\nexport * from "./mod.mjs";\n');
}
