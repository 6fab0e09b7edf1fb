import assert from "node:assert/strict";
import { standInChat } from "../support/feishu_chat.ts";

Deno.test("no answer holds a secret from the config or from a session's environment", async (t) => {
  await using chat = standInChat();
  const { cm, feishu } = chat;
  const secrets = ["fromconfigenv", "frombuiltinkey", "fromthecaller"];
  await chat.configure({}, { env: { ...cm.env, DB_PASSWORD: secrets[0] }, builtin: { apiKey: secrets[1] } });
  await cm.initRepository();
  const env = { DEPLOY_TOKEN: secrets[2] };
  const { id } = await cm.json("start", "opencode", "--mode", "native", { env });
  await chat.ask(`/use ${id}`, /^▶/);

  await t.step("/reply, /screen and /diff, also after the daemon's death", async () => {
    await cm.ok("say", id, `say is ${secrets.join(" or ")}`, "--wait");
    await chat.ask("/reply", /^is \*{8} or \*{8} or \*{8}$/);
    cm.write("README.md", `token = kept\n${secrets.join("\n")}\n`);
    await cm.ok("restart-daemon");
    await feishu.until(() => feishu.connections > 1);
    await chat.ask("/screen", /is \*{8} or/);
    await chat.ask("/diff", /\+token = kept\n(\+\*{8}\n?){3}/);
  });

  await t.step("/keys, where the terminal has wrapped one", async () => {
    const shell = await cm.shell("PS1= exec sh", { env: { API_KEY: "q".repeat(300) } });
    const screen = await chat.ask(`/keys ${shell.id} echo $API_KEY Enter`, /\*{8}\n\*{8}/);
    assert.doesNotMatch(screen, /q/);
  });

  await t.step("a card, whose command only /show raw gives away", async () => {
    await cm.ok("say", id, `run deploy ${secrets[2]}`);
    const card = await feishu.next(/│ deploy \*{8}/);
    assert.doesNotMatch(feishu.sent.map(({ text }) => text).join(), new RegExp(secrets.join("|")));
    await chat.ask(/\/show \S+ raw/.exec(card.text)[0], /│ deploy fromthecaller/);
  });
});
