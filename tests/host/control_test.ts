// Changes to a running session's permission mode, rules and grants.
import assert from "node:assert/strict";
import { requestsOf } from "../../lib/daemon/sessions/requests.ts";
import { addMissingGrants } from "../../lib/store/grants.ts";
import { loadView } from "../../lib/store/meta.ts";
import { agentWithRules, commandRule } from "../support/agent_rules.ts";
import { hosted, PERSON } from "./fixture.ts";

const PATIENCE_MS = 30_000;
const setMode = (host, permissionMode, caller?) => host.call("setPermissionMode", { permissionMode }, caller);
const rejudge = (host) => host.call("rejudge", {}, { kind: "daemon" });
const waiting = (host) => host.pending.map(({ command }) => command);
const grant = (host, pattern, project = "*") =>
  addMissingGrants(host.home.grants, [{ kind: "command", pattern, project, asWritten: true }], "tester");

Deno.test("a new mode is audited, is in the log, and decides the requests that wait", async () => {
  await using host = await hosted();
  for (const command of ["make", "sudo ls", "$X"]) await host.asks(`run ${command}`);
  const caller = { kind: "session", id: host.id, permissionMode: "approve-reads", isHost: false };
  await assert.rejects(setMode(host, "approve-all", caller), /"policy mode" is refused from inside a session/);

  assert.equal((await setMode(host, "approve-all")).previous, "approve-reads");
  assert.deepEqual(waiting(host), ["sudo ls", "$X"]);
  const { meta } = host.session.journal.paths;
  assert.equal(JSON.parse(Deno.readTextFileSync(meta)).permissionMode, "approve-all");
  Deno.removeSync(meta);
  assert.equal(loadView(host.session.journal.paths).session.permissionMode, "approve-all");

  await setMode(host, "read-only");
  assert.deepEqual(host.audit().map(({ decision, by }) => `${decision} ${by}`), [
    "mode tester",
    "allow approve-all",
    "mode tester",
    "deny read-only",
    "deny read-only",
  ]);
});

Deno.test("without the audit log a mode can be narrowed, but not widened", async () => {
  await using host = await hosted();
  Deno.mkdirSync(host.home.audit);
  await assert.rejects(setMode(host, "approve-all"), /Cannot write .*audit\.jsonl/);
  assert.equal(host.status.permissionMode, "approve-reads");
  await setMode(host, "deny-all");
  assert.equal(host.status.permissionMode, "deny-all");
  Deno.removeSync(host.home.audit);
});

Deno.test("an edit of the config approves the waiting requests that it covers, but no dangerous one", async () => {
  await using host = await hosted({ config: { permission: { deny: ["make deploy"] } } });
  for (const command of ["make all", "make deploy", "cargo build"]) await host.asks(`run ${command}`);
  host.configure({ permission: { allow: ["make *"] } });
  assert.ok(await host.agent.changes.within(PATIENCE_MS, () => host.agent.heard.includes("allow key1")));
  assert.deepEqual(waiting(host), ["make deploy", "cargo build"]);
  assert.partialDeepStrictEqual(host.audit(), [{ decision: "allow", verdict: "allow", rule: "make *", by: "rule" }]);
});

Deno.test("a global grant applies, another project's does not, and always names what already covers a request", async () => {
  await using host = await hosted();
  const [first] = [await host.asks("run make a"), await host.asks("run make b"), await host.asks("run cargo build")];
  grant(host, "make *");
  grant(host, "cargo *", "/elsewhere");
  const answer = await host.decide(first, "allow", { always: true });
  assert.deepEqual([answer.grants, answer.coveredBy, waiting(host)], [[], "make *", ["cargo build"]]);
});

Deno.test("neither a grant nor a mode approves a request that came during an abort", async () => {
  await using host = await hosted();
  await host.say("work");
  host.agent.abort = async () => {
    await host.asks("run make");
    grant(host, "make");
    await rejudge(host);
    await setMode(host, "approve-all");
    host.agent.finish("aborted");
  };
  await host.call("abort");
  assert.deepEqual(host.audit().map(({ decision }) => decision), ["mode", "deny"]);
});

Deno.test("a session's own rules approve in it, are not stored, and keep other sessions from messaging it", async () => {
  await using host = await hosted({ allow: ["make *"] });
  await host.asks("run make all");
  const { grants } = await host.decide(await host.asks("run make all && cargo build"), "allow", { always: true });
  assert.deepEqual(host.audit().map(({ by }) => by), ["rule", PERSON.by]);
  assert.deepEqual(grants.map(({ pattern }) => pattern), ["make all", "cargo build *"]);

  const other = { kind: "session", id: "cm_000000000001", permissionMode: "approve-reads", isHost: false };
  const say = (caller) => host.call("say", { text: "hi", attachments: [] }, caller);
  await assert.rejects(say(other), /wider permissions \(rules of its own\)/);
  assert.equal((await say({ ...other, allow: ["make *"] })).status, "accepted");
});

Deno.test("only the first request that waits points to policy import, and only while there is a rule to import", async () => {
  using _agent = agentWithRules("acme", () => Promise.resolve([commandRule("just *", "/settings.json")]));
  await using host = await hosted();
  const requests = [await host.asks("run ls"), await host.asks("run make a"), await host.asks("run make b")];
  assert.deepEqual(requests.map(({ importable }) => importable), [undefined, 1, undefined]);
  const hint = () => requestsOf(host.home, [host.session.journal.view])[0].importable;
  assert.equal(hint(), 1);
  grant(host, "just *");
  Deno.utimeSync(host.home.grants, new Date(), new Date(Date.now() + 1000));
  assert.equal(hint(), undefined);

  await using imported = await hosted();
  grant(imported, "just *");
  assert.equal((await imported.asks("run make")).importable, undefined);
});
