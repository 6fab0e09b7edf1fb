import assert from "node:assert/strict";
import { MAX_RESULT_CHARS } from "../../lib/core/bounded_text.ts";
import { IS_LINUX } from "../support/platform.ts";
import { eventually, gone } from "../support/processes.ts";
import { call, KEY, listen, withModel } from "./fixture.ts";

function fails({ ok, output }, pattern) {
  assert.match(output, pattern);
  assert.equal(ok, false);
}

Deno.test("the tools for files", async (t) => {
  await using cm = await withModel();
  const { use } = await cm.agent();
  const edit = (file_path, old_string, new_string, more = {}) =>
    use("Edit", { file_path, old_string, new_string, ...more });

  await t.step("page through a file, and refuse what is not text", async () => {
    cm.write("long.txt", Array.from({ length: 5000 }, (_, index) => `line ${index + 1} `.repeat(5)).join("\n"));
    const { output } = await use("Read", { file_path: "long.txt" });
    const offset = Number(/Go on at offset (\d+)/.exec(output)[1]);
    assert.ok(output.length <= MAX_RESULT_CHARS && output.includes(`\n${offset - 1}\t`));
    assert.match(
      (await use("Read", { file_path: "long.txt", offset, limit: 1 })).output,
      RegExp(`^${offset}\tline ${offset} `),
    );
    await cm.exec(["mkfifo", "pipe"]);
    fails(await use("Read", { file_path: "pipe" }), /not an ordinary file/);
    fails(await use("Read", { file_path: cm.write("blob", "a\0b") }), /not a text file/);
    fails(await use("Read", { path: "long.txt" }), /not valid.*"path".*file_path/s);
  });

  await t.step("keep a file's BOM, line endings, mode and links", async () => {
    cm.write("run.bat", "\ufeffone\r\ntwo\r\nthree\r\n", 0o751);
    Deno.symlinkSync("run.bat", cm.path("link"));
    assert.equal((await use("Read", { file_path: "link" })).output, "1\tone\n2\ttwo\n3\tthree");
    await edit("link", "one\ntwo", "$&\n2");
    assert.equal(
      Deno.readFileSync(cm.path("run.bat")).toHex(),
      new TextEncoder().encode("\ufeff$&\r\n2\r\nthree\r\n").toHex(),
    );
    await use("Write", { file_path: "run.bat", content: "a\nb\n" });
    assert.equal(Deno.readFileSync(cm.path("run.bat")).toHex(), "efbbbf610d0a620d0a");
    assert.deepEqual([Deno.statSync(cm.path("link")).mode & 0o777, Deno.readLinkSync(cm.path("link"))], [
      0o751,
      "run.bat",
    ]);
  });

  await t.step("change nothing that is ambiguous, unread or stale, or that they would damage", async () => {
    cm.write("a.txt", "x x\n");
    fails(await use("Write", { file_path: "a.txt", content: "" }), /Read it first/);
    await use("Read", { file_path: "a.txt" });
    fails(await edit("a.txt", "x", "y"), /more than once/);
    await edit("a.txt", "x", "y", { replace_all: true });
    assert.equal(cm.read("a.txt"), "y y\n");
    cm.write("a.txt", "y z\n");
    fails(await edit("a.txt", "y", "x"), /has changed since you read it/);

    Deno.writeFileSync(cm.path("latin.txt"), new Uint8Array([0x61, 0xe9]));
    cm.write("locked.txt", "a", 0o444);
    cm.write("key.txt", KEY);
    for (
      const [file_path, why] of [["latin.txt", /not UTF-8/], ["locked.txt", /read-only/], ["key.txt", /would be lost/]]
    ) {
      await use("Read", { file_path });
      fails(await use("Write", { file_path, content: "b" }), why);
    }
  });

  await t.step("write nothing over a change that was made while the request waited", async () => {
    const { use } = await cm.agent({ approval: () => Boolean(cm.write("late.txt", "a person's work")) });
    fails(await use("Write", { file_path: "late.txt", content: "" }), /changed while this edit waited/);
    assert.equal(cm.read("late.txt"), "a person's work");
  });
});

Deno.test("Glob and Grep need no program, follow .gitignore, and cannot be stalled", async () => {
  await using cm = await withModel();
  cm.write(".gitignore", `\ufeff*.log\r\nbuild/\r\n${"*a".repeat(20)}*b\r\n`);
  cm.write("src/.gitignore", "!keep.log\n!build/\n");
  const files = [
    "a.log",
    "build/x.ts",
    "src/a.ts",
    "src/build/b.tsx",
    "src/keep.log",
    "src/other.log",
    ".env",
    "hr/pay",
  ];
  for (const file of files) cm.write(file, "before\nNeedle\n");
  cm.write("a".repeat(100), `${"a".repeat(5000)}!`);
  Deno.symlinkSync(".", cm.path("src/loop"));
  const { use } = await cm.agent({ env: { ...cm.env, PATH: "/nonexistent" }, rules: { deny: ["Read(hr/*)"] } });
  const lines = async (...args) => (await use(...args)).output.split("\n");

  assert.deepEqual(await lines("Glob", { pattern: "**/*.{ts,tsx,log}" }), [
    "src/a.ts",
    "src/build/b.tsx",
    "src/keep.log",
  ]);
  assert.deepEqual(await lines("Glob", { pattern: "*", path: "build" }), ["build/x.ts"]);
  const named = { pattern: "needle", ignore_case: true, files_only: true };
  assert.deepEqual(await lines("Grep", named), ["src/a.ts", "src/build/b.tsx", "src/keep.log"]);
  assert.deepEqual(await lines("Grep", { pattern: "^Need", glob: "*.ts", context: 1 }), [
    "src/a.ts-1-before",
    "src/a.ts:2:Needle",
  ]);
  assert.deepEqual(await lines("Grep", { pattern: "^(a+)+$" }), ["Nothing matches."]);
  assert.deepEqual(await lines("Glob", { pattern: `${"*a".repeat(30)}*b` }), ["Nothing matches."]);
  assert.deepEqual(await lines("Grep", { pattern: "builtin", path: "~" }), ["Nothing matches."]);
  fails(await use("Grep", { pattern: "(a" }), /missing closing/);
  fails(await use("Glob", { pattern: "../*" }), /must be relative/);
});

