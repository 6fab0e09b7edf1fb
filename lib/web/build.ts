// Bundles `web/` for a browser.
import { build, type BuildOptions } from "esbuild";
import { gzipSync } from "node:zlib";

/** Each file by its path in a URL, compressed with gzip and then encoded in base64. */
export type AppFiles = Record<string, string>;

export async function buildApp(root: string): Promise<AppFiles> {
  const options = {
    absWorkingDir: root,
    bundle: true,
    minify: true,
    write: false,
    charset: "utf8",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    logLevel: "warning",
  } satisfies BuildOptions;
  const app = await build({
    ...options,
    entryPoints: ["web/main.tsx", "web/styles/app.css"],
    entryNames: "[name]-[hash]",
    format: "esm",
    splitting: true,
    outdir: "/assets",
  });
  const files = new Map<string, Uint8Array | string>(app.outputFiles.map(({ path, contents }) => [path, contents]));
  const assets = [...files.keys()].sort();
  const worker = await build({
    ...options,
    entryPoints: ["web/service_worker.ts"],
    define: { ASSETS: JSON.stringify(assets) },
  });
  files.set("/service-worker.js", worker.outputFiles[0]!.contents);

  const folder = `${root}/web/static`;
  for (const { name } of Deno.readDirSync(folder)) files.set(`/${name}`, Deno.readFileSync(`${folder}/${name}`));
  const page = Deno.readTextFileSync(`${folder}/index.html`).replace(
    /\/assets\/(\w+)\.\w+/g,
    (_, name) => assets.find((path) => path.startsWith(`/assets/${name}-`))!,
  );
  files.set("/index.html", page);
  return Object.fromEntries(
    [...files.keys()].sort().map((path) => [path, gzipSync(files.get(path)!, { level: 9 }).toString("base64")]),
  );
}
