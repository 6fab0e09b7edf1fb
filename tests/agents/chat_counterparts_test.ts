// Telegram and Slack against code that shares nothing with ours: two emulators, and Slack's own client. These run in
// Node, from the folder that run.ts installs them into.
import assert from "node:assert/strict";
import { TURN_DONE, withBot } from "../support/bot_sandbox.ts";
import { freePort } from "../support/free_port.ts";
import { linesOf } from "../support/lines.ts";
import { Slack } from "../support/slack_stand_in.ts";

/** Runs a module in Node. `tell(value)` in it is what `next()` returns here. */
function inNode(source: string) {
  const child = new Deno.Command("node", {
    args: ["--input-type=module", "-e", `const tell = (value) => console.log("=" + JSON.stringify(value));\n${source}`],
    cwd: Deno.env.get("CHAT_PACKAGES"),
    stdin: "null",
    stdout: "piped",
    signal: AbortSignal.timeout(90_000),
  }).spawn();
  const lines = linesOf(child.stdout);
  let ended = false;
  child.status.then(() => ended = true);
  return {
    async next(matches = (_value) => true) {
      while (true) {
        const { value: line, done } = await lines.next();
        assert.ok(!done, `Node ended before ${matches}`);
        if (line.startsWith("=") && matches(JSON.parse(line.slice(1)))) return JSON.parse(line.slice(1));
      }
    },
    async [Symbol.asyncDispose]() {
      if (!ended) child.kill("SIGKILL");
      await Promise.all([child.status, Array.fromAsync(lines)]);
    },
  };
}

async function post(url: string, body, headers = {}) {
  const init = {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "content-type": "application/json", ...headers },
  };
  return await (await fetch(url, init)).json();
}

Deno.test("telegram-test-api: a session is started, approved with a tap, and finished", async () => {
  const port = freePort();
  await using emulator = inNode(`
    const { default: TelegramServer } = await import("telegram-test-api");
    const server = new TelegramServer({ port: ${port}, host: "127.0.0.1" });
    await server.start();
    for (const event of ["AddedBotMessage", "EditedMessageText"]) {
      server.on(event, () => tell(server.storage.botMessages.map(({ messageId, message }) => ({ messageId, ...message }))));
    }
    tell("ready");`);
  await emulator.next();
  const settings = { botToken: "666:token-hush", domain: `http://127.0.0.1:${port}` };
  await using cm = await withBot("telegram", { settings, userId: () => "7", issued: [] });
  const who = { from: { id: 7, first_name: "Tester", is_bot: false }, chat: { id: 7, type: "private" } };
  const act = (path, fields) =>
    post(`${settings.domain}/${path}`, {
      botToken: settings.botToken,
      date: Math.floor(Date.now() / 1000),
      ...who,
      ...fields,
    });
  const shown = async (...patterns) => {
    const all = await emulator.next((messages) => patterns.every((one) => messages.some(({ text }) => one.test(text))));
    return all.find(({ text }) => patterns[0].test(text));
  };

  await act("sendMessage", { text: `/new fake ${cm.project} --ask` });
  await shown(/^▶ fake/);
  await act("sendMessage", { text: cm.writes("a.txt") });
  const { messageId, reply_markup: { inline_keyboard: [[allow]] } } = await shown(/Risk: /);
  await act("sendCallback", { message: { ...who, message_id: messageId }, data: allow.callback_data });
  const handled = await shown(/Handled by Tester <7>/, TURN_DONE);
  assert.deepEqual([handled.messageId, handled.reply_markup.inline_keyboard, cm.read("a.txt")], [
    messageId,
    [],
    "done",
  ]);
  assert.equal((await cm.report()).problem, null);
  cm.assertNoLeak();
});