Deno.test("Bash is limited in time and output, and leaves nothing running", async () => {
  await using cm = await withModel();
  const agent = await cm.agent();
  const { use } = agent;
  const failing = await use("Bash", { command: "cat; echo out; echo err >&2; exit 3" });
  assert.partialDeepStrictEqual(failing, { ok: false, exitCode: 3, output: "out\nerr\n[Exit code 3]" });
  const signal = IS_LINUX ? "RTMIN" : "USR1";
  assert.equal((await use("Bash", { command: `kill -${signal} $$` })).output, `[Ended by SIG${signal}]`);
  const { output } = await use("Bash", { command: "seq -f %.0f 2000000" });
  assert.match(output, /^1\n2\n[^[]*\[… \d{8} characters cut …\][^[]*\n2000000\n$/);
  await gone(Number((await use("Bash", { command: "sleep 300 & echo $!" })).output));

  const stubborn = "sh -c 'trap \"\" TERM; echo $$ > pid.tmp; mv pid.tmp pid; sleep 300' & wait";
  fails(await use("Bash", { command: "echo begun; sleep 300", timeout: 500 }), /Stopped: it ran longer than 500 ms/);
  const cancel = new AbortController();
  const run = agent.run(`${call("Bash", { command: stubborn })}\n@@run touch next`, { signal: cancel.signal });
  await eventually(() => cm.exists("pid"), "the command had started");
  cancel.abort();
  assert.equal((await run).stopReason, "cancelled");
  await gone(Number(cm.read("pid")));
  assert.match((await agent.run("go on")).text, /cancelled while it ran.*cancelled before it ran/);
});

Deno.test("WebFetch asks, is bounded, and stays on the approved host", async () => {
  await using cm = await withModel();
  let strayed = 0;
  const other = listen(cm, () => new Response(`${++strayed}`));
  const pages = {
    "/": () => new Response("<script>no()</script><p>Caf&eacute;</p>", { headers: { "content-type": "text/html" } }),
    "/odd": () => new Response("Café", { headers: { "content-type": "text/plain; charset=utf8mb4" } }),
    "/moved": () => new Response(null, { status: 302, headers: { location: "/" } }),
    "/away": () => Response.redirect(other),
    "/endless": () => new Response(new ReadableStream({ pull: (it) => it.enqueue(new Uint8Array(65536).fill(97)) })),
  };
  const site = listen(cm, (request) => pages[new URL(request.url).pathname]());
  const asked = [];
  const { use } = await cm.agent({ approval: ({ call }) => asked.push(call.input.url) > 0 });
  assert.equal((await use("WebFetch", { url: `${site}/moved` })).output, "Café");
  fails(await use("WebFetch", { url: `${site}/odd` }), /encoding.*utf8mb4/);
  fails(await use("WebFetch", { url: `${site}/away` }), /redirects to .* not approved/);
  assert.match((await use("WebFetch", { url: `${site}/endless` })).output, /only the first \d+ bytes were fetched/);
  fails(await use("WebFetch", { url: `file://${cm.path("README.md")}` }), /Not an http/);
  assert.deepEqual([asked.length, strayed], [4, 0]);
});

Deno.test("sub-agents get the same limits, and one in the background reports with an event", async () => {
  await using cm = await withModel({ builtin: { enabledTools: ["Task", "Read", "Write", "Bash"] } });
  const release = Promise.withResolvers();
  const agent = await cm.agent({ disabledTools: ["Bash"], approval: () => release.promise });
  const job = { description: "Write it", prompt: "@@write note.txt", run_in_background: true };
  const onStream = ({ type, parent }) => type === "text" && !parent && release.resolve(true);
  const { turns, tokens } = await agent.run(call("Task", job), { onStream });
  assert.partialDeepStrictEqual(agent.ofType("subagent.finished"), [{ description: "Write it", ok: true }]);
  assert.match(JSON.stringify(cm.model.requests.at(-1).messages.at(-1)), /has finished.*Created/);
  assert.deepEqual([turns, tokens.input], [3, 500]);
  const offered = new Set(cm.model.requests.map(({ tools }) => tools.map(({ name }) => name).join()));
  assert.deepEqual([...offered], ["Read,Write,Task", "Read,Write"]);
  fails(await agent.use("Bash", { command: "ls" }), /There is no tool "Bash"/);
});
