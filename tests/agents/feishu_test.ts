import assert from "node:assert/strict";
import { FeishuChat } from "../support/feishu_chat.ts";
import { withRealAgents } from "../support/real_agents.ts";

Deno.test("the real opencode is driven from Feishu, by text and by voice", async () => {
  await using chat = new FeishuChat(await withRealAgents());
  const { cm, feishu } = chat;
  assert.equal((await chat.configure()).state, "connected");
  const id = await chat.start("opencode --ask");
  const { dir } = await cm.json("status", id);

  await chat.tap(await chat.card(`@@write ${dir}/note.txt`), "allow");
  await feishu.next(/turn is done\.\nTools: 1 edit\nFiles: note\.txt/);
  assert.ok(cm.read(`${dir}/note.txt`));

  feishu.files.set("voice", Deno.readFileSync(new URL("../bots/tone_440hz_2s.opus", import.meta.url)));
  feishu.transcript = "@@say spoken";
  await chat.ask({ file_key: "voice", duration: 2000 }, /I heard/, { type: "audio" });
  await chat.ask("/ok", /turn is done/);
  await chat.ask("/reply", /^spoken$/);
  await chat.ask("/keys /help", /Help/);
});
