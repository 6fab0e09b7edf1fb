// Judges a file of commands, and runs none of them. Each line is JSON with a `command`, and optionally its `cwd` and
// its `session`. In the first two, `/WORKSPACE` stands for the workspace and `/home/user` for the home folder.
import { PERMISSION_MODES } from "../../lib/core/session/permission_mode.ts";
import { readUtf8File } from "../../lib/os/files.ts";
import { judge } from "../../lib/policy/judge.ts";
import { automaticDecision, imaginedConfinement } from "../../lib/policy/project.ts";
import { Sandbox } from "../support/sandbox.ts";

function commandsIn(file: string) {
  const entries = readUtf8File(file).split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    try {
      const entry = JSON.parse(line);
      if (typeof entry?.command === "string") return [entry];
      throw new Error('it has no "command"');
    } catch (error) {
      throw new Error(`${file}, line ${index + 1}: ${error.message}`);
    }
  });
  if (!entries.length) throw new Error(`${file} has no commands`);
  return entries;
}

/** Prints the share of the commands that need a person in each mode, with no rules or grants. */
export async function policy(file: string) {
  const entries = commandsIn(file);
  await using cm = new Sandbox();
  await cm.initRepository();
  const { project: workspace, userHome, home: codemonkeyHome, env } = cm;
  const context = { workspace, userHome, codemonkeyHome, env, allow: [], deny: [], grants: [] };
  const placed = (text) => text.replaceAll("/WORKSPACE", workspace).replaceAll("/home/user", userHome);
  const judged = entries.map(({ command, cwd, session }) => {
    const where = placed(cwd ?? workspace);
    const action = { kind: "command", tool: "shell", command: placed(command), cwd: where, paths: [], diff: null };
    const byMode = {
      ask: judge(action, context, { readsAsk: true }),
      auto: judge(action, { ...context, confinement: imaginedConfinement(workspace) }, { isAuto: true }),
    };
    const usual = judge(action, context);
    return { session, usual, waits: (mode) => !automaticDecision(mode, byMode[mode] ?? usual, action) };
  });

  const share = (test) => {
    const { length } = judged.filter(test);
    return `${length} | ${(100 * length / judged.length).toFixed(1)}%`;
  };
  const sessions = [...Map.groupBy(judged, ({ session }) => session).values()];
  console.log(
    `| Mode | Need a person | Share of ${judged.length} | In the median session |\n| --- | --- | --- | --- |`,
  );
  for (const mode of PERMISSION_MODES) {
    const counts = sessions.map((commands) => commands.filter(({ waits }) => waits(mode)).length).sort((a, b) => a - b);
    console.log(`| \`--${mode}\` | ${share(({ waits }) => waits(mode))} | ${counts[counts.length >> 1]} |`);
  }
  console.log(`| danger, in any mode | ${share(({ usual }) => usual.verdict === "danger")} |`);
  console.log(`| unknown, in any mode | ${share(({ usual }) => usual.verdict !== "danger" && !usual.understood)} |`);
}
