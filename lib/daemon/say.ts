import { hasEnded } from "../core/session.ts";
import type { Params, Result } from "../rpc/connection.ts";
import type { DaemonApi } from "../rpc/daemon_api.ts";
import type { Caller } from "../rpc/server.ts";
import { checkedAttachments, checkMessage } from "./check_message.ts";
import { change } from "./forward.ts";
import { resume } from "./resume.ts";
import type { Sessions } from "./sessions.ts";

/** Sends a message. A session that has ended is resumed first. */
export async function say(
  sessions: Sessions,
  params: Params<DaemonApi, "say">,
  caller: Caller,
): Promise<Result<DaemonApi, "say">> {
  const { text, callId, actor } = params;
  checkMessage(text);
  const attachments = checkedAttachments(params.attachments);
  const { view: { session }, link } = await sessions.find(params.session);
  const { notices = [] } = hasEnded(session) || link?.waitsForRoom
    ? await resume(sessions, { ...params, session: session.id }, caller, { implied: true })
    : {};
  const found = await sessions.find(session.id);
  return {
    ...await change(found, (host) => host.call("say", { text, attachments, callId, actor }, caller.signal)),
    notices,
  };
}
