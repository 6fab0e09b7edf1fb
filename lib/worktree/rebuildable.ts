import { join } from "node:path";
import { infoOf } from "./disk.ts";

/** Only names that a tool owns outright. People keep work in `build`, `dist`, `out`, `vendor` and `.cache`. */
const NAMES = new Set([
  "node_modules",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".tox",
  ".parcel-cache",
  ".turbo",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".eslintcache",
  ".DS_Store",
]);

/** Whether an ignored path is, or is inside, something that a tool makes again unasked. */
export function isRebuildable(root: string, path: string): boolean {
  const parts = path.split("/");
  return parts.some((name, at) => {
    const holds = (child: string): boolean => infoOf(join(root, ...parts.slice(0, at + 1), child)) !== null;
    if (name === "target") return holds("CACHEDIR.TAG");
    // pip clones editable packages into `src`.
    if (name === ".venv" || name === "venv") return holds("pyvenv.cfg") && !holds("src");
    return NAMES.has(name);
  });
}
