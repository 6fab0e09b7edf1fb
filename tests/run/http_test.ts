import { EventSourceParserStream } from "eventsource-parser/stream";
import assert from "node:assert/strict";
import { ALL_METHODS } from "../../lib/protocol/mod.ts";
import { FAKE } from "../adapters/acp/fixture.ts";
import { IS_LINUX } from "../support/platform.ts";
import { eventually } from "../support/processes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { asks, script } from "./fixture.ts";

async function serving() {
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = probe.addr;
  const cm = new Sandbox();
  await cm.fails(2, /httpPort/, "http");
  cm.configure({ httpPort: port, env: { FROM_CONFIG: "yes" } });
  await cm.fails(1, /Cannot listen/, "http");
  probe.close();
  await cm.ok("restart-daemon");
  const { url, tokenFile } = await cm.json("http");
  const headers = { authorization: `Bearer ${cm.read(tokenFile).trim()}`, connection: "close" };
  const call = async (method, body = {}) => {
    const response = await fetch(`${url}/${method}`, { method: "POST", headers, body: JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  };
  return Object.assign(cm, { port, url, tokenFile, headers, call });
}

async function statusOf(port: number, request: string) {
  using connection = await Deno.connect({ hostname: "127.0.0.1", port });
  await connection.write(new TextEncoder().encode(`${request.replaceAll("\n", "\r\n")}\r\n\r\n`));
  const buffer = new Uint8Array(12);
  await connection.read(buffer);
  return Number(new TextDecoder().decode(buffer).slice(9));
}

Deno.test("HTTP starts a session, streams its events from any point, and answers its request", async () => {
  await using cm = await serving();
  const prompt = script(asks("touch x"), { heard: true });
  const { body: { id } } = await cm.call("start", { line: FAKE, dir: cm.project, prompt });
  const stream = (last?) =>
    fetch(`${cm.url}/sessions/${id}/events`, { headers: { ...cm.headers, ...last && { "last-event-id": last } } });
  const eventsIn = ({ body }) => body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());

  const seen = [];
  for await (const { data } of eventsIn(await stream())) if (seen[seen.push(JSON.parse(data)) - 1].request) break;
  const rest = Array.fromAsync(eventsIn(await stream(`${seen.at(-1).seq}`)));
  const decided = await cm.call("decide", { request: seen.at(-1).request.id, decision: "allow", actor: { by: "ci" } });
  assert.equal(decided.status, 200);
  assert.equal((await cm.call("wait", { session: id })).body.state, "idle");
  await cm.call("kill", { session: id });
  for (const event of await rest) assert.equal(seen[seen.push(JSON.parse(event.data)) - 1].seq, Number(event.id));
  assert.deepEqual(seen, await cm.events(id));
  assert.equal((await stream(`${seen.at(-1).seq}`)).status, 204);
  assert.match(JSON.stringify(seen), /FROM_CONFIG/);
  assert.partialDeepStrictEqual(await cm.json("audit"), [{ by: "ci", frontend: "http" }]);

  const { body: run } = await cm.call("queueAdd", { spec: { line: FAKE, dir: cm.project, prompt: "hi" } });
  assert.equal((await cm.call("queueWait", { run: run.id })).body.result.text, "hi");
});

Deno.test("GET /v1 describes every operation, and a streaming one answers with events", async () => {
  await using cm = await serving();
  const operations = await (await fetch(cm.url, { headers: cm.headers })).json();
  const internal = ["startChild", "secrets"];
  assert.deepEqual(Object.keys(operations), [...ALL_METHODS.keys()].filter((name) => !internal.includes(name)));
  assert.partialDeepStrictEqual(operations.say, {
    reads: false,
    access: "anyone",
    streams: false,
    params: { type: "object", properties: { text: { type: "string" } }, additionalProperties: false },
  });
  assert.deepEqual(operations.say.params.required, ["session", "text"]);

  const open = async (method, body) => {
    const response = await fetch(`${cm.url}/${method}`, {
      method: "POST",
      headers: cm.headers,
      body: JSON.stringify(body),
    });
    return response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).values();
  };
  const until = async (events, pattern) => {
    while (!pattern.test((await events.next()).value.data));
  };
  const changes = await open("changes", {});
  const { body: { id: session } } = await cm.call("start", { agent: "shell", dir: cm.project, args: ["tr a-z A-Z"] });
  await until(changes, new RegExp(session));
  await changes.return();

  const viewport = { cols: 80, rows: 24 };
  const frames = await open("view", { session, viewport });
  await cm.call("keys", { session, keys: ["hello", "Enter"] });
  await until(frames, /HELLO/);
  const { body: job } = await cm.call("startJob", { session, command: "sleep 600" });
  assert.equal((await cm.call("stopJob", { session, job: job.id })).body.state, "stopped");
  await cm.call("kill", { session });
  assert.equal((await Array.fromAsync(frames)).at(-1).event, "result");
  assert.equal((await cm.call("view", { session: "nobody", viewport })).status, 404);
});

