// Turns a conversation that was begun in the agent itself into a session.
import { canonicalName } from "../../../adapters/registry.ts";
import { resolveConfig } from "../../config/resolve.ts";
import type { Config } from "../../config/schema.ts";
import { KeyedQueue } from "../../core/async.ts";
import { failure } from "../../i18n/failure.ts";
import { notice } from "../../i18n/notice.ts";
import type { Call, Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { StartedSession } from "../../protocol/results.ts";
import type { Home } from "../../store/home.ts";
import { agentNames, resolveAgent } from "../agents/configured_agent.ts";
import { conversationsOf, messagesOf } from "../agents/doctor.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { requireDir } from "./launch.ts";
import { resume } from "./resume.ts";
import { start } from "./start.ts";

type Wanted = Params<DaemonApi, "resumeConversation">;

/** Asks all agents at once, and takes the first that has the conversation. One that cannot answer does not have it. */
function agentWith(home: Home, config: Config, { conversation, dir, env }: Wanted): Promise<string> {
  return Promise.any(
    agentNames(config).map(async (agent) => {
      const { conversations } = await conversationsOf(home, { agent, cwd: dir, env });
      return conversations?.some(({ id }) => id === conversation) ? agent : Promise.reject();
    }),
  ).catch(() => Promise.reject(failure("not_found", "noAgentHasConversation", conversation, dir)));
}

/** The calls for one conversation run in turn, so that a second one finds the session of the first. */
const calls = new KeyedQueue();

export function resumeConversation(sessions: Sessions, params: Wanted, call: Call): Promise<StartedSession> {
  return calls.run(params.conversation, () => findOrStart(sessions, params, call));
}

async function findOrStart(sessions: Sessions, params: Wanted, call: Call): Promise<StartedSession> {
  const { home } = sessions;
  const { conversation: id, agent: named, ...options } = { ...params, dir: requireDir(params.dir) };
  const { dir, env } = options;
  // Two sessions must not write to one conversation. A live one is found first.
  const own = [...await sessions.ended(), ...await sessions.live()].findLast(({ session }) =>
    session.agentSessionId === id && (named === undefined || session.agent === canonicalName(named))
  );
  if (own) return await resume(sessions, { ...options, session: own.session.id }, call);

  const { config } = resolveConfig(home, dir);
  // The agent keeps the conversation for this folder, where the work so far is too.
  if ((options.permissionMode ?? config.permission.mode) === "auto") {
    throw failure("usage", "conversationHasNoWorktree");
  }
  const agent = named === undefined ? await agentWith(home, config, { ...params, dir }) : canonicalName(named);
  const { adapter, defaultMode } = resolveAgent(config, agent);
  // Only the protocol replays a conversation.
  const mode = !adapter.messages && adapter.modes.native ? "native" : defaultMode;
  if (!adapter.modes[mode]?.resume) throw failure("not_found", "conversationNotLoaded", agent, id);
  const place = { agent, cwd: dir, env };
  const messages = await messagesOf(home, place, id).catch(async (error) => {
    // Agents answer an unknown id with errors that do not say so.
    const isListed = (await conversationsOf(home, place)).conversations?.some((listed) => listed.id === id);
    throw isListed ? error : failure("not_found", "conversationNotLoaded", agent, id);
  });
  const conversation = { id, messages };
  const session = await start(sessions, { ...options, agent, mode, sandbox: "none" }, call, { conversation });
  return { ...session, notices: [notice("conversationResumed", session.id, agent, dir), ...session.notices] };
}
