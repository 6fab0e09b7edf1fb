import assert from "node:assert/strict";
import { jsonLines, Sandbox } from "../support/sandbox.ts";

const BASH = { env: { SHELL: "/bin/bash" } };

function castOf(cm, id) {
  const [header, ...events] = jsonLines(cm.read(cm.sessionFile(id, "stream.cast")));
  return { header, events, output: events.map(([, , text]) => text).join("") };
}

Deno.test("say --wait prints what a shell command printed, however long it is silent", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.json("start", "shell", BASH);
  assert.equal(await cm.ok("say", id, "echo one; sleep 1; printf two", "--wait"), "one\ntwo\n");
  assert.equal(
    await cm.ok("say", id, "-", "--wait", { stdin: "\ufeffcd /\r\npwd\r\n" }).then((text) =>
      text.trim().split("\n").at(-1)
    ),
    "/",
  );
});

Deno.test("a message waits behind the running command, and abort interrupts that", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.json("start", "shell", BASH);
  assert.equal((await cm.json("say", id, "sh -c 'echo beg''un; sleep 600'")).status, "accepted");
  await cm.ok("wait", id, "--text", "begun");
  assert.equal((await cm.json("say", id, "echo sec''ond")).status, "queued");
  assert.partialDeepStrictEqual(await cm.json("status", id), { state: "busy", queued: 1 });
  assert.partialDeepStrictEqual(await cm.json("abort", id), { aborted: true, queued: 1 });
  await cm.ok("wait", id);
  assert.match(await cm.ok("screen", id), /^second$/m);
  assert.deepEqual((await cm.events(id, "turn.finished")).map(({ status }) => status), [
    "aborted",
    "completed",
  ]);
});

Deno.test("a long message arrives whole, and its control characters press no key", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("stty -echo; echo ready; head -n 2 > got");
  await cm.ok("wait", id, "--text", "ready");
  const long = "模块x".repeat(50_000);
  await cm.ok("say", id, "-", { stdin: `${long}\na\x03b\x1b[201~` });
  await cm.ok("wait", id, "--for", "exit");
  assert.equal(cm.read("got"), `${long}\na\\x03b\\x1b[201~\n`);
});

Deno.test("keys sends each key's bytes and nothing else", async () => {
  await using cm = new Sandbox();
  const keys =
    "Enter Escape Tab ShiftTab Backspace Up Down Left Right Home End PageUp PageDown CtrlC CtrlZ -la --help 模 enter";
  const bytes = "\r\x1b\t\x1b[Z\x7f\x1b[A\x1b[B\x1b[D\x1b[C\x1b[H\x1b[F\x1b[5~\x1b[6~\x03\x1a-la--help模enter" +
    "/model gpt 5\r" + "/help\r\x1b[B";
  const { id } = await cm.shell(`stty raw -echo; echo ready; head -c ${new TextEncoder().encode(bytes).length} > got`);
  await cm.ok("wait", id, "--text", "ready");
  assert.equal(await cm.ok("keys", id, ...keys.split(" ")), "ready\n");
  await cm.ok("keys", id, "/model", "gpt", "5");
  await cm.ok("keys", id, "/help", "Enter", "Down");
  await cm.ok("wait", id, "--for", "exit");
  assert.equal(cm.read("got"), bytes);
});

Deno.test("the terminal has the configured size, answers queries, and follows the cursor key mode", async () => {
  await using cm = new Sandbox({ config: { cols: 77, rows: 11 } });
  const { id } = await cm.shell(
    "stty size; stty raw -echo; printf '\\033[?1h\\033[6n'; head -c 6 > a; echo ready; head -c 3 > b",
  );
  await cm.ok("wait", id, "--text", "ready");
  assert.match(await cm.ok("keys", id, "Up"), /^11 77\n/);
  await cm.ok("wait", id, "--for", "exit");
  assert.deepEqual([cm.read("a"), cm.read("b")], ["\x1b[2;1R", "\x1bOA"]);
  assert.partialDeepStrictEqual(castOf(cm, id).header, { version: 2, width: 77, height: 11 });
});

Deno.test("a killed full-screen program keeps its last screen", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell(
    "trap 'printf \"\\033[?1049l\"; exit' TERM; printf '\\033[?1049h\\033[2;3H模块 ⚠️ x'; sleep 600 & wait",
  );
  await cm.ok("wait", id, "--text", "x");
  await cm.ok("kill", id);
  assert.equal(await cm.ok("screen", id), "\n  模块 ⚠️ x\n");
  assert.equal(cm.read(cm.sessionFile(id, "screen.txt")), "\n  模块 ⚠️ x\n");
});

Deno.test("no byte is lost at exit or garbled between two reads", async () => {
  await using cm = new Sandbox();
  const text = "\ufeff" +
    Array.from({ length: 60_000 }, (_, n) => `\x1b[3${n % 8}m${n} 模块组织 😀\x1b[0m\r\n`).join("");
  cm.write("text", text);
  const sessions = await Promise.all([1, 2, 3].map(() => cm.shell("stty raw; exec cat text")));
  for (const { id } of sessions) {
    await cm.ok("wait", id, "--for", "exit");
    assert.ok(castOf(cm, id).output === text, "the recording is the output");
    assert.match(await cm.ok("screen", id), /\n59999 模块组织 😀\n$/);
  }
});

Deno.test("past its cap a recording loses its oldest part, and an event says so", async () => {
  const maxBytes = 1024 * 1024;
  await using cm = new Sandbox({ config: { recording: { maxBytes } } });
  const { id } = await cm.shell("stty raw; seq 500000");
  await cm.ok("wait", id, "--for", "exit");
  assert.ok(Deno.statSync(cm.sessionFile(id, "stream.cast")).size <= maxBytes);
  const { events, output } = castOf(cm, id);
  const all = Array.from({ length: 500_000 }, (_, n) => `${n + 1}\n`).join("");
  assert.ok(output.length > maxBytes / 4 && all.endsWith(output), "the newest part is whole");
  assert.equal(events[0][0], 0);
  assert.ok(events.every(([time], index) => index === 0 || time >= events[index - 1][0]));
  assert.ok((await cm.events(id, "recording.trimmed"))[0].droppedBytes > 0);
});

Deno.test("job control works in a shell, and a path is no slash command there", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.json("start", "shell", BASH);
  await cm.ok("keys", id, "sh -c 'echo beg''un; sleep 600'", "Enter");
  await cm.ok("wait", id, "--text", "begun");
  await cm.ok("keys", id, "CtrlZ");
  await cm.ok("wait", id, "--text", "Stopped");
  await cm.ok("keys", id, "echo ");
  await cm.ok("keys", id, "/tmp");
  await cm.ok("wait", id, "--text", "^/tmp$");
});

Deno.test("no output keeps a session from answering, or from being killed", async () => {
  await using cm = new Sandbox();
  const costly = [..."STLMIZb"].map((final) => `x\\033[999999999${final}`).join("");
  const { id } = await cm.shell(`printf '${costly}\\033[999;999H\\033[1Jdone'; read x; yes "$(printf '\\033c')"`);
  await cm.ok("wait", id, "--text", "d\\s*one");
  await cm.ok("keys", id, "Enter");
  await cm.ok("kill", id);
  assert.equal((await cm.events(id, "session.exited"))[0].reason, "killed");
});
