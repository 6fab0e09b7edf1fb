import { actionText, hasEnded, STATE_BADGES } from "../../../core/session/session.ts";
import { clip, escapeLine } from "../../../core/text/escape.ts";
import { callerEnv } from "../../../os/self.ts";
import type { SessionStatus } from "../../../protocol/results.ts";
import { agentText, stateText } from "../../../show/machine.ts";
import { exitText, localTime } from "../../../show/session.ts";
import { checkCell, pullRequestText } from "../../../show/work.ts";
import type { Cli, Context, NoFlags } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { SESSION } from "../../parsing/parameters.ts";
import { showQuestion } from "../../show/question.ts";
import { type Cell, table } from "../../show/table.ts";

const MAX_ACTION_CHARS = 200;

function statusTable(cli: Cli, session: SessionStatus): string {
  const { t } = cli;
  const { check, merged, pullRequest } = session;
  const live = !hasEnded(session);
  const values: Partial<Record<keyof typeof t.labels, string | number | null | false>> = {
    id: session.id,
    name: session.name,
    title: session.title,
    agent: agentText(session),
    mode: session.mode,
    model: session.model,
    state: `${STATE_BADGES[session.state]} ${stateText(t, session)}`,
    phase: session.phase && t.phases[session.phase],
    turns: session.turns,
    pending: session.pending,
    queued: session.queued,
    jobs: session.jobs,
    parent: session.parent,
    error: session.error,
    stalled: session.stalled && t.stalled(session.stalled),
    permissions: session.permissionMode,
    allow: session.allow?.join(" · "),
    allowHosts: session.allowHosts?.join(" · "),
    commands: (session.confined || session.commands) &&
      t.commandPlaces(session.commands?.confined ?? 0, session.commands?.outside ?? 0),
    lastOutside: session.commands?.lastOutside.join(" · "),
    servers: session.servers?.map(({ port, url }) => `${port} → ${url}`).join(" · "),
    workspace: session.dir,
    branch: session.discarded ? t.landing.isDiscarded : session.branch,
    check: check && `${checkCell(t, check).text}: ${check.command}`,
    merged: merged && t.landing.mergedInto(merged.into ?? "HEAD", merged.commit.slice(0, 10)),
    pullRequest: pullRequest && pullRequestText(t, pullRequest),
    pid: live && t.withHost(session.pid, session.hostPid),
    started: localTime(session.startedAt),
    ended: session.endedAt && localTime(session.endedAt),
    exit: session.state === "exited" && exitText(session),
    usage: session.usage.input + session.usage.output > 0 && t.usage(session.usage),
    childUsage: session.childUsage && t.usage(session.childUsage),
    budget: session.budget && t.budget(session.budget),
    agentGrants: live && session.agentGrants.join(", "),
    unasked: session.unasked.map((action) => clip(actionText(action), MAX_ACTION_CHARS)).join(" · "),
    leftOut: session.leftOut.join(", "),
  };
  const rows = Object.entries(values).filter(([, value]) => value).map(([key, value]): Cell[] => [
    { text: t.labels[key as keyof typeof values], colour: "dim" },
    String(value),
  ]);
  return table(cli, rows);
}

async function status(this: Context, _: NoFlags, selector: string): Promise<void> {
  const { cli } = this;
  const session = await cli.client.call("status", { session: selector, env: callerEnv() });
  const more: string[] = [];
  if (session.saved) {
    more.push(
      (await import("../../../show/worktree.ts")).savedWorktreeLines(cli.t, session).map(escapeLine).join("\n"),
    );
  }
  if (session.pending && !cli.json) {
    const { showRequest } = await import("../../show/request.ts");
    for (const request of await cli.client.call("perms", { session: session.id })) more.push(showRequest(cli, request));
  }
  if (session.question) {
    const hint = (session.question.needsKeys ? cli.t.keysHint : cli.t.answerHint)(session.id);
    more.push(`${showQuestion(cli, session.question)}\n${hint}`);
  }
  cli.print(session, () => [statusTable(cli, session), ...more].filter(Boolean).join("\n\n"));
}

export const commands = {
  status: command({
    docs: { brief: "Show one session, with its question and pending requests" },
    parameters: { positional: SESSION },
    func: status,
    completesEndedSessions: true,
  }),
};
