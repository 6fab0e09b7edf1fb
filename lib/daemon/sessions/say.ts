import { resolveConfig } from "../../config/resolve.ts";
import { hasEnded } from "../../core/session/session.ts";
import { isPerson, requireCanMessage } from "../../protocol/access.ts";
import type { Call, Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import { resolveAgent } from "../agents/configured_agent.ts";
import { changeSession } from "../hosts/forward.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { checkMessage, stageAttachments } from "./check_message.ts";
import { resume } from "./resume.ts";

/** Sends a message. A session that has ended is resumed first. */
export async function say(
  sessions: Sessions,
  params: Params<DaemonApi, "say">,
  call: Call,
  { answersNothing }: { answersNothing?: true } = {},
): Promise<Result<DaemonApi, "say">> {
  const { text, callId, env, umask, actor, now } = params;
  checkMessage(text);
  using files = stageAttachments(sessions.home, params.attachments);
  const { attachments } = files;
  const { view: { session, launch }, link } = await sessions.find(params.session);
  if (!isPerson(call.caller)) {
    const { adapter } = resolveAgent(resolveConfig(sessions.home, session.project).config, session.agent, launch);
    requireCanMessage(call.caller, session, { isJudged: Boolean(adapter.modes[session.mode]?.approvals) });
  }
  const { notices = [] } = hasEnded(session) || link?.closeError
    ? await resume(sessions, { session: session.id, implied: true, env, umask, actor }, call)
    : {};
  const found = await sessions.find(session.id);
  return {
    ...await changeSession(
      found,
      (host) => host.call("say", { text, attachments, callId, actor, answersNothing, now }, call.signal),
    ),
    notices,
  };
}
