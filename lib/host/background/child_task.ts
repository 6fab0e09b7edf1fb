// Validates the task for a child session before a person is asked to approve it, and builds the child's messages.
import type { Client } from "../../client/client.ts";
import { isWider, type PermissionMode } from "../../core/session/permission_mode.ts";
import type { Mode, Session } from "../../core/session/session.ts";
import { escapeMentions } from "../../core/text/fence.ts";
import { failure } from "../../i18n/failure.ts";
import type { Input } from "../../mcp/tools.ts";
import { loadView } from "../../store/meta.ts";
import type { SessionContext } from "../session_context.ts";

/** A child session may start children of its own, but those may not. */
const MAX_DEPTH = 2;
/** The request shows the whole task, so the task must be short enough for a person to read. */
const MAX_TASK_LENGTH = 100_000;

export type Task = Input<"SessionStart">;

/**
 * Builds a message from a parent to its child. The added first line stops the text from being taken as a slash command
 * or shell command, which would run without a request.
 */
export function messageFromParent({ id, agent }: Session, text: string): string {
  if (text.length > MAX_TASK_LENGTH) throw failure("usage", "taskTooLong", MAX_TASK_LENGTH);
  return `From the agent that started this session, ${agent} in ${id}. Your last message goes back to it.\n` +
    escapeMentions(text);
}

function depthOf({ home, journal }: SessionContext): number {
  let depth = 0;
  for (let id = journal.view.session.parent; id; id = loadView(home.session(id))?.session.parent ?? null) depth++;
  return depth;
}

/** Returns the mode and permission mode for the child. Throws if such a child cannot be started. */
export async function childModesFor(
  session: SessionContext,
  client: Client,
  task: Task,
): Promise<{ mode: Mode; permissionMode: PermissionMode }> {
  const { project, permissionMode: own, confined } = session.journal.view.session;
  const { permissionMode = own } = task;
  if (isWider(permissionMode, own)) throw failure("usage", "childTooWide", permissionMode, own);
  if (depthOf(session) >= MAX_DEPTH) throw failure("failed", "childTooDeep", MAX_DEPTH);
  const adapters = await client.call("adapters", { cwd: project, env: session.spec.env });
  // Only agents that ask for approval can be used. No policy could limit any other to its parent's permissions.
  const usable = adapters.map((adapter) => ({
    ...adapter,
    mode: adapter.modes.native ? "native" : adapter.defaultMode,
  }))
    .filter(({ path, modes, mode }) => path && modes[mode as Mode]?.[confined ? "auto" : "approvals"]);
  const mode = usable.find(({ name }) => name === task.agent)?.mode as Mode | undefined;
  if (!mode) throw failure("usage", "noSuchChildAgent", task.agent, usable.map(({ name }) => name).join(", "));
  return { mode, permissionMode };
}
