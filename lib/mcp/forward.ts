import { callHost } from "../rpc/call_host.ts";
import type { Home } from "../store/home.ts";
import type { CallTool } from "./server.ts";

/** Forwards an agent's tool calls to its session's host. The id only selects the host, which checks who is calling. */
export function forwardToHost(session: { home: Home; id: string }): CallTool {
  return (name, input, signal) => callHost(session, "tool", { name, input, patienceMs: null }, signal);
}
