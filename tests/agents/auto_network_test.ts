// The network under `--auto`. Every server here is on the loopback interface.
import assert from "node:assert/strict";
import { RELAY } from "../../lib/confine/system/linux_scripts.ts";
import { Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { MOCK_HOST, requestDuring, startConfined, withValuables } from "./auto_fixture.ts";

function serve(cm, hostname, answer = (request) => `saw ${new URL(request.url).pathname}`) {
  const server = Deno.serve({ hostname, port: 0, onListen() {} }, (request) => new Response(answer(request)));
  cm.defer(() => server.shutdown());
  return server.addr.port;
}

const get = (url, flags = "") => `curl -sS ${flags} ${url}`;

Deno.test("the first connection to a host is a request", async (t) => {
  using _ = realServices();
  await using cm = await withValuables();
  const origin = `http://${MOCK_HOST}:${serve(cm, MOCK_HOST)}`;
  const { id, run, runWith } = await startConfined(cm);

  await t.step("a refusal holds for the turn, and the agent is told", async () => {
    const { request, reply } = await runWith(`${get(origin, "-f")}; ${get(origin, "-f")}`, "deny");
    assert.partialDeepStrictEqual(request, { kind: "fetch", tool: "connect", command: origin, address: MOCK_HOST });
    assert.match(reply, /403.*403.*A connection to 127\.0\.0\.2:\d+ was not approved/s);
  });

  await t.step("an answer that comes after the command has given up is kept for its next try", async () => {
    await cm.ok("say", id, `@@run ${get(origin, "-m 0.2")}`);
    await using turns = cm.follow("logs", id, "--follow", "--json", "--type", "turn.finished");
    for (const _ of ["refused", "gave up"]) await turns.next();
    await cm.ok("allow", "--always", (await cm.json("perms", id))[0].id);
    assert.match(await run(`${get(`${origin}/plain`)}; ${get(`${origin}/tunnel`, "--proxytunnel")}`), /plain.*tunnel/s);
  });

  await t.step("--always covers the next session, but not another port", async () => {
    const next = await startConfined(cm);
    assert.match(await next.run(get(`${origin}/again`)), /saw \/again/);
    await next.runWith(get(`http://${MOCK_HOST}:${serve(cm, MOCK_HOST)}`), "deny");
  });
});

Deno.test("hosts can be approved ahead, but a name that leads to a private address needs its own approval", async () => {
  using _ = realServices();
  await using cm = await withValuables({ config: { confine: { hosts: [MOCK_HOST] } } });
  const [port, local, own] = [serve(cm, MOCK_HOST), serve(cm, "127.0.0.1"), serve(cm, "127.0.0.1")];
  const flags = ["--allow-host", "*.localhost", "--allow-host", `localhost:${own}`];
  const { run, runWith } = await startConfined(cm, ...flags);
  assert.match(await run(get(`http://${MOCK_HOST}:${port}/configured`)), /saw \/configured/);
  assert.match(await run(get(`http://localhost:${own}/forwarded`)), /saw \/forwarded/);
  assert.match(await run(get(`http://127.0.0.1:${local}`)), /own localhost, so it cannot reach the server/);
  const { request, reply } = await runWith(get(`http://db.localhost:${local}/named`, "--noproxy ''"), "allow");
  assert.match(`${request.reason} ${reply}`, /loopback or private address 127\.0\.0\.1.*saw \/named/s);
  await cm.fails(2, /not a host/, "start", "builtin", "--auto", "--allow-host", "https://example.org/");
  await cm.fails(2, /Add --auto/, "start", "builtin", "--allow-host", "example.org");
});

Deno.test("an approved host is reached through the user's own proxy, whose login commands do not see", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const port = serve(
    cm,
    MOCK_HOST,
    ({ url, headers }) => `${url} as ${atob(headers.get("proxy-authorization").slice(6))}`,
  );
  Object.assign(cm.env, { http_proxy: `http://me:pw@${MOCK_HOST}:${port}`, no_proxy: "127.0.0.1" });
  const { runWith, script } = await startConfined(cm);
  const { request, reply } = await runWith(get("http://packages.invalid/index"), "allow");
  assert.deepEqual([request.address, reply], [undefined, "DONE: http://packages.invalid/index as me:pw\n"]);
  assert.equal(await script("env | grep -c me:pw"), "0\n");
});

Deno.test("two sessions each have a port 3000, which a browser reaches at two URLs", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const urls = [];
  for (const [name, host] of [["first", "127.0.0.1"], ["second", "::1"]]) {
    const { id } = await startConfined(cm);
    const server =
      `http.createServer((_, reply) => reply.end("${name}")).listen(3000, "${host}", () => console.log("up"))`;
    await cm.ok("monitor", id, "--regex", "up", "--", "node", "-e", server);
    await using matches = cm.follow("logs", id, "--follow", "--json", "--type", "monitor.matched");
    await matches.next();
    urls.push(/servers +3000 → (\S+)/.exec(await cm.ok("status", id))[1]);
  }
  assert.deepEqual(await Promise.all(urls.map(async (url) => (await fetch(url)).text())), ["first", "second"]);
});

Deno.test("an unattended run refuses a new host, and a registry on the machine's loopback is asked about", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const port = serve(cm, "127.0.0.1");
  const { code, stdout } = await cm.run("exec", "builtin", "--auto", "--json", `@@run ${get(`http://${MOCK_HOST}:1`)}`);
  assert.deepEqual([code, JSON.parse(stdout.trimEnd().split("\n").at(-1)).denied[0].command], [
    5,
    `http://${MOCK_HOST}:1`,
  ]);

  cm.env.npm_config_registry = `http://localhost:${port}`;
  const { id, run } = await startConfined(cm);
  const turn = run(get("$npm_config_registry/package"));
  await cm.ok("allow", (await requestDuring(cm, id, turn)).id);
  assert.match(await turn, /saw \/package/);
});

Deno.test("the proxy does not take a port that is to be forwarded", async () => {
  await using cm = new Sandbox();
  const forwarded = Array.from({ length: 63 }, (_, index) => `${40_000 + index}`);
  const script = 'ip link set lo up && echo 40000 40063 >/proc/sys/net/ipv4/ip_local_port_range && exec "$@"';
  const relay = ["perl", "-e", RELAY, "proxy.sock", "inbound.sock", ...forwarded];
  const result = await cm.exec(["unshare", "--net", "sh", "-c", script, "sh", ...relay], {
    env: { PATH: Deno.env.get("PATH") },
  });
  assert.deepEqual(result, { code: 0, stdout: "40063\n", stderr: "" });
});
