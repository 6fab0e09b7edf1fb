// The protocol of Slack's Socket Mode, a WebSocket that delivers events and taps.
import * as v from "valibot";
import { PlatformError, readJson } from "../transport/http.ts";
import type { ProblemTracker } from "../transport/problems.ts";
import type { SocketProtocol } from "../transport/socket.ts";
import type { Api } from "./api.ts";

const PING_EVERY_MS = 10_000;

const Frame = v.object({
  type: v.string(),
  envelope_id: v.optional(v.string()),
  payload: v.optional(v.unknown()),
  reason: v.optional(v.string()),
  num_connections: v.optional(v.number(), 1),
});

/** `receive` gets each event's payload, and the bot's own user id. */
export function socketModeProtocol(
  api: Api,
  problems: ProblemTracker,
  receive: (payload: unknown, bot: string) => void,
): SocketProtocol {
  let bot = "";
  let isFirstConnection = true;
  return {
    async address() {
      // This also checks the bot token, which the connection itself does not use.
      bot ||= await api.userId();
      return await api.socketAddress();
    },
    received(text, link) {
      const frame = readJson(Frame, text);
      if (!frame) throw new Error("it is not a Socket Mode frame");
      const { type, envelope_id, payload, reason, num_connections: connections } = frame;
      if (type === "hello") {
        // On a reconnect, Slack may still be counting our own last connection.
        if (connections <= 1) problems.clear("receive");
        else if (isFirstConnection) {
          problems.record("receive", new PlatformError("shared-events", `the app has ${connections} connections`));
        }
        isFirstConnection = false;
        link.keepAlive(PING_EVERY_MS);
        link.ready();
      } else if (type === "disconnect") {
        link.reconnect(
          reason === "link_disabled" ? new PlatformError(reason, "Socket Mode was switched off") : undefined,
        );
      } else if (envelope_id) {
        receive(payload, bot);
        link.send({ envelope_id });
      }
    },
  };
}
