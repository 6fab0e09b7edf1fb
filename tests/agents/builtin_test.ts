import assert from "node:assert/strict";
import { call, withModel } from "../agent/fixture.ts";
import { linesOf } from "../support/lines.ts";
import { BINARY, jsonLines } from "../support/sandbox.ts";

const EVERYTHING = "mcp-server-everything";

async function withNode() {
  const cm = await withModel();
  cm.env.PATH = `${cm.root}/bin:${Deno.env.get("PATH")}`;
  Deno.mkdirSync(`${cm.root}/bin`);
  Deno.symlinkSync(BINARY, `${cm.root}/bin/codemonkey`);
  return cm;
}

/** The test run has its own loopback-only network, so a fixed port is free. */
async function serveEverything(cm, transport, port) {
  const child = cm.spawn([EVERYTHING, transport], { env: { PORT: `${port}` } });
  const lines = linesOf(child.stderr);
  for (let line = ""; !line.includes(`${port}`);) line = (await lines.next()).value;
  const drained = Promise.all([Array.fromAsync(lines), new Response(child.stdout).text(), child.status]);
  cm.defer(() => (child.kill("SIGKILL"), drained));
  return `http://127.0.0.1:${port}`;
}

Deno.test("acpx drives the built-in agent, which asks it only what the policy leaves open", async () => {
  await using cm = await withNode();
  const acpx = (...args) => cm.exec(["acpx", "--agent", "codemonkey agent", ...args]);
  const hello = await acpx("--format", "quiet", "exec", "@@say hello");
  assert.deepEqual([hello.code, hello.stdout], [0, "hello\n"], hello.stderr);

  const denied = await acpx("--deny-all", "--format", "json", "exec", "@@run cat README.md\n@@write a.txt");
  const asked = jsonLines(denied.stdout).filter(({ method }) => method === "session/request_permission");
  assert.deepEqual([asked.map(({ params }) => params.toolCall.kind), cm.exists("a.txt")], [["edit"], false]);
  assert.match((await acpx("--approve-all", "exec", "@@write a.txt\n@@ask")).stdout, /No answer came/);
  assert.deepEqual([cm.read("a.txt"), cm.exists(`${cm.home}/daemon.pid`)], ["hello\n", false]);

  const mcpServers = [{ name: "given", command: EVERYTHING, args: ["stdio"], env: [] }];
  cm.write(".acpxrc.json", JSON.stringify({ mcpServers }));
  assert.match(
    (await acpx("--approve-all", "exec", call("mcp__given__echo", { message: "hi" }))).stdout,
    /DONE: Echo: hi/,
  );
});

Deno.test("the built-in agent calls server-everything over stdio, SSE and streamable HTTP", async () => {
  await using cm = await withNode();
  const mcpServers = {
    stdio: { command: EVERYTHING, args: ["stdio"] },
    sse: { type: "sse", url: `${await serveEverything(cm, "sse", 39001)}/sse` },
    http: { url: `${await serveEverything(cm, "streamableHttp", 39002)}/mcp` },
  };
  cm.configure({ builtin: { mcpServers: { dead: { url: "http://127.0.0.1:39003/mcp" }, ...mcpServers } } });
  const { id } = await cm.json("start", "builtin", "--approve-all");
  const script = Object.keys(mcpServers).map((name) => call(`mcp__${name}__echo`, { message: name }));
  assert.equal(await cm.ok("say", id, script.join("\n"), "--wait"), "DONE: Echo: stdio | Echo: sse | Echo: http\n");
  // This tool can only be called as a task of the 2025-11-25 revision.
  const research = call("mcp__stdio__simulate-research-query", { topic: "tides" });
  assert.match(await cm.ok("say", id, research, "--wait"), /^DONE: # Research Report: tides/);
  const errors = await cm.events(id, "session.error");
  assert.match(errors.map(({ message }) => message).join("\n"), /^The MCP server "dead" is not available[^\n]*$/);
});
