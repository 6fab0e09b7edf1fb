// Web Push, against a push service on the loopback address that decrypts each message as a browser would.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createDecipheriv, createECDH, hkdfSync, randomBytes } from "node:crypto";
import { ChangeNotifier } from "../../lib/core/async.ts";
import { listen } from "../agent/fixture.ts";
import { eventually } from "../support/processes.ts";
import { realServices } from "../support/simulation/mod.ts";
import { stallOverview } from "../support/stalled_overview.ts";
import { pairDevice, withAgent } from "./device.ts";

/** Follows RFC 8291, without the library that encrypts. */
function decrypt(body: Buffer, receiver, auth: Buffer) {
  const [salt, sender, sealed] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), receiver.getPublicKey(), sender]);
  const material = Buffer.from(hkdfSync("sha256", receiver.computeSecret(sender), auth, info, 32));
  const derive = (name, length) =>
    Buffer.from(hkdfSync("sha256", material, salt, `Content-Encoding: ${name}\0`, length));
  const decipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
  decipher.setAuthTag(sealed.subarray(-16));
  const padded = Buffer.concat([decipher.update(sealed.subarray(0, -16)), decipher.final()]);
  return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
}

async function isSignedWith(publicKey: string, authorization: string) {
  const [, signed, signature] = /^vapid t=([\w-]+\.[\w-]+)\.([\w-]+)/.exec(authorization);
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", Buffer.from(publicKey, "base64url"), algorithm, false, ["verify"]);
  return await crypto.subtle.verify(algorithm, key, Buffer.from(signature, "base64url"), Buffer.from(signed));
}

Deno.test("a closed app is told of a request and of a finished turn, without the command", async () => {
  using _ = realServices();
  await using cm = await withAgent();
  const [receiver, auth] = [createECDH("prime256v1"), randomBytes(16)];
  receiver.generateKeys();
  const [received, arrivals] = [[], new ChangeNotifier()];
  let status = 201;
  const service = listen(cm, async (request) => {
    const authorization = request.headers.get("authorization");
    received.push({ authorization, message: decrypt(Buffer.from(await request.arrayBuffer()), receiver, auth) });
    arrivals.notify();
    return new Response(null, { status });
  });
  const next = () =>
    arrivals.until(() => received.length > 0, AbortSignal.timeout(30_000)).then(() => received.shift());
  const keys = { p256dh: receiver.getPublicKey().toString("base64url"), auth: auth.toString("base64url") };
  const target = { endpoint: `${service}/subscription`, keys, language: "en" };

  const stranger = await pairDevice(cm);
  await assert.rejects(stranger.call("setPush", { target }), /not a known push service/);
  await assert.rejects(stranger.call("setPush", { target: { endpoint: 1 } }), /not a push subscription/);
  cm.reconfigure({ web: { pushServices: [service] } });
  const phone = await pairDevice(cm);
  const publicKey = await phone.call("pushKey");
  await phone.call("setPush", { target });
  await cm.ok("restart-daemon");

  const session = await cm.start("--name", "fixer", "--prompt", "@@run touch private-file");
  const [asked, [request]] = [await next(), await cm.requests(session)];
  const path = `/requests/${encodeURIComponent(request.id)}`;
  assert.deepEqual(asked.message, { title: "fixer", body: "Waits for your approval", path });
  assert.ok(await isSignedWith(publicKey, asked.authorization));

  {
    using _ = await stallOverview(cm);
    await cm.ok("exec", "builtin", "--name", "brief", "@@say done");
  }
  assert.equal((await next()).message.title, "brief");

  status = 410;
  await cm.ok("allow", request.id);
  assert.deepEqual((await next()).message, {
    title: "fixer",
    body: "Has finished its turn",
    path: `/sessions/${session}`,
  });
  // The service has said that the subscription is gone.
  await eventually(
    async () => !(await cm.json("web", "devices")).some(({ notified }) => notified),
    "no device was notified",
  );
});
