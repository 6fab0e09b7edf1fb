import assert from "node:assert/strict";
import { isAlive } from "../../support/processes.ts";
import { ONCE, perform, permission, settle, withFake } from "./fixture.ts";

const DENIED = { error: "Permission denied by the user" };
const write = (path, content) => ({ call: "fs/write_text_file", params: { path, content } });
const read = (path, range = {}) => ({ call: "fs/read_text_file", params: { path, ...range } });
const run = (params) => [
  { call: "terminal/create", params },
  { call: "terminal/wait_for_exit" },
  { call: "terminal/output" },
  { call: "terminal/release" },
];
const edit = (path, oldText, newText) =>
  permission({ kind: "edit", content: [{ type: "diff", path, oldText, newText }] });

Deno.test("the file methods are judged before they touch the disk", async (t) => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  const answering = async (answers, ...script) => {
    const turn = perform(cm, id, ...script);
    const requests = [];
    for (const answer of answers) requests.push(await settle(cm, id, answer));
    return { requests, results: await turn };
  };

  await t.step("a read in the folder is allowed and takes a line range, and a secret needs approval", async () => {
    const path = cm.write("lines.txt", "\ufeffa\r\nb\nc");
    Deno.writeFileSync(cm.path("latin.txt"), new Uint8Array([0xe9]));
    const script = [read(path), read(path, { line: 2, limit: 1 }), read(cm.write(".env", "KEY=1"))];
    assert.deepEqual((await answering(["deny"], ...script)).results, [
      { content: "\ufeffa\r\nb\nc" },
      { content: "b\n" },
      DENIED,
    ]);
    const errors = await perform(
      cm,
      id,
      ...[cm.path("none"), cm.project, cm.path("latin.txt"), "a"].map((p) => read(p)),
    );
    assert.match(errors.map(({ error }) => error).join(), /not found.*not a regular file.*not UTF-8.*must be absolute/);
  });

  await t.step("a denied write leaves nothing, not even its folder", async () => {
    const { requests, results } = await answering(["deny"], write(cm.path("new/a.txt"), "x\n"));
    assert.match(requests[0].diff, /^\+x$/m);
    assert.deepEqual([results, cm.exists("new")], [[DENIED], false]);
  });

  await t.step("a write keeps the mode, and symbolic and hard links", async () => {
    cm.write("run.sh", "old", 0o750);
    Deno.symlinkSync("run.sh", cm.path("link"));
    Deno.linkSync(cm.write("one", "old"), cm.path("two"));
    await answering(["allow", "allow"], write(cm.path("link"), "new"), write(cm.path("one"), "new"));
    assert.deepEqual([cm.read("run.sh"), cm.read("two")], ["new", "new"]);
    assert.equal(Deno.statSync(cm.path("run.sh")).mode & 0o777, 0o750);
    assert.deepEqual([...Deno.readDirSync(cm.project)].filter(({ name }) => name.endsWith(".tmp")), []);
  });

  await t.step("what a person wrote while the request waited is not overwritten", async () => {
    const path = cm.write("shared.txt", "old");
    for (const script of [[write(path, "new")], [edit(path, "theirs 1", "new"), write(path, "new")]]) {
      const turn = perform(cm, id, ...script);
      await cm.requests(id);
      cm.write(path, `theirs ${script.length}`);
      await settle(cm, id, "allow");
      if (script.length > 1) assert.match((await settle(cm, id, "deny")).diff, /-theirs 2/);
      assert.ok((await turn).at(-1).error);
      assert.equal(cm.read(path), `theirs ${script.length}`);
    }
  });

  await t.step("an approved edit is written without a second request, once", async () => {
    const path = cm.write("piece.txt", "a\nb\nc\n");
    const script = [edit(path, "b", "$&"), write(path, "a\n$&\nc\n"), write(path, "a\n$&\nc\n")];
    assert.deepEqual((await answering(["allow", "deny"], ...script)).results, [ONCE, {}, DENIED]);
  });

  await t.step(
    "an approval covers no other content or file, no read of a secret, and nothing after the call",
    async () => {
      const path = cm.write(".env", "A=1\nB=2\n");
      const done = { update: { sessionUpdate: "tool_call_update", toolCallId: "c1", status: "completed" } };
      const others = [
        write(path, "other"),
        write(cm.path("b"), "A=0\nB=2\n"),
        read(path),
        done,
        write(path, "A=0\nB=2\n"),
      ];
      const { results } = await answering(["allow", ...Array(4).fill("deny")], edit(path, "A=1", "A=0"), ...others);
      assert.deepEqual(results, [ONCE, ...Array(4).fill(DENIED)]);
    },
  );
});

Deno.test("the terminal methods are judged, and bounded", async (t) => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");

  await t.step("the request has the whole line, and nothing runs when it is denied", async () => {
    const params = { command: "touch", args: ["a b"], env: [{ name: "X", value: "$(y)" }] };
    const turn = perform(cm, id, { call: "terminal/create", params });
    const request = await settle(cm, id, "deny");
    assert.partialDeepStrictEqual(request, { command: "export X='$(y)'; touch 'a b'", cwd: cm.project });
    assert.deepEqual([await turn, cm.exists("a b")], [[DENIED], false]);
  });

  await t.step("an approved command is run once, and only as it was approved", async () => {
    const command = "echo out; echo err >&2; touch ran; exit 4";
    const create = (params) => ({ call: "terminal/create", params: { command, ...params } });
    const shown = { toolCallId: "c1", status: "failed", content: [{ type: "terminal", terminalId: "term_1" }] };
    const turn = perform(
      cm,
      id,
      permission({ kind: "execute", rawInput: { command } }),
      create({ cwd: cm.root }),
      create({ env: [{ name: "PATH", value: "." }] }),
      ...run({ command: "bash", args: ["-c", command], env: [{ name: "PAGER", value: "cat" }] }),
      create({}),
      { update: { sessionUpdate: "tool_call_update", ...shown } },
    );
    for (const answer of ["allow", "deny", "deny", "deny"]) await settle(cm, id, answer);
    const exitStatus = { exitCode: 4, signal: null };
    const ran = [{ terminalId: "term_1" }, exitStatus, { output: "out\nerr\n", truncated: false, exitStatus }, {}];
    assert.deepEqual(await turn, [ONCE, DENIED, DENIED, ...ran, DENIED]);
    assert.equal((await cm.events(id, "tool.finished")).at(-1).output, "out\nerr\n");
  });

  await t.step("only the end of the output is kept, in whole characters", async () => {
    const flood = "yes 好 | head -n 3000000; touch done";
    const turn = perform(cm, id, ...run({ command: flood, outputByteLimit: 6 }), ...run({ command: flood }));
    for (const answer of ["allow", "allow"]) await settle(cm, id, answer);
    const [short, long] = (await turn).filter((result) => "output" in result);
    assert.partialDeepStrictEqual(short, { output: "\n好\n", truncated: true });
    assert.equal(new TextEncoder().encode(long.output).length, 1024 * 1024);
  });

  await t.step("an abort ends the turn's commands, with their children", async () => {
    await cm.exec(["mkfifo", "pid"]);
    const turn = cm.run("say", id, JSON.stringify(run({ command: "sleep 600 & echo $! >pid; wait" })), "--wait");
    await settle(cm, id, "allow");
    const pid = Number((await cm.exec(["cat", "pid"])).stdout);
    await cm.ok("abort", id);
    assert.equal((await turn).code, 130);
    assert.ok(!isAlive(pid));
  });
});
