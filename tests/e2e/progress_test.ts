import assert from "node:assert/strict";
import { IS_LINUX } from "../support/platform.ts";
import { eventually } from "../support/processes.ts";
import { jsonLines, Sandbox } from "../support/sandbox.ts";
import { installProgram, startStandIn } from "../support/stand_in.ts";
import { UserTerminal } from "../support/user_terminal.ts";

/** A session that has read, written and replied, and now waits on something dangerous. */
async function busySession(cm) {
  await cm.initRepository();
  const { id } = await startStandIn(cm, "--approve-edits");
  await cm.ok("say", id, "read README.md\nwrite a.txt\nsay All written.", "--wait");
  await cm.ok("say", id, "run rm -rf build");
  return { id, request: (await cm.requests(id))[0] };
}

Deno.test("summary says what is done, doing, blocked and next, also after the end", async () => {
  await using cm = new Sandbox();
  const { id, request } = await busySession(cm);
  const summary = await cm.json("summary", id);
  assert.partialDeepStrictEqual(summary, {
    done: { turns: 1, tools: { read: 1, edit: 1, execute: 1 }, files: ["a.txt"], reply: "All written." },
    doing: { phase: "running", tools: [{ title: "rm -rf build" }] },
    blocked: [{ kind: "approval", risk: "danger", rule: "recursive-remove" }],
    written: null,
  });
  assert.deepEqual(await cm.json("summary", id, "--full"), summary);
  assert.deepEqual(await cm.json("summary", id, "--minutes", "60"), summary);
  assert.deepEqual((await cm.json("summary", id, "--minutes", "0.0001")).done.tools, {});
  const text = await cm.ok("summary", id);
  assert.match(
    text,
    /^Done .*\n +Tools: 1 read, 1 edit, 1 command\n +Files: a\.txt\n[^]*\nDoing [^]*\nBlocked +rm -rf build\n +DANGER \(recursive-remove\)/,
  );
  assert.ok(text.includes(`codemonkey deny ${request.id}\n`));

  await cm.ok("kill", id);
  assert.partialDeepStrictEqual(await cm.json("summary", id), {
    done: summary.done,
    doing: null,
    next: [`codemonkey diff ${id}`, `codemonkey resume ${id}`],
  });
});

Deno.test("the summarizer is sent no secret, and its failure or delay leaves the rule-based summary", async () => {
  await using cm = new Sandbox({ env: { MY_TOKEN: "plainword" } });
  const sent = [];
  let respond = () => Response.json({ choices: [{ message: { content: "It said \x1bthings." } }] });
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, async (request) => {
    sent.push({ url: request.url, key: request.headers.get("authorization"), body: await request.text() });
    return respond();
  });
  cm.defer(() => (stop.abort(), server.finished));
  const summarizer = { baseUrl: `http://127.0.0.1:${server.addr.port}/v1`, apiKey: "its-key", model: "m" };
  cm.configure({ summarizer });
  const { id } = await startStandIn(cm);
  await cm.ok(
    "say",
    id,
    "say set DB_PASSWORD=hunter2 with plainword, ghp_0123456789abcdef and https://me:hunter2@host",
    "--wait",
  );
  assert.equal((await cm.json("summary", id)).written, null, "it is off by default");

  cm.configure({ summarizer: { ...summarizer, enabled: true } });
  assert.match(await cm.ok("summary", id), /^Done[^]*\n│ It said \\x1bthings\.\n$/);
  assert.deepEqual([sent.length, sent[0].url, sent[0].key], [
    1,
    `${summarizer.baseUrl}/chat/completions`,
    "Bearer its-key",
  ]);
  assert.match(sent[0].body, /set DB_PASSWORD=\*+ with/);
  assert.doesNotMatch(sent[0].body, /hunter2|plainword|ghp_/);

  cm.configure({ summarizer: { ...summarizer, enabled: true, timeoutMs: 200 } });
  const late = Promise.withResolvers();
  for (respond of [() => new Response("no", { status: 500 }), () => new Response("{"), () => late.promise]) {
    assert.partialDeepStrictEqual(await cm.json("summary", id), { written: null, done: { turns: 1 } });
  }
  late.resolve(new Response());
});

