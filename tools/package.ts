// Writes dist/codemonkey-<version>.tgz, the npm package. It is the same for every platform, and npm installs the right
// Deno beside it. With --in-place, this makes the checkout itself a package for this platform, with Deno inside, which
// is what npm installs from a git URL.
import { join } from "node:path";
import { pathExists } from "../lib/os/files.ts";
import manifest from "../package.json" with { type: "json" };
import { writeContents } from "./package/contents.ts";
import { writeArchive } from "./packed_file.ts";
import { copyTree, ROOT } from "./stage.ts";

const DENO_PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64-glibc", "linux-x64-glibc"];

async function writeTarball(output: string): Promise<void> {
  const stage = Deno.makeTempDirSync({ prefix: "codemonkey-package-" });
  const dir = join(stage, "package");
  try {
    await writeContents(dir, { withDeno: false });
    const copied = manifest.files.filter((path) => !path.startsWith("dist/") && pathExists(join(ROOT, path)));
    for (const path of copied) copyTree(join(ROOT, path), join(dir, path));
    // The checkout is private, so that nobody publishes a package for one platform from it.
    const { private: _private, scripts: _scripts, ...published } = manifest;
    const optionalDependencies = Object.fromEntries(DENO_PLATFORMS.map((name) => [`@deno/${name}`, Deno.version.deno]));
    Deno.writeTextFileSync(join(dir, "package.json"), JSON.stringify({ ...published, optionalDependencies }, null, 2));
    Deno.mkdirSync(join(ROOT, "dist"), { recursive: true });
    await writeArchive(output, stage, ["package"]);
  } finally {
    Deno.removeSync(stage, { recursive: true });
  }
}

if (Deno.args.includes("--in-place")) {
  await writeContents(ROOT, { withDeno: true });
} else {
  const tarball = `dist/${manifest.name}-${manifest.version}.tgz`;
  await writeTarball(join(ROOT, tarball));
  console.log(`${tarball}: ${(Deno.statSync(join(ROOT, tarball)).size / 1e6).toFixed(1)} MB`);
}
