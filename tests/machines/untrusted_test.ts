import assert from "node:assert/strict";
import { checked, checkedError, checkedFrame, checkedList, SHAPES } from "../../lib/machines/untrusted.ts";
import { Sandbox } from "../support/sandbox.ts";

const [OWN, FOREIGN] = ["cm_00000000000a", "cm_00000000000b"];
const sender = { name: "big", claim: (id) => id === OWN };

Deno.test("another machine cannot name a session or a request that is not its own", () => {
  for (const requestId of [`${FOREIGN}:per_00000000`, "per_00000000", "mine:per_00000000", [`${OWN}:per_00000000`]]) {
    assert.throws(() => checked({ requestId }, sender), /not valid/);
    assert.throws(() => checked({ events: [{ request: { id: requestId } }] }, sender), /not valid/);
  }
  for (const sessionId of [FOREIGN, "mine"]) assert.throws(() => checked({ sessionId }, sender), /not valid/);
  assert.ok(checked({ sessionId: OWN, requestId: `${OWN}:per_00000000` }, sender));
});

Deno.test("its text and its frames cannot control a terminal", () => {
  const sent = { url: "a\x1b]52;c;x\x07", patch: "+\x1b[0m\r\n", machine: "other", unreachable: true };
  assert.deepEqual(checked(sent, sender), { url: "a\\x1b]52;c;x\\x07", patch: sent.patch, machine: "big" });
  const frame = { cursor: null, size: { cols: 80, rows: 24 }, top: 0, scroll: 0, bell: false };
  const shown = checkedFrame({
    ...frame,
    lines: [[0, "\x1b[0;1mA\x1b]52;c;x\x07\x9b6n\x1b[K"]],
    modes: "\x1b[6n\x1b[?2004h",
  });
  assert.deepEqual([shown.lines, shown.modes], [[[0, "\x1b[0;1mA]52;c;x6n\x1b[K"]], "\x1b[?2004h"]);
  const link = (address) => `\x1b]8;id=1;${address}\x1b\\`;
  const linked = checkedFrame({ ...frame, lines: [[0, `${link("https://a.test")}A${link("file:///x")}B`]], modes: "" });
  assert.deepEqual(linked.lines, [[0, `${link("https://a.test")}AB`]]);
  assert.equal(checkedFrame({ ...frame, lines: [["1H\x1bc", ""]], modes: "" }), null);
});

Deno.test("its errors are errors, whatever they hold", () => {
  const data = { kind: "failed", exitCode: 0, key: "checkoutDirty", args: [null] };
  assert.match(checkedError("big", { code: 1, message: "no", data }).message, /not valid/);
  assert.equal(checkedError("big", { code: 1, message: "no", data: { ...data, exitCode: 1 } }).wire.data.key, "");
});

Deno.test("a session that is malformed does not hide the others", async () => {
  await using cm = new Sandbox();
  const session = { ...await cm.shell("cat"), id: OWN };
  const list = [null, { ...session, state: "gone" }, { ...session, id: FOREIGN }, { ...session, unasked: 1 }, session];
  assert.deepEqual(checkedList(SHAPES.session, list, sender), [{ ...session, machine: "big" }]);
});
