import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { MAX_QUEUED_MESSAGES } from "../../lib/core/limits.ts";
import { loadView } from "../../lib/store/meta.ts";
import { fakeClock } from "../support/fake_clock.ts";
import { hosted } from "./fixture.ts";

const outcomes = (host) => host.events("turn.finished").map(({ status }) => status);
const question = (key, text) => (
  { type: "input.needed", key, question: { text, options: [{ label: "Red" }, { label: "Blue" }], multiple: false } }
);

Deno.test("messages wait for the running turn, and then get their own turns in order", async () => {
  await using host = await hosted();
  const receipts = [await host.say("one"), await host.say("two"), await host.say("three")];
  assert.deepEqual(receipts.map(({ status }) => status), ["accepted", "queued", "queued"]);
  assert.deepEqual([host.agent.heard, host.status.queued], [["send one"], 2]);
  for (const status of ["completed", "failed", "completed"]) host.agent.finish(status);
  assert.deepEqual(host.agent.heard, ["send one", "send two", "send three"]);
  assert.deepEqual(host.events("turn.finished").map(({ turnId }) => turnId), receipts.map(({ turnId }) => turnId));
  assert.partialDeepStrictEqual(host.status, { state: "idle", queued: 0 });
});

Deno.test("a full queue refuses a message, and keeps those that it has", async () => {
  await using host = await hosted();
  for (let n = 0; n <= MAX_QUEUED_MESSAGES; n++) await host.say(`${n}`);
  await assert.rejects(host.say("one too many"), (error) => error.is("queueFull"));
  assert.equal(host.status.queued, MAX_QUEUED_MESSAGES);
});

Deno.test("a call that is repeated with its id takes effect once", async () => {
  await using host = await hosted();
  const say = () => host.call("say", { callId: "same", text: "once", attachments: [] });
  assert.deepEqual(await say(), await say());
  assert.equal(host.events("message.user").length, 1);
});

Deno.test("an abort ends only the running turn, and the next message goes on", async () => {
  await using host = await hosted();
  await host.say("one");
  await host.say("two");
  assert.partialDeepStrictEqual(await host.call("abort"), { aborted: true, queued: 1 });
  await host.agent.hears("send two");
  assert.deepEqual([host.agent.heard, outcomes(host)], [["send one", "abort", "send two"], ["aborted"]]);
});

Deno.test("an abort that the agent ignores fails after 15 seconds", async () => {
  await using host = await hosted();
  using clock = fakeClock();
  host.agent.abort = () => Promise.resolve();
  await host.say("one");
  let error = null;
  host.call("abort").catch((cause) => error = cause);
  await clock.tickAsync(14_999);
  assert.equal(error, null);
  await clock.tickAsync(1);
  assert.ok(error.is("abortIgnored"));
  host.agent.finish("completed");
  assert.deepEqual(outcomes(host), ["aborted"]);
});

Deno.test("a message that the agent cannot take fails its turn, and not the next", async () => {
  await using host = await hosted();
  const { send } = host.agent;
  host.agent.send = () => Promise.reject(new Error("broken pipe"));
  await assert.rejects(host.say("one"), /broken pipe/);
  assert.partialDeepStrictEqual(host.events("turn.finished"), [{
    status: "failed",
    error: { message: "broken pipe" },
  }]);
  host.agent.send = send;
  assert.equal((await host.say("two")).status, "accepted");
});

Deno.test("when an agent dies as it takes a message, the error is its exit and not the broken connection", async () => {
  await using host = await hosted();
  const broken = Promise.withResolvers();
  host.agent.send = () => broken.promise;
  const said = assert.rejects(host.say("one"), /exit 3/);
  await host.until(() => host.status.state === "busy");
  host.agent.report({ type: "session.error", message: "fake ended (exit 3)", fatal: true });
  broken.reject(new TypeError("fetch failed"));
  await setImmediate();
  host.agent.exit(3);
  await Promise.all([said, host.session.ended]);
  assert.partialDeepStrictEqual(host.status, { exitCode: 3, error: "fake ended (exit 3)" });
});

Deno.test("a message answers the oldest open question, and starts no turn", async () => {
  await using host = await hosted();
  await host.say("ask");
  host.agent.report(question("q1", "Which colour?"));
  host.agent.report(question("q2", "And the other?"));
  assert.partialDeepStrictEqual(host.status, { state: "input", question: { text: "Which colour?" } });
  assert.deepEqual([(await host.say("2")).status, (await host.say("green")).status], ["answered", "answered"]);
  assert.deepEqual([host.agent.heard, host.status.state], [["send ask", "answer q1 Blue", "answer q2 green"], "busy"]);
});

Deno.test("no message is sent while a request is open, even between turns", async () => {
  await using host = await hosted();
  const request = await host.asks("run make");
  assert.equal((await host.say("hello")).status, "queued");
  await host.decide(request, "deny");
  assert.deepEqual(host.agent.heard, ["deny key1", "send hello"]);
});

Deno.test("a silent turn is reported as stalled, and the wait for a person does not count", async () => {
  using clock = fakeClock();
  await using host = await hosted({ limits: { idle: 60 } });
  await host.say("work");
  const request = await host.asks("run make");
  await clock.tickAsync(600_000);
  await host.decide(request, "allow");
  await clock.tickAsync(59_000);
  assert.equal(host.status.stalled, null);
  await clock.tickAsync(2000);
  assert.partialDeepStrictEqual(host.status, { state: "busy", stalled: { limit: "idle", seconds: 60 } });
  host.agent.finish();
  assert.deepEqual([host.status.stalled, clock.countTimers()], [null, 0]);
});

Deno.test("an agent that exits leaves nothing open, and the log alone gives the same state", async () => {
  await using host = await hosted();
  await host.say("one");
  await host.say("two");
  await host.asks("run make");
  host.agent.exit(3);
  await host.session.closed;
  assert.partialDeepStrictEqual(host.status, { state: "exited", exitCode: 3, pending: 0, queued: 0 });
  assert.deepEqual([outcomes(host).length, host.audit().map(({ decision }) => decision)], [2, ["cancelled"]]);
  await assert.rejects(host.say("three"), (error) => error.is("sessionEnded"));

  const paths = host.home.session(host.id);
  Deno.removeSync(paths.meta);
  assert.deepEqual(loadView(paths).session, JSON.parse(JSON.stringify(host.status)));
});
