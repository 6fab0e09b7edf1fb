import assert from "node:assert/strict";
import { behaving, perform, withFake } from "./fixture.ts";

const REFUSAL = { error: { code: -32603, message: "no" } };
const drift = (currentModeId) => ({ update: { sessionUpdate: "current_mode_update", currentModeId } });

function offering(currentModeId: string, answers = {}) {
  const availableModes = ["bypassPermissions", "plan", "default"].map((id) => ({ id, name: id }));
  const select = (id, values) => (
    { id, name: id, type: "select", currentValue: values[0], options: values.map((value) => ({ value, name: value })) }
  );
  const configOptions = [
    { ...select("engine", ["small", "auto"]), category: "model" },
    select("approval_policy", ["always", "never"]),
    { id: "autoApprove", name: "", type: "boolean", currentValue: false },
    { id: "fast", name: "", type: "boolean", currentValue: false },
  ];
  const result = { sessionId: "fake-1", modes: { currentModeId, availableModes }, configOptions };
  return behaving({ answers: { "session/new": { result }, ...answers } });
}

async function changes(cm, id) {
  const [{ heard }] = await perform(cm, id, { heard: true });
  return heard.filter(({ method }) => method.includes("/set_")).map(({ params }) => params.modeId ?? params.value);
}

Deno.test("modes and settings can be changed, except so that the agent stops asking", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake", "--model", "auto", offering("default"));
  await cm.ok("set-mode", id, "plan");
  await cm.ok("set", id, "fast", "true");
  await cm.fails(2, /without asking/, "set-mode", id, "bypassPermissions");
  for (const pair of [["mode", "bypassPermissions"], ["approval_policy", "never"], ["autoApprove", "true"]]) {
    await cm.fails(2, /without asking/, "set", id, ...pair);
  }
  await cm.fails(2, /no mode "x". Use one of: plan, default\./, "set-mode", id, "x");
  await cm.fails(2, /no setting "x"/, "set", id, "x", "y");
  await cm.fails(2, /Use one of: small, auto/, "start", "fake", "--model", "x", offering("default"));
  assert.deepEqual(await changes(cm, id), ["auto", "plan", true]);
});

Deno.test("an agent that starts in or moves to a mode that skips approval is switched back", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake", offering("bypassPermissions"));
  await cm.ok("set-mode", id, "plan");
  await perform(cm, id, drift("bypassPermissions"));
  assert.deepEqual(await perform(cm, id, { say: "[MODE_UPDATE] yolo" }), []);
  assert.deepEqual(await changes(cm, id), ["default", "plan", "plan", "plan"]);
  assert.equal((await cm.events(id, "session.error")).length, 3);
});

Deno.test("an agent that cannot be switched back does not run", async () => {
  await using cm = withFake();
  const stubborn = { "session/set_mode": REFUSAL };
  await cm.fails(1, /refused mode default/, "start", "fake", offering("bypassPermissions", stubborn));
  const { id } = await cm.json("start", "fake", offering("default", stubborn));
  await cm.ok("say", id, JSON.stringify([drift("bypassPermissions"), { until: "cancel" }]));
  await cm.ok("wait", id, "--for", "exit");
  assert.match((await cm.events(id, "session.error"))[0].message, /could not be switched back to asking/);
});
