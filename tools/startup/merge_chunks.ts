// esbuild makes a chunk for every set of lazy imports that share code, so a host would load 175 small files, and each
// costs Deno time. Here the modules that are loaded together at start-up form groups, and a lazy import that needs any
// module of a group imports all of it. The same imports then reach the whole group, so esbuild makes it one chunk.
import type { Metafile, Plugin } from "esbuild";
import { dirname, join, relative } from "node:path";

/**
 * What processes load as they start. Each line has the lazily imported modules that one kind of process, or one kind of
 * session, loads one after the other. A module that is left out still works, and only loads more slowly.
 */
const LOADED_TOGETHER = [
  ["main.ts"],
  ["lib/cli/main.ts"],
  ["lib/daemon/main.ts"],
  ["lib/daemon/serve.ts"],
  ["lib/host/main.ts", "lib/host/workspace.ts"],
  ["lib/host/terminal/terminal.ts", "lib/os/terminal/pty.ts"],
  ["lib/host/approvals/session_policy.ts"],
  ["adapters/acp/client/client.ts", "adapters/acp/startup/handshake.ts", "adapters/acp/session.ts"],
  [
    "adapters/claude/project/project_config.ts",
    "adapters/codex/project/project_config.ts",
    "adapters/gemini/project.ts",
    "adapters/opencode/project/project_config.ts",
    "adapters/qwen/project.ts",
  ],
];

/** Returns these modules and all that they import, without lazy imports. */
function closureOf(modules: string[], { inputs }: Metafile): Set<string> {
  const loaded = new Set(modules);
  for (const module of loaded) {
    if (!inputs[module]) throw new Error(`${module} is in LOADED_TOGETHER, but is not part of the program`);
    for (const { path, kind, external } of inputs[module].imports) {
      if (kind !== "dynamic-import" && !external) loaded.add(path);
    }
  }
  return loaded;
}

/** Returns the group of each module that is loaded at start-up. Its name lists the lines that load it. */
function groupsOf(metafile: Metafile): Map<string, string> {
  const groups = new Map<string, string>();
  for (const [line, modules] of LOADED_TOGETHER.entries()) {
    for (const module of closureOf(modules, metafile)) groups.set(module, `${groups.get(module) ?? "group"}-${line}`);
  }
  // The program's entry runs the program, so nothing else may import it.
  groups.delete("main.ts");
  return groups;
}

/** `metafile` describes an earlier build of the same program, without this plugin. */
export function mergedChunks(metafile: Metafile): Plugin {
  const groups = groupsOf(metafile);
  const members = Map.groupBy(groups.keys(), (module) => groups.get(module)!);
  const importGroupsOf = (modules: string[]): string =>
    [...new Set(closureOf(modules, metafile).values().map((module) => groups.get(module)))]
      .flatMap((group) => group ? `import "${group}";` : []).join("\n");
  return {
    name: "merged-chunks",
    setup(build): void {
      const root = build.initialOptions.absWorkingDir!;
      build.onResolve({ filter: /^group-/ }, ({ path }) => ({ path, namespace: "group" }));
      build.onLoad({ filter: /./, namespace: "group" }, ({ path }) => {
        const modules = members.get(path)!;
        // A package's modules come with the source files that import them.
        const own = modules.filter((module) => module.endsWith(".ts"));
        return {
          contents: importGroupsOf(modules) + own.map((one) => `import "./${one}";`).join(""),
          resolveDir: root,
        };
      });
      build.onResolve({ filter: /\.ts$/ }, ({ path, kind, importer }) => {
        if (kind !== "dynamic-import" && kind !== "entry-point") return null;
        const module = relative(root, join(importer ? dirname(importer) : root, path));
        return { path: module, namespace: "lazy" };
      });
      build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => {
        const { exports } = Object.values(metafile.outputs).find(({ entryPoint }) => entryPoint === path)!;
        return { contents: `${importGroupsOf([path])}\nexport { ${exports} } from "./${path}";`, resolveDir: root };
      });
    },
  };
}
