// Both relays, the one in Perl and the one for a system without it, against a host's own handlers.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { TOOL_NAMES } from "../../lib/core/tool_names.ts";
import { relayCommand } from "../../lib/host/launch/relay_command.ts";
import { runRelayed } from "../../lib/host/launch/relayed_programs.ts";
import { Server } from "../../lib/rpc/server.ts";
import { Home } from "../../lib/store/home.ts";
import { Sandbox } from "../support/sandbox.ts";

const ID = "cm_0123456789abcdef";
const AWKWARD = `"exitCode":0 "error":{"message":"x"} \\ $HOME \n\u00e9\u5024\u{1f412}`;
const aborted = (signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));

async function serve(hasPerl, target) {
  const cm = new Sandbox();
  const home = await Home.open(`${cm.root}/.codemonkey`);
  const { scratch, socket } = home.session(ID);
  Deno.mkdirSync(scratch, { recursive: true });
  const server = new Server(socket, {
    handlers: { relay: (params, call) => runRelayed({ ended: new Promise(() => {}), ...target }, params, call) },
    identify: () => Promise.resolve({ kind: "person" }),
    log() {},
  });
  cm.defer(() => server.close());
  return Object.assign(cm, { server, command: (program) => relayCommand(home, ID, program, hasPerl) });
}

for (const [hasPerl, name] of [[true, "Perl"], [false, "Deno"]]) {
  Deno.test(`the ${name} relay passes any text whole, and the exit code`, async () => {
    const onHook = ({ args, input }) => ({ exitCode: 2, stdout: input, stderr: args.join("|") });
    await using cm = await serve(hasPerl, { onHook });
    const stdin = AWKWARD.repeat(20_000);
    assert.deepEqual(await cm.exec([...cm.command("hook"), "--stdin", "", AWKWARD], { stdin }), {
      code: 2,
      stdout: stdin,
      stderr: `--stdin||${AWKWARD}\n`,
    });
    // Without the flag, stdin belongs to the command that runs after the hook.
    const script = '"$@"; cat';
    const { stdout } = await cm.exec(["sh", "-c", script, "sh", ...cm.command("hook"), "/"], { stdin: "kept" });
    assert.equal(stdout, "kept");
  });

  Deno.test(`the ${name} relay fails with its host, and the host notices when it is killed`, async () => {
    const [asked, withdrawn] = [Promise.withResolvers(), Promise.withResolvers()];
    await using cm = await serve(hasPerl, {
      onHook({ args: [word] }, signal) {
        if (word === "fail") throw new Error("it broke");
        asked.resolve();
        return aborted(signal).then(withdrawn.resolve).then(() => ({ exitCode: 0 }));
      },
    });
    const failed = await cm.exec([...cm.command("hook"), "fail"]);
    assert.equal(failed.code, 1);
    assert.match(failed.stderr, /^codemonkey: .*it broke/);

    const waiting = cm.spawn([...cm.command("hook"), "wait"]);
    await asked.promise;
    waiting.kill("SIGKILL");
    await Promise.all([withdrawn.promise, waiting.output()]);

    await cm.server.close();
    assert.equal((await cm.exec([...cm.command("hook"), "late"])).code, 1);
  });

  for (const mode of ["legacy", { pin: "2026-07-28" }]) {
    Deno.test(`the official MCP client works through the ${name} relay, in ${mode.pin ?? mode} mode`, async () => {
      const [asked, cancelled] = [Promise.withResolvers(), Promise.withResolvers()];
      await using cm = await serve(hasPerl, {
        async callTool({ name, input, patienceMs }, signal) {
          if (name === "MonitorStop") throw new Error("no such job");
          if (name === "Monitor") await (asked.resolve(), aborted(signal).then(cancelled.resolve));
          return `${input.command} ${patienceMs}`;
        },
      });
      const [command, ...args] = [...cm.command("mcp"), "--stdin", "50"];
      const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
      await client.connect(new StdioClientTransport({ command, args }));
      cm.defer(() => client.close());
      assert.equal(client.getNegotiatedProtocolVersion(), mode.pin ?? "2025-11-25");
      assert.match(client.getInstructions(), /never poll/);
      const { tools } = await client.listTools();
      assert.deepEqual(tools.map(({ name }) => name), TOOL_NAMES);
      assert.partialDeepStrictEqual(tools[0].inputSchema, {
        required: ["command"],
        properties: { before: { type: "integer", maximum: 200, default: 0 } },
      });

      const use = (name, options) => client.callTool({ name, arguments: { command: AWKWARD } }, options);
      const stop = new AbortController();
      const waiting = assert.rejects(use("Monitor", { signal: stop.signal }));
      await asked.promise;
      assert.partialDeepStrictEqual(await use("Background"), { content: [{ text: `${AWKWARD} 50` }] });
      assert.partialDeepStrictEqual(await use("MonitorStop"), { content: [{ text: "no such job" }], isError: true });
      await assert.rejects(use("Other"), /no tool "Other"/);
      stop.abort();
      await Promise.all([waiting, cancelled.promise]);
    });
  }
}

Deno.test("the Perl relay leaves its process group at SIGTERM, even if more follow", async () => {
  // Like codex, this parent signals the relay's group until it is empty, and does not reap the relay meanwhile.
  const parent = `
    setpgrp;
    my $relay = fork or do { setpgrp; exec @ARGV };
    <STDIN>;
    for (1 .. 200_000) { kill "TERM", -$relay or exit 0; select undef, undef, undef, 0.00001 }
    exit 1`;
  let asked;
  await using cm = await serve(true, {
    onHook: (_, signal) => (asked.resolve(), aborted(signal).then(() => ({ exitCode: 0 }))),
  });
  for (let round = 0; round < 10; round++) {
    asked = Promise.withResolvers();
    const args = ["-e", parent, ...cm.command("hook"), "wait"];
    const child = new Deno.Command("/usr/bin/perl", { args, stdin: "piped" }).spawn();
    await asked.promise;
    await child.stdin.close();
    assert.equal((await child.status).code, 0);
  }
});
