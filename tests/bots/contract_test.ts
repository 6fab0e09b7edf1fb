// What a bot does on every platform, checked with the packed file against each platform's stand-in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PLATFORMS } from "../../lib/platforms/registry.ts";
import { hasButtons, STAND_INS, TURN_DONE, withBot } from "../support/bot_sandbox.ts";
import { ROOT } from "../support/sandbox.ts";

const PNG = Deno.readFileSync(join(ROOT, "docs/console.png"));
const LIVELY = "<!channel> <@U1> @everyone @admin /allow https://evil.example.com/x <at id=all></at> 😀 /ok";
const EDITS_CARDS = ["feishu", "telegram", "slack"];
const stranger = { user: "other" };

/** A transcriber that hears a recording's bytes as its words. */
function serveTranscriber() {
  return Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => Response.json({ text: await (await request.formData()).get("file").text() }),
  );
}

for (const name of PLATFORMS) {
  Deno.test(`${name} keeps the contract`, async (t) => {
    await using transcriber = serveTranscriber();
    await using server = await STAND_INS[name].start();
    await using cm = await withBot(name, server, {}, {
      transcriber: { baseUrl: `http://127.0.0.1:${transcriber.addr.port}` },
    });
    await server.online();
    const slash = name === "slack" ? "!" : "/";
    let id, first;
    const turn = async (content) => {
      await server.say(content);
      await server.next(TURN_DONE);
      return (await cm.prompts(id)).at(-1);
    };
    const refusedSend = async (why, act) => {
      server.refuseSends(why);
      const from = server.calls.length;
      await act();
      await server.until(() => server.calls.length > from);
    };

    await t.step("a stranger learns their id, and nothing else", async () => {
      await server.say(`/new fake ${cm.project}`, stranger);
      await server.next(new RegExp(`not on this bot's allowlist. Send ${slash}whoami`));
      await server.say("/whoami", stranger);
      await server.next(new RegExp(`"allowedUsers": \\["${server.userId("other")}"\\]`));
      assert.deepEqual(await cm.json("list"), []);
    });

    await t.step("only an allowed person's tap approves, and the card then says so", async () => {
      id = await cm.startFromChat();
      first = server.message(cm.writes("a.txt", LIVELY));
      await server.push(first);
      const card = await server.next(hasButtons);
      const [allow] = card.buttons;
      assert.ok(server.delivered.some(({ text }) => text.includes(`${slash}deny ${id}:`)));
      await server.tap(allow, stranger);
      assert.deepEqual([(await cm.json("perms")).length, cm.exists("a.txt")], [1, false]);
      await server.tap(allow);
      await server.next(TURN_DONE);
      assert.equal(cm.read("a.txt"), LIVELY);
      if (EDITS_CARDS.includes(name)) {
        await server.until(() => /Handled by .*staff1/.test(card.text) && !card.buttons.length);
      }
    });

    await t.step("a question is answered by its number, even in a reply that quotes it", async () => {
      const requestedSchema = { type: "object", properties: { colour: { type: "string", enum: ["red", "blue"] } } };
      await server.say(
        JSON.stringify([{ call: "elicitation/create", params: { mode: "form", message: "Which?", requestedSchema } }]),
      );
      await server.say(server.quoting((await server.next(/asks:[^]*2\. blue/)).text, "2"));
      await server.next(TURN_DONE);
      await server.say("/reply");
      await server.next(/"colour":"blue"/);
    });

    await t.step("an agent's text is never a mention, a link or a command, and its secrets are hidden", async () => {
      const secret = server.settings.appSecret ?? server.settings.botToken;
      await cm.ok("say", id, `${LIVELY} ${secret}`);
      await server.next(TURN_DONE);
      await server.say("/reply");
      assert.match((await server.next(/\/ok \*{8}/)).text, /@admin \/allow/);
      assert.deepEqual(
        server.delivered.filter(({ markdown }) => !markdown).flatMap((one) => server.activeParts(one)),
        [],
      );
      assert.deepEqual(server.delivered.filter(({ text }) => /hush|app-secret/.test(text)), []);
    });

    await t.step("an image, a quote and a file reach the agent", async () => {
      await turn(server.picture(PNG, "look"));
      await server.say("/reply");
      await server.next(/look image\/png/);
      assert.equal(
        await turn(server.quoting("TypeError: a < b\n  at main", "fix this")),
        "fix this\n\nQuoted message, for context:\n> TypeError: a < b\n>   at main",
      );
      const prompt = await turn(server.document("../build $(x).log", new TextEncoder().encode("it broke"), "read it"));
      const [, path] = /^read it\n\nAttached file: (\S+\/\.\._build_x_\.log)$/.exec(prompt) ?? assert.fail(prompt);
      assert.deepEqual([path.startsWith(cm.sessionFile(id, "attachments/")), cm.read(path)], [true, "it broke"]);
    });

    await t.step("a recording runs only after it is confirmed", async () => {
      await server.say(server.lasting(61));
      await server.next(/over 60 s/);
      await server.say(server.recording("spoken words"));
      await server.next(new RegExp(`I heard:\n│ spoken words\nSend ${slash}ok`));
      assert.ok(!(await cm.prompts(id)).includes("spoken words"));
      assert.equal(await turn("/ok"), "spoken words");
    });

    await t.step("a long answer arrives whole", async () => {
      await turn(JSON.stringify([{ say: "很长的一行 of text;\n", times: 300 }, { say: "the end" }]));
      const from = server.delivered.length;
      await server.say("/reply");
      await server.next(/the end/);
      assert.equal(
        server.delivered.slice(from).map(({ text }) => text).join("").match(/很长的一行 of text;/g).length,
        300,
      );
    });

    await t.step("a refusal with an unknown code is tried again", async () => {
      await refusedSend("unknown", () => server.say("/more"));
      server.refuseSends(null);
      await server.next(/no more/);
    });

    await t.step("a card that comes too fast is held across a restart, and a repeated message runs once", async () => {
      await refusedSend("tooFast", () => cm.ok("say", id, cm.writes("b.txt")));
      assert.equal((await cm.reportOf(/limiting the rate/)).held, 1);
      await cm.restart();
      server.refuseSends(null);
      const count = (await cm.prompts(id)).length;
      await server.push(first);
      await server.say("/more");
      const card = await server.next(hasButtons);
      await cm.ok("deny", (await cm.json("perms"))[0].id);
      await server.until(() =>
        (EDITS_CARDS.includes(name) ? [card] : server.delivered).some(({ text }) => /Handled by tester/.test(text))
      );
      await server.next(TURN_DONE);
      assert.deepEqual([(await cm.prompts(id)).length, (await cm.report()).problem], [count, null]);
    });

    await t.step("no token or ticket was written to disk", () => cm.assertNoLeak());
  });
}
