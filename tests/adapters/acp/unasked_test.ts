// The updates here are those that pi-acp 0.0.34 and codex-acp 2.14.1 really send.
import assert from "node:assert/strict";
import { behaving, perform, permission, settle, withFake } from "./fixture.ts";

const announce = (toolCallId, call) => ({ update: { sessionUpdate: "tool_call", toolCallId, title: "t", ...call } });
const update = (toolCallId, call) => ({ update: { sessionUpdate: "tool_call_update", toolCallId, ...call } });
const done = (id) => update(id, { status: "completed" });
const ran = (id, call) => [announce(id, { status: "in_progress", ...call }), done(id)];
const shell = (command) => ({ kind: "execute", rawInput: { command } });
const exit = (exit_code) => ({ _meta: { terminal_exit: { exit_code, signal: null } } });
const PI = behaving({ answers: { initialize: { result: { protocolVersion: 1, agentInfo: { name: "pi-acp" } } } } });

function piRuns(cm, title) {
  const _meta = { terminal_info: { terminal_id: "p", cwd: cm.project } };
  const content = [{ type: "terminal", terminalId: "p" }];
  return [
    announce("p", { title, kind: "execute", status: "pending", content, _meta }),
    update("p", { status: "in_progress" }),
  ];
}

async function unasked(cm, id) {
  return (await cm.events(id, "permission.skipped")).map(({ unasked }) => unasked);
}

Deno.test("each kind of call that runs with no request is recorded", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake", "--approve-all");
  const at = (...names) => ({ locations: names.map((name) => ({ path: cm.path(name) })) });
  await perform(
    cm,
    id,
    ...ran("1", shell("make")),
    ...ran("2", { kind: "edit", ...at("a") }),
    announce("3", { kind: "delete", status: "completed", ...at("b") }),
    ...ran("4", { kind: "move", ...at("c", "d") }),
    ...ran("5", { kind: "fetch", rawInput: { url: "https://example.invalid/" } }),
    ...ran("6", { kind: "read", ...at("e") }),
    ...ran("7", { kind: "other", title: "deploy" }),
    announce("8", { status: "pending", ...shell("false") }),
    update("8", { status: "failed", ...exit(1) }),
    // An approval covers the call that it was for, and a write covers only its own file.
    permission({ toolCallId: "9", ...shell("true") }),
    done("9"),
    ...ran("10", shell("true")),
    { call: "fs/write_text_file", params: { path: cm.path("f"), content: "" } },
    ...ran("11", { kind: "edit", ...at("f", "g") }),
    announce("12", { status: "in_progress", ...shell("serve") }),
  );
  const found = (await unasked(cm, id)).map(({ kind, command, paths }) => [kind, paths.at(-1)?.at(-1) ?? command]);
  assert.deepEqual(found.map((one) => one.join(" ")), [
    ...["command make", "edit a", "edit b", "edit d", "fetch https://example.invalid/", "read e", "tool deploy"],
    ...["command false", "command true", "edit g", "command serve"],
  ]);
});

Deno.test("calls that were asked about, used the client, never ran or are bookkeeping are not reported", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake", "--approve-all");
  const path = cm.write("a", "old");
  await perform(
    cm,
    id,
    announce("1", { status: "in_progress", ...shell("touch z") }),
    permission({ toolCallId: "1", status: "pending", ...shell("touch z") }),
    update("1", { status: "completed", ...exit(0) }),
    announce("2", { status: "in_progress", ...shell("make") }),
    permission({ toolCallId: "another id", ...shell("make") }),
    done("2"),
    announce("3", { kind: "execute", title: "Run the tests" }),
    { call: "terminal/create", params: { command: "true" } },
    done("3"),
    { call: "fs/read_text_file", params: { path } },
    ...ran("4", { kind: "read", locations: [{ path }] }),
    announce("5", { kind: "edit", locations: [{ path }] }),
    { call: "fs/write_text_file", params: { path, content: "new" } },
    done("5"),
    announce("6", { kind: "edit", status: "in_progress", rawInput: {} }),
    update("6", { status: "failed" }),
    announce("7", { status: "pending", ...shell("rm a") }),
    update("7", { status: "failed" }),
    announce("8", { status: "pending", ...shell("rm a") }),
    ...ran("9", { kind: "think" }),
    ...ran("10", { kind: "other", title: "todowrite" }),
    ...ran("11", { kind: "other", title: "Update TODOs" }),
  );
  assert.deepEqual(await unasked(cm, id), []);
});

Deno.test("a refused call is reported only if it ran anyway", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake");
  const refused = (id, ending) => [permission({ toolCallId: id, ...shell(`touch ${id}`) }), update(id, ending)];
  const turn = perform(
    cm,
    id,
    ...refused("1", { status: "failed", ...exit(1) }),
    ...refused("2", { status: "completed" }),
    ...refused("3", { status: "completed", ...exit(0) }),
  );
  for (let count = 0; count < 3; count++) await settle(cm, id, "deny");
  await turn;
  assert.deepEqual((await unasked(cm, id)).map(({ command }) => command), ["touch 3"]);
});

Deno.test("a run that denies all is stopped while the command still runs", async () => {
  await using cm = withFake();
  const script = (...steps) => JSON.stringify([...steps, { until: "cancel" }]);
  await cm.fails(1, /without asking.*touch x/, "exec", "fake", script(...piRuns(cm, "touch x")), "--deny-all", PI);
  const printing = [
    announce("c", { status: "in_progress", ...shell("make") }),
    update("c", { _meta: { terminal_output_delta: { data: "cc\n" } } }),
  ];
  await cm.fails(1, /without asking.*make/, "exec", "fake", script(...printing), "--deny-all");
  await cm.ok("exec", "fake", JSON.stringify([...piRuns(cm, "ls"), done("p"), { say: "ok" }]), "--read-only", PI);
});

Deno.test("codex-acp is kept in the one mode in which it asks before it writes", async () => {
  await using cm = withFake();
  const availableModes = [
    ["read-only", "Read-only", "Requires approval to edit files and access the internet."],
    ["workspace-write", "Workspace access", "Edit workspace files; ask before writing outside the workspace."],
    ["agent", "Auto review", "Only ask for actions detected as potentially unsafe"],
    ["permission-profile:wide", "wide", "Use the wide Codex permission profile."],
    ["quick", "Quick", "Edit files; ask before writing outside the project."],
  ].map(([id, name, description]) => ({ id, name, description }));
  const result = { sessionId: "fake-1", modes: { currentModeId: "agent", availableModes } };
  const { id } = await cm.json("start", "fake", behaving({ answers: { "session/new": { result } } }));
  for (const mode of availableModes.slice(1)) await cm.fails(2, /without asking/, "set-mode", id, mode.id);
  assert.equal((await perform(cm, id, { heard: true }))[0].heard.at(-1).params.modeId, "read-only");
});
