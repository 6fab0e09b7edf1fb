import * as fc from "fast-check";
import assert from "node:assert/strict";
import { Watchdog } from "../../lib/core/session/watchdog.ts";
import { withFake } from "../adapters/acp/fixture.ts";
import { HANG, script, tool } from "./fixture.ts";

const started = (kind: string, callId = kind) => ({ type: "tool.started", callId, kind, tool: kind, title: "it" });

function inTurn(limits = { idle: 10, tool: 20, run: 100 }) {
  const watchdog = new Watchdog(limits, 0);
  watchdog.onEvent({ type: "turn.started" }, 0);
  return watchdog;
}

Deno.test("a shell command and a subagent have only the run's limit, and any other tool has its own", () => {
  for (const kind of ["execute", "task"]) {
    const watchdog = inTurn();
    watchdog.onEvent(started(kind), 0);
    assert.equal(watchdog.check(99_999), null);
    assert.deepEqual(watchdog.check(100_000), { limit: "run", seconds: 100, tools: [{ tool: kind, title: "it" }] });
  }
  const watchdog = inTurn();
  watchdog.onEvent(started("execute"), 0);
  watchdog.onEvent(started("fetch"), 5000);
  watchdog.onActivity(24_000);
  assert.equal(watchdog.check(24_999), null);
  assert.deepEqual(watchdog.check(25_000), { limit: "tool", seconds: 20, tools: [{ tool: "fetch", title: "it" }] });
  assert.equal(watchdog.check(26_000), null);
});

Deno.test("reasoning counts as activity, a retry does not, and none is expected between turns", () => {
  const watchdog = inTurn({ idle: 10, tool: 0, run: 0 });
  watchdog.onActivity(9000);
  watchdog.onEvent({ type: "turn.retrying" }, 18_000);
  assert.deepEqual([watchdog.check(18_999), watchdog.check(19_000).limit, watchdog.check(60_000)], [
    null,
    "idle",
    null,
  ]);
  watchdog.onEvent({ type: "turn.finished" }, 61_000);
  watchdog.onActivity(62_000);
  assert.equal(watchdog.check(1e9), null);
});

Deno.test("time spent waiting for a person never counts towards the limit", async () => {
  const stretches = fc.array(fc.tuple(fc.constantFrom("awaiting", "input", "busy"), fc.nat(60_000)));
  await fc.assert(
    fc.property(stretches, (stretches) => {
      const watchdog = inTurn({ idle: 0, tool: 0, run: 100 });
      let [now, worked] = [0, 0];
      for (const [state, ms] of stretches) {
        watchdog.onEvent({ type: "session.state", state }, now);
        now += ms;
        worked += state === "busy" ? ms : 0;
        assert.equal(watchdog.check(now) !== null, worked >= 100_000);
        if (worked >= 100_000) return;
      }
    }),
    { seed: 6 },
  );
});

Deno.test("a run that stalls is stopped, and the error names what was stuck", async () => {
  await using cm = withFake();
  await Promise.all([
    cm.fails(4, /no activity for 1 s/, "exec", "fake", script(HANG), "--idle-timeout", 1),
    cm.fails(
      4,
      /tool timeout.*slow\.example/,
      "exec",
      "fake",
      script(tool("fetch", "slow.example"), HANG),
      "--tool-timeout",
      1,
    ),
    cm.run(
      "exec",
      "fake",
      script(tool("execute", "make all"), HANG),
      "--timeout",
      10,
      "--tool-timeout",
      1,
      "--idle-timeout",
      3,
    ).then(({ code, stderr }) => assert.match(`${code} ${stderr}`, /^4 [^]*run's timeout.*make all/)),
  ]);
  assert.deepEqual(await cm.json("list"), []);
});

Deno.test("a long-lived session only reports its stall, until it goes on", async () => {
  await using cm = withFake({ watchdog: { idleTimeout: 1 } });
  const { id } = await cm.json("start", "fake", "--prompt", script(HANG));
  await using stalls = cm.follow("logs", id, "--follow", "--type", "session.stalled");
  assert.match(await stalls.next(), /no activity/);
  assert.partialDeepStrictEqual(await cm.json("status", id), { state: "busy", stalled: { limit: "idle" } });
  assert.match(await cm.ok("summary", id), /Blocked.*no activity/s);
  await cm.ok("abort", id);
  assert.partialDeepStrictEqual(await cm.json("status", id), { state: "idle", stalled: null });
});
