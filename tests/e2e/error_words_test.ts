import assert from "node:assert/strict";
import { en } from "../../lib/i18n/en/mod.ts";
import { loadCatalogue } from "../../lib/i18n/language.ts";
import { formatNotice, notice } from "../../lib/i18n/notice.ts";
import { gitCauseOf } from "../../lib/os/git_cause.ts";
import { withFake } from "../adapters/acp/fixture.ts";
import { mistakesIn } from "../support/command_lines.ts";
import { installProgram } from "../support/stand_in.ts";

const STARTERS = ["start", "exec", "queue add", "schedule add"];
/** The errors that name a flag without its command, and every command that can fail with them. */
const RAISED_BY = {
  attemptsNeedCheck: STARTERS,
  hostsNeedAuto: STARTERS,
  takesNoModel: [...STARTERS, "review"],
  lineIsAgent: [...STARTERS, "review"],
  reportsNoCost: [...STARTERS, "review", "resume"],
  outputIsDash: ["exec", "review", "queue add", "schedule add"],
  stdinStalled: ["exec", "queue add", "schedule add"],
  timeoutNeedsWait: ["say"],
  foreignCommits: ["merge"],
  machineNeedsTarget: ["machine add"],
  otherPlatform: ["machine add", "machine upgrade"],
  nothingToInstall: ["machine add", "machine upgrade"],
  onNeedsGit: [...STARTERS, "review"],
  badDeviceName: ["web"],
  deviceOnlyLooks: ["web"],
  nothingToForget: ["memory forget"],
};
const OTHER_PROGRAMS = /--security-opt|git (merge --squash|rm --cached)/g;

/** Returns an error's text for arguments of several shapes, so that each of its branches is taken. */
function textsOf(format): string[] {
  const stalls = ["idle", "tool", "run", "cost", "tokens"].map((limit) => ({
    limit,
    tools: [],
    max: 1,
    used: 1,
    toString: () => "ask",
  }));
  const values = ["ask", "", "merge", "other", ["ask"], ...stalls];
  return values.flatMap((odd) =>
    values.flatMap((even) => {
      try {
        return [format(...Array.from({ length: 6 }, (_, at) => at % 2 ? odd : even))];
      } catch {
        return [];
      }
    })
  );
}

Deno.test("an error names a flag only along with a command that has it, or for commands that all have it", async () => {
  const mistakes = new Set();
  for (const { errors } of [en, await loadCatalogue("zh")]) {
    for (const [key, format] of Object.entries(errors)) {
      const texts = textsOf(format);
      assert.ok(texts.length, key);
      for (const text of texts.filter((text) => typeof text === "string")) {
        const rest = text.replace(/codemonkey ([a-z][\w |-]*)/g, (_, line) => {
          // The flag of a permission mode is made from its name.
          if (/--(?!merge|other|$)/.test(line)) mistakesIn(line).forEach((flag) => mistakes.add(`${key}: ${flag}`));
          return "";
        });
        for (const flag of rest.replace(OTHER_PROGRAMS, "").match(/--(?!help)[a-z][a-z-]*/g) ?? []) {
          const isFine = RAISED_BY[key]?.every((command) => !mistakesIn(`${command} ${flag}`).length);
          if (!isFine) mistakes.add(`${key}: ${flag}`);
        }
      }
    }
  }
  assert.deepEqual([...mistakes], []);
});

const RAW_GIT = /fatal:|error:|hint:|exit code|rev-parse|\.\./;

Deno.test("a repository that git cannot use is explained without git's output", async () => {
  await using cm = withFake();
  await cm.initRepository();
  const { id, dir } = await cm.json("start", "fake", "--sandbox", "worktree");
  cm.write(`${dir}/new.txt`, "work\n");
  const explains = async (cause: RegExp, ...args) => {
    const { code, stderr } = await cm.run(...args);
    assert.notEqual(code, 0, args.join(" "));
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, RAW_GIT);
  };

  const config = cm.read(".git/config");
  cm.write(".git/config", `${config}[broken\n`);
  for (
    const args of [["start", "fake", "--sandbox", "worktree"], ["review", "fake"], ["diff", id], ["merge", id], [
      "sync",
      id,
    ]]
  ) {
    await explains(/git cannot read its settings in \S*config/, ...args);
  }
  cm.write(".git/config", config);

  const lock = `.git/refs/heads/taken.lock`;
  cm.write(lock, "");
  await explains(/another git process holds \S*taken\.lock/, "start", "fake", "--branch", "taken");

  installProgram(cm, "gh", "echo '[]'");
  await cm.git("remote", "add", "origin", `${cm.root}/remote.git`);
  await explains(/Not pushed: the remote cannot be reached/, "pr", id);
  await cm.git("init", "--bare", `${cm.root}/remote.git`);
  cm.write(`${cm.root}/remote.git/hooks/pre-receive`, "#!/bin/sh\necho Frozen until Monday\nexit 1\n", 0o755);
  await explains(/declined the push \(Frozen until Monday\)/, "pr", id);
});

Deno.test("of a failure that is not known, only git's one sentence is kept", () => {
  assert.deepEqual(gitCauseOf("warning: x\nfatal: something new.\nhint: try --force\n", 128), [
    "other",
    "something new",
  ]);
});

Deno.test("a notice from a newer version is shown in its own words", async () => {
  const zh = await loadCatalogue("zh");
  assert.equal(formatNotice(zh, notice("notEnded", "cm_1")), zh.notices.notEnded("cm_1"));
  assert.equal(formatNotice(zh, { kind: "notYetInvented", args: [1], message: "Mind the gap." }), "Mind the gap.");
});
