// The rules of docs/architecture.md, checked against the source. Imports of types count like any other.
import { build, stop } from "esbuild";
import assert from "node:assert/strict";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { loadCommands } from "../lib/cli/commands/mod.ts";
import { ALL_METHODS } from "../lib/protocol/mod.ts";
import { ROOT } from "./support/sandbox.ts";

/** From the bottom up. A folder imports only from itself and from those before it. */
const LAYERS =
  `startup core i18n protocol secrets os store executor adapters platforms config worktree init confine policy monitor landing
  agent rpc client show run mcp http web bots host machines daemon tui demo cli main.ts`.split(/\s+/);

const info = new Deno.Command(Deno.execPath(), { args: ["info", "--json", "main.ts"], cwd: ROOT }).outputSync();
const nameOf = (specifier) => specifier.startsWith("file:") ? relative(ROOT, fileURLToPath(specifier)) : specifier;
const isOurs = (name) => /^(main\.ts$|adapters\/|lib\/|tui\/)/.test(name);
const layerOf = (name) => name.replace(/^lib\//, "").split("/")[0];

const imports = JSON.parse(new TextDecoder().decode(info.stdout)).modules.flatMap(({ specifier, dependencies = [] }) =>
  dependencies.map(({ code, type, isDynamic }) => (
    { from: nameOf(specifier), to: nameOf((code ?? type).specifier), lazy: Boolean(isDynamic), typeOnly: !code }
  ))
).filter(({ from }) => isOurs(from));
const importsOf = Map.groupBy(imports, ({ from }) => from);
const modules = [...new Set(imports.flatMap(({ from, to }) => [from, to]))].filter(isOurs).sort();

function forbid(from: RegExp, to: RegExp, except: (edge) => boolean = () => false) {
  assert.ok(modules.some((name) => from.test(name)), `nothing matches ${from}`);
  assert.ok(imports.some((edge) => to.test(edge.to)), `nothing matches ${to}`);
  assert.deepEqual(imports.filter((edge) => from.test(edge.from) && to.test(edge.to) && !except(edge)), []);
}

const modulesWith = (code: RegExp) => modules.filter((name) => code.test(Deno.readTextFileSync(`${ROOT}/${name}`)));

function loadedWith(start: string, seen = new Set([start])) {
  for (const { to, lazy, typeOnly } of importsOf.get(start) ?? []) {
    if (!lazy && !typeOnly && !seen.has(to)) loadedWith(to, seen.add(to));
  }
  return [...seen];
}

Deno.test("there are no import cycles", () => {
  const done = new Set();
  const visit = (module, path) => {
    assert.ok(!path.includes(module), `cycle: ${[...path, module].join(" → ")}`);
    if (done.has(module)) return;
    for (const { to } of importsOf.get(module) ?? []) visit(to, [...path, module]);
    done.add(module);
  };
  visit("main.ts", []);
  assert.ok(done.size > 500);
});

Deno.test("no import runs upward", () => {
  assert.deepEqual(new Set(modules.map(layerOf)), new Set(LAYERS));
  const height = (name) => LAYERS.indexOf(layerOf(name));
  assert.deepEqual(imports.filter(({ from, to }) => isOurs(to) && height(to) > height(from)), []);
});

Deno.test("a folder has at most 20 files, and its main file says what the folder is for", () => {
  const folders = Map.groupBy(modules, (name) => name.slice(0, name.lastIndexOf("/") + 1));
  assert.deepEqual([...folders].filter(([, files]) => files.length > 20).map(([folder]) => folder), []);
  const guide = Deno.readTextFileSync(`${ROOT}/CONTRIBUTING.md`);
  for (const layer of LAYERS.slice(0, -1)) {
    const [, folder, file] = new RegExp(`^\\| \`((?:lib/)?${layer}/)\` +\\| \`([\\w/.]+)\``, "m").exec(guide) ?? [];
    assert.ok(folder, `CONTRIBUTING.md has no row for ${layer}`);
    assert.match(Deno.readTextFileSync(`${ROOT}/${folder}${file}`), /^\/\/ /, `${folder}${file}`);
  }
});

Deno.test("an agent's folder is reached only through the registry, and uses no other agent's", () => {
  const shared = ["acp", "rules", "screen", "terminal"];
  const folder = (module) => module.split("/")[1];
  forbid(
    /^adapters\/\w+\//,
    /^adapters\/(\w+\/|registry)/,
    ({ from, to }) => [folder(from), ...shared].includes(folder(to)),
  );
  const checksProfiles = ({ from, to }) => from.startsWith("lib/config/") && to.startsWith("adapters/terminal/");
  forbid(/^(lib|tui)\//, /^adapters\/\w+\//, checksProfiles);
});

Deno.test("a platform's folder is reached only through the registry, and uses no other platform's", () => {
  const folder = (module) => module.split("/").slice(0, 3).join("/");
  forbid(
    /./,
    /^lib\/platforms\/(?!transport\/)\w+\//,
    ({ from, to }) => from === "lib/platforms/registry.ts" || folder(from) === folder(to),
  );
});

Deno.test("only the executor starts what an agent controls", () => {
  const starts = /new Deno\.Command\(|Deno\.spawn\w*\(|"(node:)?child_process"|new Pty\(|new StdioClientTransport\(/;
  assert.deepEqual(modulesWith(starts), [
    // The MCP library starts the built-in agent's servers, below an agent that the executor has started.
    "lib/agent/mcp/connection.ts",
    // A person's own command, on their terminal.
    "lib/cli/commands/work/run.ts",
    // These run fixed commands of our own: `command -v`, the demo, git, the login shell, lsof, ps and this program.
    "lib/daemon/runs/check_programs.ts",
    "lib/demo/project_process.ts",
    "lib/demo/script.ts",
    "lib/executor/mod.ts",
    // These run this program's `doctor`, git, and the person's own ssh.
    "lib/machines/bridge/main.ts",
    "lib/machines/code/pack.ts",
    "lib/machines/link/address.ts",
    "lib/os/git.ts",
    "lib/os/login.ts",
    "lib/os/network/tcp_peer.ts",
    "lib/os/process/environment.ts",
    "lib/os/process/processes.ts",
    "lib/os/self.ts",
    "lib/os/unpacked.ts",
    // The person's own browser.
    "lib/web/open_browser.ts",
  ]);
  // An adapter has to use the executor that its session gives it.
  assert.deepEqual(modulesWith(/\blocalExecutor\b/).filter((name) => /^(adapters|lib\/monitor)\//.test(name)), []);
});

Deno.test("frontends reach sessions only through the client", () => {
  const frontends = /^(tui|lib\/(cli|demo|bots|http|web|run|show))\//;
  forbid(
    frontends,
    /^(adapters|lib\/(host|daemon|worktree|executor))\//,
    ({ from, to }) => from === "lib/cli/commands/setup/daemon.ts" && to === "lib/daemon/main.ts",
  );
  forbid(frontends, /^lib\/rpc\//, ({ from, to }) => from === "lib/http/peer.ts" && to === "lib/rpc/identify.ts");
  forbid(frontends, /^lib\/store\/(journal|meta|read_events|audit|grants|cast|run_hold)\.ts$/);
  forbid(/^lib\/daemon\//, /^lib\/host\//);
});

Deno.test("only the daemon, the local transport and the session's own processes connect to a host", () => {
  const dialers = imports.filter(({ from, to }) =>
    /^lib\/rpc\/(call_host|wire)/.test(to) && !/^lib\/(daemon|rpc)\//.test(from)
  );
  assert.deepEqual([...new Set(dialers.map(({ from }) => from))].sort(), [
    // This one connects to the daemon.
    "lib/client/connect.ts",
    "lib/client/local.ts",
    "lib/host/background/children.ts",
    "lib/host/launch/hook.ts",
    "lib/mcp/injected.ts",
  ]);
});

Deno.test({
  name: "the protocol and the client bundle for a browser",
  sanitizeOps: false,
  sanitizeResources: false,
  async fn() {
    const entryPoints = ["lib/protocol/mod.ts", "lib/protocol/connection.ts", "lib/client/client.ts"];
    const options = { absWorkingDir: ROOT, bundle: true, platform: "browser", write: false, outdir: "unused" };
    const { outputFiles } = await build({ ...options, entryPoints, minifyWhitespace: true }).finally(stop);
    assert.equal(outputFiles.length, entryPoints.length);
    for (const { path, text } of outputFiles) {
      assert.equal(text.match(/\b(Deno|process)\.[a-z]\w+/)?.[0], undefined, path);
    }
  },
});

Deno.test("every command that the table of methods names exists", async () => {
  const commands = await loadCommands();
  const named = [...ALL_METHODS.values()].flatMap(({ commands = [] }) => commands);
  assert.ok(named.length > 30);
  const exists = (words) => {
    const [name, subcommand] = words.split(" ");
    return commands[name] && (!subcommand || commands[name].getRoutingTargetForInput(subcommand));
  };
  assert.deepEqual(named.filter((words) => !exists(words)), []);
});

Deno.test("the quick commands load no Node module and no heavy package", () => {
  const loaded = loadedWith("lib/cli/main.ts");
  for (const file of ["watching/list", "watching/status", "approvals/perms", "approvals/decide"]) {
    assert.ok(modules.includes(`lib/cli/commands/${file}.ts`));
    loaded.push(...loadedWith(`lib/cli/commands/${file}.ts`));
  }
  assert.deepEqual(loaded.filter((name) => /^(node:|npm:\/?(?!@stricli|get-east-asian-width|\/))/.test(name)), []);
});
