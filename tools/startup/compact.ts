// Removes comments and white space from the bundle. Every process keeps the text of its modules in memory, and at two
// bytes for each character of a module that has even one that is not ASCII. Names stay, so that stack traces can be read.
import { stop, transform } from "esbuild";
import { join } from "node:path";
import { BUNDLE_FOLDER } from "../../lib/os/unpacked.ts";
import { filesIn } from "../stage.ts";

export async function compactBundle(stage: string): Promise<void> {
  const paths = filesIn(stage, BUNDLE_FOLDER).filter((path) => path.endsWith(".js")).map((path) => join(stage, path));
  await Promise.all(paths.map(async (path) => {
    const { code } = await transform(Deno.readTextFileSync(path), { minifyWhitespace: true, lineLimit: 200 });
    Deno.writeTextFileSync(path, code);
  }));
  await stop();
}