Deno.test("emulate: Slack's posts, threads, edits and errors", async () => {
  const port = freePort();
  await using emulator = inNode(`
    const { createEmulator } = await import("emulate");
    const slack = { users: [{ name: "bot" }], tokens: [{ token: "xoxb-hush", user: "bot" }], channels: [{ name: "dev" }] };
    await createEmulator({ service: "slack", port: ${port}, seed: { slack } });
    tell("ready");`);
  await emulator.next();
  const call = (method, body = {}) =>
    post(`http://localhost:${port}/api/${method}`, body, { authorization: "Bearer xoxb-hush" });
  const { id: channel } = (await call("conversations.list")).channels.find(({ name }) => name === "dev");

  // The emulator has no Socket Mode, so our stand-in keeps that, and passes every other call on.
  await using server = await Slack.start();
  const answered = [];
  server.intercept = async ({ path, body }) => {
    if (path.endsWith("apps.connections.open")) return undefined;
    const json = await call(path.replace("/api/", ""), body);
    answered.push(json);
    return { json };
  };
  const accepted = (pattern) =>
    server.until(() => answered.find((json) => json.ok && pattern.test(JSON.stringify(json))));
  await using cm = await withBot("slack", server, { subscribers: [channel] });
  const { id } = await cm.json("start", "fake", "--ask");
  await cm.ok("say", id, cm.writes("a.txt"));
  await accepted(/Risk: /);
  await cm.ok("allow", (await cm.json("perms"))[0].id);
  await accepted(TURN_DONE);

  const root = (await call("conversations.history", { channel })).messages.find(({ text }) => text === `fake ${id}`);
  const texts = (await call("conversations.replies", { channel, ts: root.ts })).messages.map(({ text }) => text);
  assert.match(texts.join("\n"), /Handled by tester[^]*The turn is done/);
  await server.say({ text: "!list", channel: "DNOWHERE" });
  await server.until(() => answered.some(({ ok }) => !ok));
  assert.equal((await cm.report()).problem.code, "channel_not_found");
});

Deno.test("Slack's own client accepts our stand-in", async () => {
  await using server = await Slack.start();
  const { botToken, appToken, domain } = server.settings;
  await using client = inNode(`
    const { WebClient } = await import("@slack/web-api");
    const { SocketModeClient } = await import("@slack/socket-mode");
    const options = { slackApiUrl: "${domain}/api/", rejectRateLimitedCalls: true, retryConfig: { retries: 0 } };
    const web = new WebClient("${botToken}", options);
    const socket = new SocketModeClient({ appToken: "${appToken}", clientOptions: options });
    const button = { type: "button", text: { type: "plain_text", text: "Yes" }, value: "yes" };
    socket.on("message", async ({ event, ack }) => {
      await ack();
      const blocks = [{ type: "actions", elements: [button] }];
      await web.chat.postMessage({ channel: event.channel, thread_ts: event.ts, text: "heard " + event.text, blocks })
        .catch((error) => tell([error.code, error.data?.error ?? error.retryAfter]));
    });
    socket.on("interactive", async ({ body, ack }) => {
      await ack();
      await web.chat.update({ channel: body.channel.id, ts: body.message.ts, text: body.user.id + " " + body.actions[0].value });
    });
    socket.on("connected", () => tell("connected"));
    tell((await web.auth.test()).user_id);
    await socket.start();`);
  assert.deepEqual([await client.next(), await client.next()], ["UBOT", "connected"]);
  const { ts } = await server.say("hello");
  const reply = await server.next(/^heard hello$/);
  await server.tap(reply.buttons[0]);
  await server.until(() => reply.text === "USTAFF1 yes");
  assert.equal(reply.thread, ts);

  server.socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
  assert.equal(await client.next(), "connected");
  server.refuseSends("unknown");
  await server.say("refused");
  assert.deepEqual(await client.next(), ["slack_webapi_platform_error", "new_reason"]);
  server.refuseSends("tooFast");
  await server.say("too fast");
  assert.deepEqual(await client.next(), ["slack_webapi_rate_limited_error", 1]);
});
