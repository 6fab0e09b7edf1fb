import assert from "node:assert/strict";
import { routes } from "../../lib/cli/routes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { installProgram } from "../support/stand_in.ts";
import { UserTerminal } from "../support/user_terminal.ts";

const SHELLS = {
  bash: [["bash", "--norc"], 'eval "$(codemonkey completions bash)"'],
  zsh: [["zsh", "-f"], "autoload compinit; compinit -D -u; source <(codemonkey completions zsh)"],
  fish: [["fish", "--no-config", "-C", "set fish_autosuggestion_enabled 0"], "codemonkey completions fish | source"],
};

for (const [shell, [command, setUp]] of Object.entries(SHELLS)) {
  Deno.test(`${shell} completes commands, flags, their values and sessions`, async () => {
    await using cm = new Sandbox();
    installProgram(cm, "codemonkey", `exec '${BINARY}' "$@"`);
    const { id } = await cm.shell("cat");
    await using terminal = new UserTerminal(cm, [], { cols: 200, command: ["/usr/bin/env", ...command] });
    await terminal.press(`${setUp}; echo rea''dy`, "Enter");
    await terminal.shows(/^ready/m);
    const lines = [["sched", "schedule"], ["queue ca", "queue cancel"], ["exec --fall", "exec --fallback"], [
      "exec --format q",
      "exec --format quiet",
    ], ["status cm", `status ${id}`]];
    for (const [typed, completed] of lines) {
      await terminal.press("CtrlU", `codemonkey ${typed}`, "Tab");
      await terminal.shows(new RegExp(`codemonkey ${completed}$`));
    }
  });
}

Deno.test("the skill needs no daemon, and shows only commands and flags that exist", async () => {
  await using cm = new Sandbox({ config: "{ broken" });
  const skill = await cm.ok("skill");
  assert.match(skill, /^---\nname: codemonkey\ndescription: /);
  assert.ok(!cm.exists(`${cm.home}/daemon.pid`));
  const examples = [...skill.matchAll(/^ {4}.*codemonkey ([\w-]+)(.*)/gm)];
  assert.ok(examples.length > 5);
  for (const [, name, rest] of examples) {
    const { flags = {} } = routes.getRoutingTargetForInput(name).parameters;
    for (const [, flag] of rest.matchAll(/--([\w-]+)/g)) {
      assert.ok(
        flag === "json" || flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase()) in flags,
        `${name} --${flag}`,
      );
    }
  }
  await cm.fails(2, /bash, zsh, fish/, "completions", "tcsh");
});