Deno.test("HTTP refuses what lacks the token, comes from a foreign page, is too large or is misspelt", async () => {
  await using cm = await serving();
  const own = `Host: 127.0.0.1:${cm.port}`;
  const token = `Authorization: ${cm.headers.authorization}`;
  const list = (...headers) => statusOf(cm.port, ["POST /v1/list HTTP/1.1", ...headers].join("\n"));
  assert.equal(await list(own, token), 200);
  assert.equal(await list(`Host: localhost:${cm.port}`, token, `Origin: http://localhost:${cm.port}`), 200);
  assert.equal(await list(own), 401);
  assert.equal(await list(own, `${token}0`), 401);
  assert.equal(await list(`Host: other.example:${cm.port}`, token), 403);
  for (const origin of ["null", "http://other.example", "http://127.0.0.1:1"]) {
    assert.equal(await list(own, token, `Origin: ${origin}`), 403);
  }
  assert.equal(await list(own, token, "Content-Length: 9000000"), 413);
  assert.equal(await statusOf(cm.port, `GET /v1/kill HTTP/1.1\n${own}\n${token}`), 405);
  assert.equal(Deno.statSync(cm.tokenFile).mode & 0o777, 0o600);

  assert.partialDeepStrictEqual(await cm.call("status", { session: "nobody" }), {
    status: 404,
    body: { error: { data: { exitCode: 3 } } },
  });
  assert.equal((await cm.call("constructor")).status, 404);
  assert.equal((await cm.call("status", [])).status, 400);
  assert.match(
    (await cm.call("start", { line: FAKE, dir: cm.project, permissionmode: "ask" })).body.error.message,
    /not "permissionmode"/,
  );

  Deno.removeSync(cm.tokenFile);
  assert.equal(await list(own, token), 401);
});

Deno.test("an agent that has the token still cannot approve, and reading the token needs a person", async () => {
  await using cm = await serving();
  const { body: { id } } = await cm.call("start", { line: FAKE, dir: cm.project, prompt: script(asks("touch x")) });
  const [request] = await cm.requests(id);
  const init = {
    method: "POST",
    headers: cm.headers,
    body: JSON.stringify({ request: request.id, decision: "allow" }),
  };
  const program = cm.write(
    "approve.js",
    `console.log("status " + (await fetch("${cm.url}/decide", ${JSON.stringify(init)})).status)`,
  );
  const inside = await cm.shell(`${Deno.execPath()} run -A ${program}`);
  await cm.ok("wait", inside.id, "--text", "status 403");
  assert.equal((await cm.json("status", id)).pending, 1);
  assert.equal(JSON.parse(await cm.ok("policy", "check", "--json", "--", `cat ${cm.tokenFile}`)).verdict, "danger");
});

Deno.test(
  "a call or a stream whose client leaves leaks no file descriptor",
  { ignore: !IS_LINUX },
  async () => {
    using _ = realServices();
    await using cm = await serving();
    const { id } = await cm.shell("cat");
    const { body: run } = await cm.call("queueAdd", {
      spec: { line: FAKE, dir: cm.project, prompt: script(asks("touch x")), hold: true },
    });
    await eventually(async () => (await cm.json("perms")).length, "the run was waiting");
    const calls = [
      ["POST /v1/wait", { session: id, for: "exit" }],
      ["POST /v1/wait", { session: id, text: "never" }],
      ["POST /v1/events", { session: id, after: 9999, wait: true }],
      ["POST /v1/queueWait", { run: run.id }],
      [`GET /v1/sessions/${id}/events`, {}],
    ];
    const COPIES = 8;
    const descriptors = () => [...Deno.readDirSync(`/proc/${cm.daemonPid}/fd`)].length;
    const before = descriptors();
    for (const [request, params] of calls) {
      const body = JSON.stringify(params);
      const head = [`${request} HTTP/1.1`, `host: 127.0.0.1:${cm.port}`, `authorization: ${cm.headers.authorization}`];
      const text = [...head, `content-length: ${body.length}`, "", body].join("\r\n");
      const connections = await Promise.all(Array.from({ length: COPIES }, async () => {
        const connection = await Deno.connect({ hostname: "127.0.0.1", port: cm.port });
        await connection.write(new TextEncoder().encode(text));
        return connection;
      }));
      // By the time that a later call is answered, the daemon has accepted these.
      await cm.call("adapters");
      for (const connection of connections) connection.close();
      await eventually(() => descriptors() < before + COPIES / 2, `the descriptors of ${request} were closed`);
    }
  },
);

Deno.test("HTTP refuses a body that is not UTF-8", async () => {
  await using cm = await serving();
  const body = new Uint8Array([...new TextEncoder().encode('{"session":"'), 0xc4, 0xe3, 0x22, 0x7d]);
  const response = await fetch(`${cm.url}/status`, { method: "POST", headers: cm.headers, body });
  assert.equal(response.status, 400);
  assert.match(await response.text(), /not UTF-8/);
});
