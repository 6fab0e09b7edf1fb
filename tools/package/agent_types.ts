// Writes the agent's types as one file, which has the types of other packages that it mentions inside it.
import { join } from "node:path";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";
import ts from "typescript";
import { ROOT } from "../stage.ts";

export async function writeAgentTypes(file: string): Promise<void> {
  const compilerOptions: ts.CompilerOptions = {
    strict: true,
    module: ts.ModuleKind.Preserve,
    allowImportingTsExtensions: true,
    preserveSymlinks: false,
    // `deno task check` checks the source. This compiler does not know Deno's API, which no exported type mentions.
    noCheck: true,
    types: [],
  };
  await using bundle = await rollup({
    input: join(ROOT, "lib/agent/mod.ts"),
    external: /^node:/,
    treeshake: { moduleSideEffects: false },
    plugins: [dts({ respectExternal: true, compilerOptions })],
  });
  await bundle.write({ file, banner: '/// <reference lib="esnext.disposable" />' });
}
