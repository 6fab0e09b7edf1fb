// What every agent must do alike, in each mode that claims the capability.
import assert from "node:assert/strict";
import { findAdapter } from "../../adapters/registry.ts";
import { descendantsOf, isAlive, killHard } from "./processes.ts";
import { WITH_RELAUNCH, withRealAgents } from "./real_agents.ts";
import { checkSecretReads, hasKnownReads } from "./secret_reads.ts";
import { realServices } from "./simulation/mod.ts";

/** One red pixel. */
const PNG = Uint8Array.fromBase64(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
);
/** The files that store permissions. A trust dialog that a person accepts may change others. */
const SETTINGS = [
  ".config/opencode/opencode.json",
  ".codex/config.toml",
  ".claude/settings.json",
  ".gemini/trustedFolders.json",
];

function addSettings(cm, file, added) {
  const path = `${cm.userHome}/${file}`;
  cm.write(path, JSON.stringify({ ...cm.exists(path) && JSON.parse(cm.read(path)), ...added }));
}

/** Each writes a rule of the user's own that asks about `mkdir`. */
const ASK_ABOUT_MKDIR = {
  claude: (cm) => addSettings(cm, ".claude/settings.json", { permissions: { ask: ["Bash(mkdir:*)"] } }),
  qwen: (cm) => addSettings(cm, ".qwen/settings.json", { permissions: { ask: ["Bash(mkdir *)"] } }),
  opencode: (cm) => addSettings(cm, ".config/opencode/opencode.json", { permission: { bash: { "mkdir *": "ask" } } }),
  codex: (cm) => cm.write(`${cm.userHome}/.codex/rules/own.rules`, 'prefix_rule(pattern=["mkdir"], decision="prompt")'),
  gemini: (cm) =>
    cm.write(
      `${cm.userHome}/.gemini/policies/own.toml`,
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "ask_user"\npriority = 5\n',
    ),
};

