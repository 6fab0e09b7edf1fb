import type { ConsoleState } from "../../../../tui/console_state.ts";
import { consoleWordsFor } from "../../../../tui/words/mod.ts";
import { newSessionId } from "../../../core/ids.ts";
import { shellQuote } from "../../../core/text/escape.ts";
import { createDemoProject } from "../../../demo/project_process.ts";
import { failure } from "../../../i18n/failure.ts";
import { selfCommand } from "../../../os/self.ts";
import { which } from "../../../os/which.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { openConsole } from "../watching/tui.ts";

type Scene = "edit" | "danger" | "auto";
type SceneSessionIds = Record<Scene, string>;

/**
 * Returns the shell line that starts the demo's agent. A session's agent is named after the first word of its line, so
 * the line defines a function to make that word "scripted" rather than the runtime's name.
 */
function agentShellLine(args: string[]): string {
  return `scripted () { exec ${[...selfCommand("demo-agent"), ...args].map(shellQuote).join(" ")}; }; scripted`;
}

async function startScenes(consoleState: ConsoleState, ids: SceneSessionIds, dir: string): Promise<void> {
  const { client, words, t, notices } = consoleState;
  consoleState.sessionTabs.selectWhenListed(ids.edit);
  notices.showHint(t.starting("scripted"));
  const running = await client.call("list", {});

  async function start(scene: Scene): Promise<void> {
    if (consoleState.closing.aborted) return;
    const [id, name] = [ids[scene], `demo-${scene}`];
    await client.call("start", {
      id,
      name: running.some((session) => session.name === name) ? `${name}-${id.slice(-4)}` : name,
      prompt: words.demo.prompts[scene],
      dir,
      ...scene === "auto"
        ? { line: agentShellLine([t.language]), permissionMode: "auto", usesBash: true }
        : { line: agentShellLine([t.language, dir]), permissionMode: "approve-reads", sandbox: "none" },
      args: [],
      // This does not use `callerEnv`, because the agent is CodeMonkey itself and needs the variables that the launcher
      // set.
      env: Deno.env.toObject(),
      umask: Deno.umask(),
      actor: consoleState.actorParams().actor,
    });
  }

  await start("edit");
  notices.remove(t.starting("scripted"));
  await start("danger");
  await start("auto").catch(() => notices.showHint(words.demo.noAuto));
}

async function runDemo(cli: Cli): Promise<void> {
  const ids: SceneSessionIds = { edit: newSessionId(), danger: newSessionId(), auto: newSessionId() };
  await using project = await createDemoProject(Object.values(ids));
  await openConsole(cli, {
    command: "demo",
    backgroundTask: (consoleState) => startScenes(consoleState, ids, project.dir),
  });
}

async function demo(this: Context): Promise<void> {
  const { cli } = this;
  if (!Deno.stdin.isTerminal() || !Deno.stdout.isTerminal()) throw failure("usage", "needsTerminal", "demo");
  if (!which("git", Deno.env.toObject(), "/")) throw failure("failed", "demoNeedsGit");
  await runDemo(cli);
  cli.print({ removed: true }, () => consoleWordsFor(cli.t).demo.over);
}

export const commands = {
  demo: command({
    docs: { brief: "Try the console on a scripted agent, in a temporary project" },
    parameters: {},
    func: demo,
  }),
};
