// Relays codex's terminal over our only connection to the server. This way the server listens on no socket, we see the
// terminal's answers, which codex reports to no other client, and the terminal cannot turn approvals off.
import * as v from "valibot";
import { messageOf } from "../../../lib/core/async.ts";
import { APPROVAL_SETTINGS, type ThreadSettings } from "../approvals/force_approvals.ts";
import type { Channel } from "../server/channel.ts";
import { Hooks, OpenedThread } from "../server/messages.ts";
import { Frame } from "../server/rpc.ts";

const OPEN_THREAD_METHOD = /^thread\/(start|resume|fork)$/;

interface RelayOptions {
  greeting: unknown;
  log(message: string): void;
  /** Called when the terminal has been given a thread to show. */
  onJoined(): void;
}

export function relay(socket: WebSocket, channel: Channel, { greeting, log, onJoined }: RelayOptions): void {
  const send = (frame: Frame): void => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
  };
  const forward = (frame: Frame): void => send(withoutDontAskAgain(frame));

  function onResponse({ id, method = "" }: Frame, response: Frame): void {
    const { result } = response;
    if (method === "hooks/list" && v.is(Hooks, result)) {
      // Hide the hooks that we manage. The terminal would stop to ask for their review, and save the result in the
      // user's config.
      const { hookStates } = channel.asking;
      for (const entry of result.data) entry.hooks = entry.hooks.filter(({ key }) => !Object.hasOwn(hookStates, key));
    }
    send({ ...response, id });
    if (!OPEN_THREAD_METHOD.test(method) || !v.is(OpenedThread, result)) return;
    if (!result.thread.ephemeral && !result.thread.parentThreadId) channel.switchToThread(result);
    onJoined();
  }

  async function receive(frame: Frame): Promise<void> {
    const { id, method } = frame;
    if (id === undefined) return;
    if (!method) return await channel.requests.answerFromTerminal(frame);
    if (method === "initialize") {
      channel.forwardToTerminal = forward;
      return send({ id, result: greeting });
    }
    // This call is not forwarded, because we share the terminal's subscription.
    if (method === "thread/unsubscribe") return send({ id, result: { status: "unsubscribed" } });
    try {
      channel.assertKeepsApprovals(frame);
    } catch (error) {
      return send({ id, error: { code: -32600, message: messageOf(error) } });
    }
    channel.rpc.request(
      withApprovalSettings(frame, channel.settings, channel.state.dir),
      (response) => onResponse(frame, response),
    );
  }

  socket.onmessage = async ({ data }) => {
    try {
      await receive(v.parse(Frame, JSON.parse(data)));
    } catch (error) {
      log(`Ignored a message from the terminal: ${messageOf(error)}`);
    }
  };
  socket.onclose = () => {
    if (channel.forwardToTerminal === forward) channel.forwardToTerminal = null;
  };
}

/** Returns the terminal's call with its approval settings replaced by CodeMonkey's. */
export function withApprovalSettings(frame: Frame, settings: ThreadSettings, dir: string): Frame {
  const { method = "", params } = frame;
  if (OPEN_THREAD_METHOD.test(method)) {
    const config = { ...params?.config as object, ...settings.config };
    // A new thread gets no `cwd`, which codex would mark as trusted in the user's config, and none of the terminal's
    // own tools, which would run unjudged. Any other thread gets the session's folder, because a thread from another
    // folder would load that folder's unchecked config.
    const place = method === "thread/start" ? { cwd: null, dynamicTools: null } : { cwd: dir };
    const sandbox = settings.sandbox && { sandbox: settings.sandbox, permissions: null };
    return { ...frame, params: { ...params, ...APPROVAL_SETTINGS, config, ...place, ...sandbox } };
  }
  const given = Object.entries(APPROVAL_SETTINGS).filter(([key]) => method === "turn/start" || params?.[key]);
  return given.length ? { ...frame, params: { ...params, ...Object.fromEntries(given) } } : frame;
}

/**
 * Removes "Don't ask again" from a command request, since it would write a rule for our no-op into the user's files.
 */
function withoutDontAskAgain(frame: Frame): Frame {
  const { method, params } = frame;
  if (method !== "item/commandExecution/requestApproval") return frame;
  const offer = { availableDecisions: ["accept", "cancel"], proposedExecpolicyAmendment: null };
  return { ...frame, params: { ...params, ...offer } };
}