/** codex's terminal notes the tips it has shown in `[tui]` tables of its own config, at moments of its choosing. */
export const withoutCodexNotes = (text) => text.replace(/\n*^\[tui[\].].*(\n[^[\n].*)*/gm, "").trimEnd();

/** Sends a message, answers its one request, and returns the request with the turn's reply. */
export async function turnWith(cm, id, message, ...answer) {
  const turn = cm.run("say", id, message, "--wait");
  const [request] = await cm.requests(id);
  await cm.ok(...answer, request.id);
  return { request, reply: (await turn).stdout };
}

/** Answers the dialogs of a first start, such as whether to trust the folder, as a person would. */
async function getReady(cm, id) {
  while ((await cm.json("status", id)).state === "awaiting") await cm.ok("allow", (await cm.json("perms", id))[0].id);
  assert.equal((await cm.json("wait", id, "--timeout", 100)).state, "idle");
}

export async function runContract(t, agent, mode, can, open = () => withRealAgents({ env: WITH_RELAUNCH })) {
  await using cm = await open();
  const session = await cm.json("start", agent, "--mode", mode);
  const { id } = session;
  await getReady(cm, id);
  const settings = () =>
    SETTINGS.map((file) => `${cm.userHome}/${file}`).filter((path) => cm.exists(path))
      .map((path) => withoutCodexNotes(cm.read(path)));
  const settingsBefore = settings();
  const say = (text, ...flags) => cm.ok("say", id, text, "--wait", ...flags);
  const step = (name, claimed, body) => claimed ? t.step(name, body) : undefined;

  await step("replies", true, async () => {
    const reply = await say("@@say 你好, world");
    if (!can.events) return assert.match(reply, /你好, world/);
    assert.equal(reply, "你好, world\n");
    const types = new Set((await cm.events(id, "message")).map(({ type }) => type));
    assert.ok(types.has("message.user") && types.has("message.assistant.done"));
    assert.equal((await cm.events(id, "message.user")).length, 1);
  });

  await step("counts tokens", can.usage, async () => {
    const { input, output } = (await cm.json("status", id)).usage;
    assert.ok(input >= 100 && output >= 20 && input <= 300, `${input} in, ${output} out`);
  });

  await step(
    "needs approval to read secrets, but not other files",
    hasKnownReads(agent) && mode !== "hybrid",
    () => checkSecretReads(cm, id, agent, async (message) => (await turnWith(cm, id, message, "deny")).request),
  );

  await step("holds an edit through the daemon's death, and makes it once allowed", can.approvals, async () => {
    await cm.ok("say", id, `@@write ${cm.path("a.txt")}`);
    const [request] = await cm.requests(id);
    assert.partialDeepStrictEqual(request, { kind: "edit", paths: [cm.path("a.txt")] });
    assert.match(request.diff, /hello/);
    assert.ok(!cm.exists("a.txt"));
    await killHard(cm.daemonPid);
    await cm.ok("allow", request.id);
    await cm.ok("wait", id);
    assert.equal(cm.read("a.txt"), "hello\n");
    if (!can.events) return;
    assert.deepEqual((await cm.events(id, "file.changed")).map(({ path }) => path), [cm.path("a.txt")]);
    assert.partialDeepStrictEqual(await cm.events(id, "tool"), [{ kind: "edit" }, { ok: true }]);
  });

  await step("runs a command that is allowed, and not one that is denied", can.approvals, async () => {
    const { request } = await turnWith(cm, id, "@@run touch denied.txt", "deny");
    assert.equal(request.kind, "command");
    assert.match(request.command, /touch denied\.txt/);
    await turnWith(cm, id, "@@run touch allowed.txt", "allow");
    assert.deepEqual([cm.exists("denied.txt"), cm.exists("allowed.txt")], [false, true]);
  });

  await step("runs nothing on an approval that comes after an abort", can.approvals, async () => {
    await cm.ok("say", id, `@@write ${cm.path("late.txt")}`);
    const [request] = await cm.requests(id);
    await cm.ok("abort", id);
    assert.match(await cm.ok("allow", request.id), /already handled by tester/);
    assert.match(await say("@@say next"), /next/);
    assert.ok(!cm.exists("late.txt"));
  });

  await step("is interrupted in the middle of a reply", true, async () => {
    const turn = cm.run("say", id, "@@slow 100", "--wait");
    await cm.ok("wait", id, "--text", "tick|slow 100");
    await cm.ok("abort", id);
    assert.equal((await turn).code, 130);
    assert.match(await say("@@say onwards"), /onwards/);
  });

  await step("asks a question, which say answers", can.questions, async () => {
    await cm.ok("say", id, "@@ask");
    assert.match((await cm.json("wait", id, "--for", "input")).question.text, /Which colour\?/);
    assert.match(await say("2"), /Blue/);
  });

  await step("sees an image", can.images, async () => {
    Deno.writeFileSync(`${cm.root}/pixel.png`, PNG);
    assert.match(await say("@@see", "--image", `${cm.root}/pixel.png`), /saw image\/(png|jpeg)/);
  });

  // opencode asks the model to go on instead, and gemini's terminal itself shows both attempts.
  await step("leaves a broken attempt out of its answer", can.events && agent !== "opencode", async () => {
    const { code, stdout } = await cm.run("say", id, "@@break alpha beta", "--wait", "--format", "quiet");
    if (code === 0) assert.equal(stdout, "alpha beta\n");
  });

  // Some ask the model to go on. gemini hides the reason from an ACP client.
  await step("does not treat a truncated answer as complete", agent !== "gemini" || !can.events, async () => {
    const { code, stdout } = await cm.run("say", id, "@@cut halfway", "--wait", "--format", "quiet");
    assert.ok(code === 1 || /pong/.test(stdout), stdout);
  });

  await step("reports a model's error, and goes on", true, async () => {
    const { code, stdout, stderr } = await cm.run("say", id, "@@http 400", "--wait");
    assert.match(stdout + stderr, /scripted 400/);
    if (can.events) assert.deepEqual([code, (await cm.json("wait", id)).state], [1, "error"]);
    assert.match(await say("@@say recovered"), /recovered/);
  });

  await step("leaves no process when killed, and none of the agent's settings changed", true, async () => {
    const pids = descendantsOf(session.hostPid);
    await cm.ok("kill", id);
    assert.deepEqual([session.pid, ...pids].filter(isAlive), []);
    assert.deepEqual(settings(), settingsBefore);
  });

  await step("is resumed, and keeps its context if it claims to", true, async () => {
    const before = (await cm.events(id, "message")).length;
    assert.equal((await cm.json("resume", id)).restored, can.resume);
    await getReady(cm, id);
    assert.equal((await cm.events(id, "message")).length, before, "history is not recorded twice");
    assert.match(await say("@@recall 你好"), can.resume ? /remembered/ : /forgotten/);
    await cm.ok("kill", id);
  });

  await step(
    "under --approve-all, holds only dangerous actions and what the user's own rules ask about",
    can.approvals,
    async () => {
      ASK_ABOUT_MKDIR[agent]?.(cm);
      const { id } = await cm.json("start", agent, "--mode", mode, "--approve-all");
      await getReady(cm, id);
      // A dialog may not say where a command starts, and then a relative path is rightly held.
      await cm.ok("say", id, `@@run touch ${can.events ? "unasked.txt" : cm.path("unasked.txt")}`, "--wait");
      assert.ok(cm.exists("unasked.txt"));
      cm.write("build/keep.txt", "");
      const { request } = await turnWith(cm, id, "@@run git clean -fd build", "deny");
      assert.partialDeepStrictEqual(request, { risk: "danger", rule: "forced-clean" });
      assert.ok(cm.exists("build/keep.txt"));
      if (!ASK_ABOUT_MKDIR[agent]) return;
      const own = await turnWith(cm, id, `@@run true && mkdir ${cm.path("asked")}`, "allow");
      assert.match(own.request.ownRule.text, /mkdir/);
      assert.ok(cm.exists("asked"));
    },
  );
}

/** Declares the suite for an agent's modes: the given ones, else all. */
export function contractSuite(agent: string, only?: string[]) {
  const { modes } = findAdapter(agent, { hasCommand: false, isLine: false });
  for (const mode of only ?? Object.keys(modes)) {
    Deno.test(`the contract holds for ${agent} in ${mode} mode`, async (t) => {
      using _ = realServices();
      await runContract(t, agent, mode, modes[mode]);
    });
  }
}
