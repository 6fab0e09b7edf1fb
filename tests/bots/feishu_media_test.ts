import * as fc from "fast-check";
import assert from "node:assert/strict";
import { readContent } from "../../lib/platforms/feishu/content.ts";
import { decodeOggOpus } from "../../lib/platforms/feishu/ogg_opus.ts";
import { FAKE } from "../adapters/acp/fixture.ts";
import { connectedChat } from "../support/feishu_chat.ts";
import { realServices } from "../support/simulation/mod.ts";

/** A sine wave, encoded with opusenc. */
const VOICE = Deno.readFileSync(new URL("tone_440hz_2s.opus", import.meta.url));
const PNG = Uint8Array.fromHex("89504e470d0a1a0a0000000d49484452");

Deno.test("voice, images and rich text", async (t) => {
  using _ = realServices();
  const answers = {
    initialize: { result: { protocolVersion: 1, agentCapabilities: { promptCapabilities: { image: true } } } },
  };
  const agents = {
    fake: { command: "sh", args: ["-c", `exec ${FAKE}`], env: { FAKE_ACP: JSON.stringify({ answers }) } },
  };
  await using chat = await connectedChat({}, { agents });
  const { cm, feishu } = chat;
  const id = await chat.start("fake");
  feishu.files.set("voice", VOICE).set("picture", PNG);
  const speak = (pattern, { file_key = "voice", duration = 2000, user = undefined } = {}) =>
    chat.ask({ file_key, duration }, pattern, { type: "audio", user });

  await t.step("a recording is decoded for Feishu, echoed, replaced by the next, and run by /ok", async () => {
    feishu.transcript = "the first try";
    await speak(/I heard:\n│ the first try\nSend \/ok/);
    const { speech, config } = feishu.calls.find(({ path }) => path.endsWith("file_recognize")).body;
    assert.match(`${config.format} ${config.file_id}`, /^pcm \w{16}$/);
    const samples = new Int16Array(Uint8Array.fromBase64(speech.speech).buffer);
    const second = samples.subarray(8000, 24_000);
    assert.equal(Math.round(samples.length / 1600), 20);
    assert.ok(Math.abs(second.filter((sample, at) => sample >= 0 && second[at - 1] < 0).length - 440) <= 1);

    feishu.transcript = "运行测试";
    await speak(/│ 运行测试/);
    assert.deepEqual(await chat.prompts(id), []);
    await chat.ask("/ok", /^→/);
    assert.deepEqual(await chat.prompts(id), ["运行测试"]);
  });

  await t.step("a recording that is too long, damaged or a stranger's leaves nothing to confirm", async () => {
    await speak(/I heard/);
    const { length } = feishu.calls.filter(({ path }) => path.includes("resources"));
    await speak(/over 60 s/, { duration: 60_001 });
    await speak(/allowlist/, { user: "ou_stranger" });
    assert.equal(feishu.calls.filter(({ path }) => path.includes("resources")).length, length);
    await speak(/Cannot transcribe .* not an Ogg file/, { file_key: "picture" });
    await chat.ask("/ok", /nothing to confirm/);
  });

  await t.step("an OpenAI-compatible endpoint takes the place of Feishu's recognition", async () => {
    feishu.intercept = ({ path }) => path.endsWith("file_recognize") ? 99991672 : undefined;
    await speak(/Cannot transcribe[^]*bots\.transcriber/);
    let seen;
    await using endpoint = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      const [path, key] = [new URL(request.url).pathname, request.headers.get("authorization")];
      const { file, model } = Object.fromEntries(await request.formData());
      seen = [path, key, model, file.name, await file.bytes()];
      return Response.json({ text: "from the endpoint" });
    });
    const transcriber = { baseUrl: `http://127.0.0.1:${endpoint.addr.port}/v1/`, apiKey: "voice-key" };
    await chat.configure({}, { agents, bots: { transcriber } });
    await speak(/│ from the endpoint/);
    assert.deepEqual(seen, ["/v1/audio/transcriptions", "Bearer voice-key", "whisper-1", "voice.ogg", VOICE]);
  });

  await t.step("an image and rich text reach the agent", async () => {
    await chat.ask({ image_key: "picture" }, /^→/, { type: "image" });
    const content = [
      [{ tag: "text", text: "See " }, { tag: "a", text: "this", href: "https://example.invalid/" }],
      [{ tag: "img", image_key: "picture" }],
      [{ tag: "code_block", language: "GO", text: "x := 1\n" }],
    ];
    await chat.ask({ zh_cn: { title: "Bug", content } }, /^→/, { type: "post" });
    await cm.ok("wait", id, "--for", "idle");
    const replies = (await cm.events(id, "message.assistant.done")).map(({ text }) => text);
    assert.deepEqual(replies.slice(-2), [
      "See the attached image. image/png",
      "Bug\nSee this (https://example.invalid/)\n\n```go\nx := 1\n``` image/png",
    ]);
    assert.deepEqual([...Deno.readDirSync(`${cm.home}/run`)].filter(({ name }) => name.startsWith("chat-")), []);
  });

  await t.step("content that cannot be forwarded is reported", async () => {
    await chat.ask({ file_key: "x" }, /kind "sticker" cannot be forwarded/, { type: "sticker" });
    await chat.ask({ image_key: "missing" }, /234003/, { type: "image" });
  });
});

Deno.test("a recording is held to its limit whatever its message says", async () => {
  await assert.rejects(decodeOggOpus(VOICE, 1), /over 1 s/);
});

Deno.test("a damaged recording gives samples or a clear error", async () => {
  const place = fc.nat(VOICE.length - 1);
  await fc.assert(
    fc.asyncProperty(place, place, fc.nat(255), async (end, at, byte) => {
      const outcome = await decodeOggOpus(VOICE.with(at, byte).subarray(0, byte % 2 ? end : undefined), 3).catch((
        error,
      ) => error);
      assert.ok(outcome instanceof Uint8Array || /^the recording is/.test(outcome.message), outcome.message);
    }),
    { seed: 1, numRuns: 60 },
  );
});

Deno.test("any content is read or refused, and text without mentions stays as it is", async () => {
  const types = fc.constantFrom("text", "post", "image", "audio");
  await fc.assert(
    fc.property(types, fc.oneof(fc.json(), fc.string()), fc.string(), (type, json, text) => {
      assert.equal(typeof (readContent(type, json, new Map())?.text ?? ""), "string");
      assert.equal(readContent("text", JSON.stringify({ text }), new Map()).text, text.trim());
    }),
    { seed: 1 },
  );
});
