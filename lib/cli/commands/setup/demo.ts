import type { ConsoleState } from "../../../../tui/console_state.ts";
import { consoleWordsFor } from "../../../../tui/words/mod.ts";
import type { Client } from "../../../client/client.ts";
import { newSessionId } from "../../../core/ids.ts";
import type { Actor } from "../../../core/session/session.ts";
import { shellQuote } from "../../../core/text/escape.ts";
import { createDemoProject } from "../../../demo/project_process.ts";
import type { Catalogue } from "../../../i18n/en/mod.ts";
import { failure } from "../../../i18n/failure.ts";
import { onSignal } from "../../../os/process/on_signal.ts";
import { selfCommand } from "../../../os/self.ts";
import { which } from "../../../os/which.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag } from "../../parsing/parameters.ts";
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

/** The frontend that shows the demo. */
interface Stage {
  frontend: "console" | "web";
  client: Client;
  t: Catalogue;
  actor: Actor;
  closing: AbortSignal;
  onFirstStarted?(): void;
  showHint(text: string): void;
}

async function startScenes(stage: Stage, ids: SceneSessionIds, dir: string): Promise<void> {
  const { client, t, frontend } = stage;
  const words = consoleWordsFor(t).demo;
  const running = await client.call("list", {});

  async function start(scene: Scene): Promise<void> {
    if (stage.closing.aborted) return;
    const [id, name] = [ids[scene], `demo-${scene}`];
    await client.call("start", {
      id,
      name: running.some((session) => session.name === name) ? `${name}-${id.slice(-4)}` : name,
      prompt: words.prompts[scene],
      dir,
      ...scene === "auto"
        ? { line: agentShellLine([t.language, frontend]), permissionMode: "auto", usesBash: true }
        : { line: agentShellLine([t.language, frontend, dir]), permissionMode: "approve-reads", sandbox: "none" },
      args: [],
      // This does not use `callerEnv`, because the agent is CodeMonkey itself and needs the variables that the launcher
      // set.
      env: Deno.env.toObject(),
      umask: Deno.umask(),
      actor: stage.actor,
    });
  }

  await start("edit");
  stage.onFirstStarted?.();
  await start("danger");
  await start("auto").catch(() => stage.showHint(words.noAuto));
}

async function playInConsole(cli: Cli, ids: SceneSessionIds, dir: string): Promise<void> {
  function backgroundTask(consoleState: ConsoleState): Promise<void> {
    const { client, t, notices, closing } = consoleState;
    consoleState.sessionTabs.selectWhenListed(ids.edit);
    notices.showHint(t.starting("scripted"));
    const stage: Stage = {
      ...{ frontend: "console", client, t, closing, actor: consoleState.actorParams().actor },
      onFirstStarted: () => notices.remove(t.starting("scripted")),
      showHint: (text) => notices.showHint(text),
    };
    return startScenes(stage, ids, dir);
  }
  await openConsole(cli, { command: "demo", backgroundTask });
}

async function playInBrowser(cli: Cli, ids: SceneSessionIds, dir: string): Promise<void> {
  const interrupted = new AbortController();
  const over = new Promise((resolve) => interrupted.signal.addEventListener("abort", resolve));
  for (const signal of ["SIGINT", "SIGTERM"] as const) onSignal(signal, () => interrupted.abort());
  await (await import("./web.ts")).offerLink(cli, {});
  const stage: Stage = {
    ...{ frontend: "web", client: cli.client, t: cli.t, closing: interrupted.signal, actor: cli.actorParams().actor },
    showHint: (text) => cli.note(text),
  };
  await startScenes(stage, ids, dir);
  cli.note(cli.t.web.demoRuns);
  // A signal listener does not keep the process alive, and the daemon's connection may close.
  const keepAlive = setInterval(() => {}, 3_600_000);
  await over;
  clearInterval(keepAlive);
}

async function runDemo(cli: Cli, play: typeof playInConsole): Promise<void> {
  const ids: SceneSessionIds = { edit: newSessionId(), danger: newSessionId(), auto: newSessionId() };
  await using project = await createDemoProject(Object.values(ids));
  await play(cli, ids, project.dir);
}

async function demo(this: Context, { web }: { web?: boolean }): Promise<void> {
  const { cli } = this;
  if (!web && !(Deno.stdin.isTerminal() && Deno.stdout.isTerminal())) throw failure("usage", "needsTerminal", "demo");
  if (!which("git", Deno.env.toObject(), "/")) throw failure("failed", "demoNeedsGit");
  await runDemo(cli, web ? playInBrowser : playInConsole);
  cli.print({ removed: true }, () => consoleWordsFor(cli.t).demo.over);
}

export const commands = {
  demo: command({
    docs: { brief: "Try the console or the web app on a scripted agent, in a temporary project" },
    parameters: { flags: { web: booleanFlag("Show it in the web app") } },
    func: demo,
  }),
};
