// esbuild makes a file for each set of modules that the same lazy imports reach, so a host would start by loading 150
// small files. The host and the daemon therefore get bundles of their own, in which they load a few large ones.
import type { Plugin } from "esbuild";
import { join, relative } from "node:path";

/** For each role, the module that `main.ts` loads for it, and then the others that it nearly always needs. */
export const ROLE_BUNDLES: Record<string, string[]> = {
  __host: ["lib/host/main.ts", "lib/host/workspace.ts"],
  __daemon: ["lib/daemon/main.ts", "lib/daemon/serve.ts"],
};

/**
 * Shapes the bundle of one role, or with null the bundle of all roles that have none of their own. A role's common
 * modules stay together because each of its lazy imports is made to depend on all of them.
 */
export function roleBundle(root: string, role: string | null): Plugin {
  const specifierOf = (path: string): string => JSON.stringify(join(root, path));
  const roleOf = (entry: string): string | null =>
    Object.keys(ROLE_BUNDLES).find((name) => ROLE_BUNDLES[name]![0] === entry) ?? null;
  return {
    name: "role-bundle",
    setup(build): void {
      build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, importer, resolveDir }) => {
        if (kind !== "dynamic-import") return null;
        const target = relative(root, join(resolveDir, path));
        if (importer !== join(root, "main.ts")) return role ? { path: target, namespace: "with-common-modules" } : null;
        return roleOf(target) === role ? null : { path: "other-role", namespace: "left-out" };
      });
      build.onLoad({ filter: /./, namespace: "left-out" }, () => ({ contents: "", loader: "js" }));
      build.onLoad({ filter: /./, namespace: "with-common-modules" }, ({ path }) => {
        const hasDefault = /^export default /m.test(Deno.readTextFileSync(join(root, path)));
        const lines = [
          ...ROLE_BUNDLES[role!]!.map((common) => `import ${specifierOf(common)};`),
          ...["*", ...hasDefault ? ["{ default }"] : []].map((names) => `export ${names} from ${specifierOf(path)};`),
        ];
        return { contents: lines.join("\n"), resolveDir: root };
      });
    },
  };
}
