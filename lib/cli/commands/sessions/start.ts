import { Failure, failure } from "../../../i18n/failure.ts";
import type { RunSpec } from "../../../protocol/params.ts";
import type { StartedSession } from "../../../protocol/results.ts";
import { callerParams } from "../../caller.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { AGENT, option, positionalArg, SESSION_FLAGS } from "../../parsing/parameters.ts";
import { type SessionFlags, sessionOptions } from "../../parsing/session_flags.ts";
import { startAnnouncer } from "../../show/started.ts";

function printRemarks(cli: Cli, sessions: StartedSession[]): void {
  cli.printNotices([...new Map(sessions.flatMap(({ notices }) => notices).map((one) => [one.message, one])).values()]);
  for (const { id, pending, question } of sessions) if (pending || question) cli.note(cli.t.needsPerson(id));
}

/** Gives each agent the same task in a worktree of its own. One that fails to start does not stop the others. */
async function startSeveral(cli: Cli, agents: string[], options: RunSpec): Promise<void> {
  const { sandbox, program, name, branch, base, from } = options;
  if (sandbox === "none" || program) {
    throw failure("usage", "onlyOneOf", `${agents}, ${program ? "--agent-bin" : "--sandbox none"}`);
  }
  const ids = agents.map(() => cli.newSessionId());
  cli.exitOnInterrupt(failure("interrupted", "stillStarting", ids.join(", ")));
  const outcomes = await Promise.allSettled(agents.map(async (agent, at) => {
    const twins = agents.filter((other) => other === agent).length;
    const suffix = twins > 1 ? `${agent}-${agents.slice(0, at + 1).filter((other) => other === agent).length}` : agent;
    const announce = startAnnouncer(cli, { ...options, agent });
    const session = await cli.client.call("start", {
      ...{ ...options, agent, id: ids[at]!, ...callerParams(cli) },
      ...{ name: name && `${name}-${suffix}`, branch: branch && `${branch}-${suffix}` },
      // Unlike `sandbox`, a base fails where there can be no worktree. The agents must not share one folder.
      base: from === undefined ? base ?? "HEAD" : undefined,
    });
    await announce(session);
    return session;
  }));
  const sessions = outcomes.flatMap((outcome) => outcome.status === "fulfilled" ? [outcome.value] : []);
  const errors = outcomes.flatMap((outcome) => outcome.status === "rejected" ? [Failure.from(outcome.reason)] : []);
  if (!sessions.length) throw errors[0];
  printRemarks(cli, sessions);
  cli.print(sessions, () => sessions.map(({ id }) => id).join("\n"));
  for (const error of errors) cli.warn(`codemonkey: ${error.translate(cli.t)}`);
  cli.exitCode = errors[0]?.wire.data.exitCode ?? 0;
}

async function start(
  this: Context,
  flags: SessionFlags & { prompt?: string },
  first?: string,
  second?: string,
): Promise<void> {
  const { cli } = this;
  // With --agent, a lone word is the prompt.
  const [agent, word] = flags.agent !== undefined && second === undefined && flags.prompt === undefined
    ? [undefined, first]
    : [first, second];
  if (agent === undefined && flags.agent === undefined) throw failure("usage", "noAgentGiven");
  if (word !== undefined && flags.prompt !== undefined) throw failure("usage", "onlyOneOf", "<prompt>, --prompt");
  const options = { ...sessionOptions(flags, agent, cli.agentArgs), prompt: word ?? flags.prompt };
  cli.progress(cli.t.starting(agent ?? flags.agent!));
  const agents = agent?.split(/[,，]\s*/).filter(Boolean) ?? [];
  if (agents.length > 1) return await startSeveral(cli, agents, options);
  const id = cli.newSessionId();
  cli.exitOnInterrupt(failure("interrupted", "stillStarting", id));
  const announce = startAnnouncer(cli, options);
  const session = await cli.client.call("start", { ...options, id, ...callerParams(cli) });
  await announce(session);
  printRemarks(cli, [session]);
  cli.print(session, () => session.id);
}

export const commands = {
  start: command({
    docs: {
      brief: "Start an agent in the background, and print the session's id",
      customUsage: [
        "<agent> [prompt] [flags] [-- AGENT ARGS]",
        "<agent>,<agent>... <prompt> [flags]",
        "shell [flags] [-- COMMAND]",
        '--agent "my-agent --stdio" [prompt] [flags]',
      ],
    },
    parameters: {
      flags: {
        prompt: option(String, "TEXT", "In place of <prompt>, for one that begins with a dash"),
        ...SESSION_FLAGS,
      },
      positional: {
        kind: "tuple",
        parameters: [AGENT, { ...positionalArg("prompt", "The first message"), optional: true }],
      },
    },
    func: start,
    takesAgentArgs: true,
    startsSession: true,
  }),
};
