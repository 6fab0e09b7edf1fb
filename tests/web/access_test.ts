// Who gets into the web app, and what they may do there.
import assert from "node:assert/strict";
import { get } from "node:http";
import { sha256 } from "../../lib/os/hash.ts";
import { CLOSE_NOT_A_PERSON, CLOSE_UNPAIRED } from "../../lib/protocol/web.ts";
import { Devices } from "../../lib/web/devices.ts";
import { BINARY, jsonLines, Sandbox } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";
import { newLink, openChannel, pairDevice, postCode, signIn, withAgent } from "./device.ts";

const statusWith = (url, headers) =>
  new Promise((resolve) => get(url, { headers, agent: false }, (response) => resolve(response.resume().statusCode)));

Deno.test("the web app's server", async (t) => {
  await using cm = await withAgent();
  const { origin } = await newLink(cm);

  await t.step("prints a link and a QR code, on the loopback address", async () => {
    const { stdout, stderr } = await cm.run("web");
    assert.match(stdout, /^http:\/\/127\.0\.0\.1:\d+\/pair#[0-9a-f]{32}\n\n[█▀▄ \n]{400,}$/);
    assert.match(stderr, /five minutes/);
    await cm.fails(2, /--name takes 1 to 60/, "web", "--name", "two\nlines");
    await cm.fails(3, /no device "nobody"/, "web", "revoke", "nobody");
  });

  await t.step("takes a code once, sets no cookie, and stores only the secret's hash", async () => {
    const link = await newLink(cm);
    const { body, headers } = await postCode(link);
    assert.equal(headers.get("set-cookie"), null);
    assert.equal((await postCode(link)).status, 403);
    const stored = cm.read(`${cm.home}/web/devices/${body.id}.json`);
    assert.ok(stored.includes(sha256(body.secret)) && !stored.includes(body.secret));
  });

  await t.step("leaves no second device behind when a browser pairs again", async () => {
    const { id, secret } = await pairDevice(cm);
    const previous = { id, secret };
    assert.deepEqual((await postCode({ ...await newLink(cm), previous })).body, previous);
    const { body } = await postCode({ ...await newLink(cm, "--read-only"), previous });
    const ids = (await cm.json("web", "devices")).map(({ id }) => id);
    assert.deepEqual([ids.includes(id), ids.includes(body.id)], [false, true]);
  });

  await t.step("opens the browser from a terminal, with a code of its own that is in no argument", async () => {
    const fifo = cm.path("opened");
    await cm.exec(["mkfifo", fifo]);
    const BROWSER = cm.write("browser", `#!/bin/sh\n{ echo "$*"; cat "$1"; } >${fifo}\n`, 0o755);
    await using user = new UserTerminal(cm, ["web"], { env: { BROWSER } });
    const [args, page] = (await cm.exec(["cat", fifo])).stdout.split("\n");
    assert.equal(args, `${cm.home}/web/open.html`);
    assert.equal((await postCode({ origin, code: /#(\w+)/.exec(page)[1] })).status, 200);
    await user.shows(/five minutes/);
  });

  await t.step("refuses a foreign Host or Origin, on a request and on a socket", async () => {
    const link = await newLink(cm);
    assert.equal(await statusWith(origin, {}), 200);
    assert.equal(await statusWith(origin, { host: "rebound.example" }), 403);
    assert.equal(await statusWith(origin, { "x-forwarded-proto": "http" }), 403);
    for (const headers of [{}, { origin: "http://127.0.0.1:3000" }, { origin: "null" }]) {
      assert.equal((await postCode(link, headers)).status, 403);
      await assert.rejects(openChannel(origin, headers), /403/);
    }
    assert.equal((await postCode(link)).status, 200);
    assert.equal(await statusWith(`${origin}/assets/missing.js`, {}), 404);
  });

  await t.step("limits wrong codes", async () => {
    const link = await newLink(cm);
    for (const code of [..."12345678", null, "x".repeat(2000)]) {
      assert.equal((await postCode({ origin, code })).status, 403);
    }
    assert.equal((await postCode(link)).status, 429);
    assert.equal((await postCode(await newLink(cm))).status, 200);
  });

  await t.step("closes a socket with a wrong credential", async () => {
    const { id } = await pairDevice(cm);
    for (const credential of [{ id, secret: "wrong" }, { id }, { id: "../address", secret: "" }]) {
      const channel = await openChannel(origin);
      await assert.rejects(signIn(channel, credential));
      assert.equal(channel.closeCode, CLOSE_UNPAIRED);
    }
  });

  await t.step("lets no process in a session make a link, use a code or use a credential", async () => {
    const [{ code }, { id, secret }] = [await newLink(cm), await pairDevice(cm)];
    cm.write(
      "inside.js",
      `const paired = await fetch("${origin}/pair", { method: "POST", headers: { origin: "${origin}" },
         body: '{"code": "${code}"}' });
       const socket = new WebSocket("${origin.replace("http", "ws")}/socket", { headers: { origin: "${origin}" } });
       socket.onopen = () => socket.send('{"params": {"id": "${id}", "nonce": ""}}');
       socket.onmessage = () => socket.send('{"params": {"secret": "${secret}"}}');
       socket.onclose = ({ code }) => console.log("answers:", paired.status, code);`,
    );
    const shell = await cm.shell(`${BINARY} web; ${Deno.execPath()} run -A --no-config inside.js; cat`);
    await cm.ok("wait", shell.id, "--text", "answers:");
    const screen = await cm.ok("screen", shell.id);
    assert.equal((await cm.json("policy", "check", "codemonkey web")).verdict, "danger");
    assert.match(screen, /"web" is refused from inside a session/);
    assert.match(screen, new RegExp(`answers: \\S*403\\S* \\S*${CLOSE_NOT_A_PERSON}`));
    assert.equal((await postCode({ origin, code })).status, 200);
  });

  await t.step("lets a read-only device only look, and names the deciding device in the audit log", async () => {
    const [viewer, phone] = [await pairDevice(cm, "--read-only"), await pairDevice(cm, "--name", "phone")];
    const session = await cm.start("--prompt", "@@run touch made");
    const [{ id: request }] = await cm.requests(session);
    assert.equal((await viewer.call("perms")).length, 1);
    assert.deepEqual((await viewer.call("diff", { session })).files, []);
    const refused = {
      decide: { request, decision: "deny" },
      say: { session, text: "hello" },
      kill: { session },
      view: { session, viewport: { cols: 80, rows: 24 }, readOnly: false },
      diff: { session, look: true },
      doctor: { program: "/bin/true", deadlineMs: 1000 },
      webRevoke: { device: phone.id },
    };
    for (const [method, params] of Object.entries(refused)) {
      await assert.rejects(viewer.call(method, params), /only look/);
    }
    await assert.rejects(viewer.call("diff", { session, env: { PATH: "/tmp" } }), /cannot give env/);
    await assert.rejects(phone.call("decide", { request, decision: "allow", actor: {} }), /cannot give actor/);
    await assert.rejects(phone.call("webLink"), /cannot be called from a browser/);
    await assert.rejects(phone.call("secrets", { session }), /no method/);
    await phone.call("decide", { request, decision: "allow" });
    const [{ by, frontend }] = jsonLines(await cm.ok("audit", "--json")).flat();
    assert.deepEqual({ by, frontend }, { by: `phone ${phone.id}`, frontend: "web" });
  });

  await t.step("cuts a revoked device off at once", async () => {
    const device = await pairDevice(cm, "--name", "lost");
    assert.match(await cm.ok("web", "devices"), new RegExp(`${device.id} +lost +full`));
    await cm.ok("web", "revoke", "lost");
    await device.connection.closed;
    assert.equal(device.channel.closeCode, CLOSE_UNPAIRED);
    await assert.rejects(signIn(await openChannel(origin), device));
  });

  await t.step("keeps its port and its devices when the daemon restarts", async () => {
    const device = await pairDevice(cm);
    await cm.ok("restart-daemon");
    using again = await signIn(await openChannel(origin), device);
    assert.equal((await again.call("device", {})).id, device.id);
  });

  await t.step("names a taken port, and an origin that is not HTTPS", async () => {
    using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    cm.reconfigure({ web: { port: taken.addr.port } });
    await cm.fails(1, /cannot listen on port/, "web");
    cm.reconfigure({ web: { origin: "http://box.example" } });
    await cm.fails(2, /web\.origin.*HTTPS/, "web");
  });
});

Deno.test("a code lasts five minutes", async () => {
  await using cm = new Sandbox();
  const devices = new Devices(cm.path("devices"));
  const [realNow, { code }] = [Date.now, devices.invite({})];
  cm.defer(() => Date.now = realNow);
  Date.now = () => realNow() + 290_000;
  assert.ok(devices.checkCode(code));
  Date.now = () => realNow() + 301_000;
  assert.throws(() => devices.pair(code, ""), /five minutes old/);
});
