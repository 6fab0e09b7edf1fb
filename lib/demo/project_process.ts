// A helper process that creates the demo's project, and cleans up when its stdin closes. This way the demo leaves
// nothing behind, whether the user quits the console, closes its window or kills it.
import { localClient } from "../client/local.ts";
import { actorParamsFor } from "../client/own_process.ts";
import { messageOf } from "../core/async.ts";
import { LineSplitter } from "../core/text/lines.ts";
import { Failure, failure } from "../i18n/failure.ts";
import { reportStartOutcome, selfCommand } from "../os/self.ts";
import { Home } from "../store/home.ts";
import { createProjectFiles } from "./project.ts";

interface SetupResult {
  dir?: string;
  error?: string;
}

export interface DemoProject extends AsyncDisposable {
  dir: string;
}

async function cleanUp(dir: string, sessionIds: string[]): Promise<void> {
  const client = localClient(await Home.open());
  const env = { PATH: Deno.env.get("PATH") ?? "" };
  const end = async (session: string): Promise<void> => {
    const { worktree } = await client.call("kill", { session });
    // Otherwise it would keep a tab in the console for a week.
    await client.call("markRead", { session, actor: actorParamsFor("demo").actor });
    // Otherwise `prune` would keep the session, for the work in a repository that is gone.
    if (worktree) await client.call("discard", { session, env, umask: Deno.umask(), ...actorParamsFor("demo") });
  };
  await Promise.all(sessionIds.map((session) =>
    end(session).catch((error) => {
      if (!Failure.from(error).is("noSuchSession")) throw error;
    })
  ));
  await client.call("revoke", { dir, env });
}

export async function runProjectProcess(sessionIds: string[]): Promise<never> {
  const dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "codemonkey-demo-" }));
  try {
    const setup = await createProjectFiles(dir).then(
      (): SetupResult => ({ dir }),
      (error): SetupResult => ({ error: messageOf(error) }),
    );
    reportStartOutcome(setup);
    await Deno.stdin.readable.pipeTo(new WritableStream());
    // Skip this if the setup failed. Without its own repository, the folder could count as part of one of the user's
    // projects, and that project's grants would be revoked.
    if (setup.dir) await cleanUp(dir, sessionIds);
  } finally {
    Deno.removeSync(dir, { recursive: true });
  }
  Deno.exit(0);
}

/** Creates the demo's project. Disposing of it ends the given sessions, and removes the project and its grants. */
export async function createDemoProject(sessionIds: string[]): Promise<DemoProject> {
  const [program, ...args] = selfCommand("demo-project");
  const child = new Deno.Command(program!, {
    args: [...args, ...sessionIds],
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    // Detach the process from the terminal's session, so that it does not get the terminal's hang-up signal.
    detached: true,
  }).spawn();
  const stderrText = new Response(child.stderr).text();
  const dispose = async (): Promise<void> => {
    await child.stdin.close();
    if (!(await child.status).success) throw failure("failed", "unexpected", await stderrText);
  };

  const splitter = new LineSplitter();
  let setup: SetupResult = {};
  for await (const chunk of child.stdout) {
    const [line] = splitter.push(chunk);
    if (line === undefined) continue;
    setup = JSON.parse(line);
    break;
  }
  if (setup.dir) return { dir: setup.dir, [Symbol.asyncDispose]: dispose };
  await dispose();
  throw failure("failed", "unexpected", setup.error ?? "");
}
