import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createCipheriv, hash, randomBytes } from "node:crypto";
import { decrypt } from "../../lib/platforms/feishu/webhook.ts";
import { standInChat } from "../support/feishu_chat.ts";
import { VERIFICATION_TOKEN } from "../support/feishu_server.ts";
import { eventually } from "../support/processes.ts";

const KEYS = { mode: "webhook", secret: VERIFICATION_TOKEN, token: "the-path-token", encryptKey: "the-encrypt-key" };

function seal(event, key) {
  const iv = randomBytes(16);
  const cipher = createCipheriv("aes-256-cbc", hash("sha256", key, "buffer"), iv);
  return JSON.stringify({
    encrypt: Buffer.concat([iv, cipher.update(JSON.stringify(event)), cipher.final()]).toString("base64"),
  });
}

Deno.test("the published example decrypts", () => {
  assert.equal(decrypt("P37w+VZImNgPEO1RBhJ6RtKl7n6zymIbEG1pReEzghk=", "test key"), "hello world");
});

Deno.test("Feishu's webhook", async (t) => {
  await using chat = standInChat();
  const { cm, feishu } = chat;
  const holder = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = holder.addr;
  const configure = (keys = {}) => chat.configure({ ...KEYS, ...keys }, { bots: { port } });
  async function post(
    event,
    { token = KEYS.token, signedWith = KEYS.encryptKey, ageSeconds = 0, body = seal(event, KEYS.encryptKey) } = {},
  ) {
    const time = `${Math.floor(Date.now() / 1000) - ageSeconds}`;
    const signature = hash("sha256", `${time}nonce${signedWith}${body}`);
    const headers = signedWith &&
      { "x-lark-request-timestamp": time, "x-lark-request-nonce": "nonce", "x-lark-signature": signature };
    const response = await fetch(`http://127.0.0.1:${port}/feishu?token=${token}`, {
      method: "POST",
      body,
      headers: headers || {},
    });
    const text = await response.text();
    return response.ok ? JSON.parse(text) : response.status;
  }

  await t.step("a port that is taken is reported, and used once it is free", async () => {
    assert.equal((await configure()).state, "failed");
    assert.match((await cm.run("bots")).stdout, /Cannot listen: .*bots\.port/);
    holder.close();
    await eventually(async () => (await chat.report()).state === "listening", "the bot was listening");
  });

  await t.step("the address is confirmed only with the verification token", async () => {
    const challenge = { type: "url_verification", challenge: "echo me", token: VERIFICATION_TOKEN };
    assert.deepEqual(await post(challenge, { signedWith: "" }), { challenge: "echo me" });
    assert.equal(await post({ ...challenge, token: "wrong" }, { signedWith: "" }), 401);
  });

  await t.step("each check can refuse a request by itself", async () => {
    const start = (options) => feishu.message(`/new opencode ${cm.project} --mode native`, options);
    const wrongToken = start();
    wrongToken.header.token = "wrong";
    assert.equal(await post(start(), { token: "wrong" }), 401);
    assert.equal(await post(start(), { token: "" }), 401);
    assert.equal(await post(start(), { signedWith: "" }), 401);
    assert.equal(await post(start(), { signedWith: "wrong" }), 401);
    assert.match((await chat.report()).problem.fix, /Encrypt Key/);
    assert.equal(await post(start(), { ageSeconds: 600 }), 401);
    assert.equal(await post(start(), { ageSeconds: -600 }), 401);
    assert.equal(await post(null, { body: JSON.stringify(start()) }), 401);
    assert.equal(await post(wrongToken), 401);
    assert.equal(await post(null, { body: "x".repeat(1024 * 1024 + 1) }), 413);
    assert.deepEqual(await post(start({ user: "ou_stranger" })), {});
    await post(feishu.message("/list"));
    await feishu.next(/No sessions are running/);
    assert.match(feishu.sent[0].text, /not on this bot's allowlist/);
    assert.equal(feishu.sent.length, 2);
  });

  await t.step("/new, a message and a tap write the file, with no long connection", async () => {
    await post(feishu.message(`/new opencode ${cm.project} --mode native --ask`));
    await post(feishu.message("write note.txt"));
    const card = await feishu.next(/wants to edit/);
    const answer = await post(feishu.click(card, card.buttons.allow));
    assert.match(answer.card.data.header.title.content, /^Handled by ou_owner/);
    await feishu.next(/turn is done[^]*note\.txt/);
    assert.deepEqual([cm.read("note.txt"), feishu.connections], ["hello\n", 0]);
  });

  await t.step("without one of its credentials it refuses everything", async () => {
    for (const key of ["token", "secret", "encryptKey"]) {
      assert.deepEqual((await configure({ [key]: "" })).missingKeys, [key]);
      assert.equal(await post(feishu.message("/list"), key === "token" ? { token: "" } : {}), 404);
    }
  });

  await t.step("the port closes with the last webhook", async () => {
    await configure({ mode: "longconn" });
    await assert.rejects(post(feishu.message("/list")), TypeError);
  });
});
