// Implements the MCP server's tools inside the host, and builds their replies.
import * as v from "valibot";
import { messageOf, settlesWithin } from "../../core/async.ts";
import type { Job, JobSpec } from "../../core/session/job.ts";
import { clip } from "../../core/text/escape.ts";
import { TOOL_NAMES, type ToolName } from "../../core/tool_names.ts";
import { failure } from "../../i18n/failure.ts";
import { type Input, TOOLS } from "../../mcp/tools.ts";
import { idAndTime, textElement } from "../../monitor/agent_message.ts";
import type { ToolCall } from "../../protocol/host_methods.ts";
import type { HostedSession } from "../hosted_session.ts";
import type { BackgroundWork } from "./background.ts";
import { describeChild, readChild } from "./read_child.ts";

const COMMAND_SHOWN = 200;
const NO_POLLING = "Do not poll or sleep: go on with other work, or end your turn.";
const ONE_SHOT_ADVICE =
  "This is a one-shot run: it ends only when your jobs have ended or been stopped, and your children " +
  "have answered. Stop any job that would run for ever before you finish.";
const STILL_WAITING = `This still waits for the user's approval, or is starting. Do not call it again. ` +
  `You will be woken with the outcome. ${NO_POLLING}`;

interface ToolContext {
  session: HostedSession;
  background: BackgroundWork;
  signal: AbortSignal;
}

function waitingAdvice({ spec: { run } }: HostedSession): string {
  return run && !run.lasting ? `${NO_POLLING} ${ONE_SHOT_ADVICE}` : NO_POLLING;
}

function describeJob({ id, state, exitCode, signal, label, command, log }: Job): string {
  return JSON.stringify({ id, state, exitCode, signal, label, command: clip(command, COMMAND_SHOWN), log });
}

async function startJob(spec: JobSpec, { session, background, signal }: ToolContext): Promise<string> {
  const { id, watch, triggerTurn, log } = await background.jobs.start(spec, session.agentActor, { signal });
  const wakeAdvice = triggerTurn
    ? `You will be woken ${watch ? "by its matches, and " : ""}when it ends. ${waitingAdvice(session)}`
    : "Its matches are only recorded. You will be woken when it ends. Do not poll it.";
  return `Started ${id}. ${wakeAdvice} Its full log is ${log}`;
}

const HANDLERS: { [Name in ToolName]: (input: Input<Name>, call: ToolContext) => string | Promise<string> } = {
  Monitor: ({ command, label = null, triggerTurn, regex = null, ...watch }, call) =>
    startJob({ command, label, triggerTurn, watch: { regex, ...watch } }, call),
  Background: ({ command, label = null }, call) => startJob({ command, label, triggerTurn: true, watch: null }, call),
  MonitorList: (_, { background }) => background.jobs.list().map(describeJob).join("\n") || "No jobs.",
  MonitorStop: async ({ id }, { background }) => describeJob(await background.jobs.stop(id)),

  async SessionStart(task, { session, background, signal }) {
    const { id, agent, dir, branch } = await background.children.start(task, signal);
    const place = branch ? `on the branch ${branch}, without your uncommitted changes` : `in ${dir}`;
    return `Started ${id}: ${agent}, ${place}. You will be woken with its answer. ${waitingAdvice(session)}`;
  },
  async SessionSend({ id, message }, { session, background }) {
    const { status } = await background.children.send(id, message);
    return `The message was ${status}. You will be woken with the answer. ${waitingAdvice(session)}`;
  },
  SessionRead: ({ id, what }, { session, background: { children }, signal }) =>
    readChild(children.client, children.requireChild(id), what, { env: session.spec.env, signal }),
  async SessionList(_, { session, background: { children: { client } } }) {
    const ids = session.journal.view.children;
    // A child that has been pruned is left out.
    const found = await Promise.allSettled(ids.map((id) => client.call("status", { session: id })));
    return found.flatMap((one) => one.status === "fulfilled" ? describeChild(one.value) : []).join("\n") ||
      "No child sessions.";
  },
  SessionStop: async ({ id }, { background }) => describeChild(await background.children.stop(id)),
};

/**
 * Runs a tool, and resolves with its reply. If that takes longer than `patienceMs`, the work continues in the
 * background and its result reaches the agent as a notification.
 */
export async function callTool(
  session: HostedSession,
  { name, input, patienceMs }: ToolCall,
  disconnected: AbortSignal,
): Promise<string> {
  if (!TOOL_NAMES.includes(name)) throw failure("usage", "badCall", `no tool "${name}"`);
  const parsed = v.safeParse(TOOLS[name].input, input);
  if (!parsed.success) {
    const problems = parsed.issues.map((issue) => `${v.getDotPath(issue) ?? "input"}: ${issue.message}`);
    throw failure("usage", "badCall", problems.join("; "));
  }
  const background = await session.openBackground();
  const cancelled = new AbortController();
  const cancel = (): void => cancelled.abort(disconnected.reason);
  disconnected.throwIfAborted();
  disconnected.addEventListener("abort", cancel);
  const reply = Promise.resolve(
    HANDLERS[name](parsed.output as never, { session, background, signal: cancelled.signal }),
  );
  if (patienceMs === null || await settlesWithin(reply, patienceMs)) return await reply;

  disconnected.removeEventListener("abort", cancel);
  background.wakeups.addWhenReady(
    reply.catch(messageOf).then((text) => ({ source: name, xml: textElement("tool-result", idAndTime(name), text) })),
  );
  return STILL_WAITING;
}
