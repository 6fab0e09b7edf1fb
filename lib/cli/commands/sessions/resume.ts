import type { Budget } from "../../../core/session/budget.ts";
import type { PermissionMode } from "../../../core/session/permission_mode.ts";
import { budgetOf } from "../../../core/session/spending.ts";
import { Failure, failure } from "../../../i18n/failure.ts";
import type { StartedSession } from "../../../protocol/results.ts";
import { callerParams } from "../../caller.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, BUDGET_FLAGS, option, PERMISSION_FLAGS, positionalArg } from "../../parsing/parameters.ts";
import { type PermissionFlags, permissionModeOf } from "../../parsing/session_flags.ts";

/** Agents' ids are long. Asking every agent about a mistyped name would only delay the error. */
const CONVERSATION_ID = /^(?!cm_)(?=.*\d)\w[\w.:-]{15,}$/;

/**
 * Resumes all orphaned sessions, oldest first. They are resumed one at a time because agents are expensive to start. If
 * one fails, the others are still resumed.
 */
async function resumeOrphans(cli: Cli, permissionMode?: PermissionMode): Promise<void> {
  const orphans = (await cli.client.call("history", {})).filter(({ state }) => state === "orphaned");
  const results: unknown[] = [];
  for (const { id } of orphans) {
    try {
      const session = await cli.client.call("resume", {
        session: id,
        implied: true,
        permissionMode,
        ...callerParams(cli),
      });
      results.push(session);
      cli.printNotices(session.notices);
      if (!cli.json) cli.write(`${id}\n`);
    } catch (cause) {
      const error = Failure.from(cause);
      if (error.is("wouldRunAgain")) {
        results.push({ id, skipped: error.message });
        cli.note(error.translate(cli.t));
        continue;
      }
      results.push({ id, error: error.toJSON() });
      cli.note(`codemonkey: ${id}: ${error.translate(cli.t)}`);
      cli.exitCode ||= error.wire.data.exitCode;
    }
  }
  cli.print(results, () => orphans.length ? "" : cli.t.noOrphans);
}

/** Resumes a session, or else one of an agent's own conversations in this folder. */
async function resumeOne(
  cli: Cli,
  selector: string,
  { agent, ...given }: Budget & { agent?: string; permissionMode?: PermissionMode },
): Promise<StartedSession> {
  const options = { ...given, ...callerParams(cli) };
  try {
    return await cli.client.call("resume", { session: selector, ...options });
  } catch (error) {
    const mayBeConversation = agent === undefined ? CONVERSATION_ID.test(selector) : /^\w[\w.:-]*$/.test(selector);
    if (!Failure.from(error).is("noSuchSession") || !mayBeConversation) throw error;
    const conversation = { id: cli.newSessionId(), conversation: selector, agent, dir: Deno.cwd() };
    return await cli.client.call("resumeConversation", { ...conversation, ...options });
  }
}

async function resume(
  this: Context,
  { all, agent, ...flags }: PermissionFlags & Budget & { all?: boolean; agent?: string },
  selector?: string,
): Promise<void> {
  const { cli } = this;
  if (Boolean(all) === (selector !== undefined)) throw failure("usage", "onlyOneOf", "<id>, --all");
  const forOne = agent !== undefined ? "--agent" : flags.maxCost ? "--max-cost" : flags.maxTokens && "--max-tokens";
  if (all && forOne) throw failure("usage", "onlyOneOf", `--all, ${forOne}`);
  const permissionMode = permissionModeOf(flags);
  cli.exitOnInterrupt();
  if (selector === undefined) return await resumeOrphans(cli, permissionMode);
  const session = await resumeOne(cli, selector, { agent, permissionMode, ...budgetOf(flags) });
  cli.printNotices(session.notices);
  cli.print(session, () => session.id);
}

export const commands = {
  resume: command({
    docs: { brief: "Resume an ended or orphaned session, or a conversation begun in an agent itself" },
    parameters: {
      flags: {
        all: booleanFlag("Every orphaned session"),
        agent: option(String, "NAME", "The agent whose conversation it is (default: ask them all)"),
        ...PERMISSION_FLAGS,
        ...BUDGET_FLAGS,
      },
      positional: {
        kind: "tuple",
        parameters: [{ ...positionalArg("id", 'A session, or a conversation from "history --agent"'), optional: true }],
      },
    },
    func: resume,
    completesEndedSessions: true,
  }),
};