Deno.test("progress shows the tool timeline, the files with their line counts, and the tokens", async () => {
  await using cm = new Sandbox();
  const { id } = await busySession(cm);
  const { tools, files, usage } = await cm.json("progress", id);
  assert.deepEqual(tools.map(({ tool, ok, durationMs }) => [tool, ok, durationMs === null]), [["read", true, false], [
    "write",
    true,
    false,
  ], ["bash", null, true]]);
  assert.deepEqual([files, usage.input], [[{ path: "a.txt", added: 1, removed: 0 }], 0]);
  assert.match(
    await cm.ok("progress", id),
    /\d\.\ds ✓ write {2}a\.txt\n.* - · bash {2}rm -rf build\n\n\+1 {2}-0 {2}a\.txt\n\nusage/,
  );
});

Deno.test("a native session's screen and replay are its transcript", async () => {
  await using cm = new Sandbox();
  const { id } = await busySession(cm);
  await cm.ok("kill", id);
  const screen = await cm.ok("screen", id);
  assert.match(
    screen,
    /^> read README\.md\n {2}write a\.txt\n[^]*▸ write {2}a\.txt\n {4}@@.*\n {4}\+hello\n[^]*● All written\.\n[^]*! wants to run rm -rf build\n/,
  );
  const cast = jsonLines(await cm.ok("replay", id, "--json"));
  assert.deepEqual(cast.filter((event) => event[1] === "m").map((event) => event[2]), ["rm -rf build"]);

  await using user = new UserTerminal(cm, ["replay", id, "--speed", "0.0001"], { rows: 40 });
  await user.shows(/playing/);
  await user.press("]");
  await user.shows(/wants to run rm -rf build[^]*paused.*◆ rm -rf/);
});

Deno.test("replay pauses, seeks both ways and quits, and cuts long pauses", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("true");
  await cm.ok("wait", id, "--for", "exit");
  const cast = [{ version: 2, width: 40, height: 5 }, [0, "o", "one\r\n"], [1000, "o", "two\r\n"], [
    1004,
    "o",
    "three\r\n",
  ]];
  cm.write(cm.sessionFile(id, "stream.cast"), cast.map((line) => `${JSON.stringify(line)}\n`).join(""));
  assert.equal(await cm.ok("replay", id, "--idle-limit", "1", "--speed", "100"), "one\r\ntwo\r\nthree\r\n");

  await using user = new UserTerminal(cm, ["replay", id, "--idle-limit", "4", "--speed", "0.001"]);
  await user.shows(/^one\n+ playing/);
  await user.press(" ", "Right");
  await user.shows(/^one\ntwo\n+ paused {2}0:05/);
  await user.press("Left");
  await user.shows(/^one\n+ paused {2}0:00/);
  await user.press("Right", "Right");
  await user.shows(/three\n+ ended {2}0:08/);
  await user.press("q");
  assert.deepEqual([(await user.exit()).exitCode, user.xterm.buffer.active.type], [0, "normal"]);
});

Deno.test("a person is notified of what needs them, as text, and by their own command if they have one", async () => {
  await using cm = new Sandbox();
  installProgram(
    cm,
    IS_LINUX ? "notify-send" : "osascript",
    `printf '%s\\n' "$@" > '${cm.root}/draft'; mv '${cm.root}/draft' '${cm.root}/desktop'`,
  );
  const { id } = await startStandIn(cm, "--name", "builder", "--prompt", "run ls\nrun sudo touch $(touch ran)");
  await eventually(() => cm.exists(`${cm.root}/desktop`), "the desktop was told");
  assert.match(
    cm.read(`${cm.root}/desktop`),
    /--\nopencode builder needs you\nDANGER wants to run sudo touch \$\(touch ran\)\n$/,
  );
  assert.ok(!cm.exists("ran"));
  await cm.ok("abort", id);

  cm.configure({ notify: { command: "cat > draft; mv draft event" } });
  await cm.ok("say", id, "write a.txt");
  await eventually(() => cm.exists("event"), "the command had run");
  assert.deepEqual(JSON.parse(cm.read("event")), (await cm.events(id, "permission.asked")).at(-1));
});
