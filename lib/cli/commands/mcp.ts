import { callHost } from "../../client/host.ts";
import { failure } from "../../i18n/failure.ts";
import { serveTools } from "../../mcp/server.ts";
import { ancestryOf } from "../../os/processes.ts";
import type { Context } from "../cli.ts";

/** An agent can start its servers with an empty environment, so the session is looked for among the ancestors. */
export default async function mcp(this: Context): Promise<void> {
  const { home } = this.cli.client;
  const id = (await ancestryOf(Deno.pid)).find(({ sessionMark }) => sessionMark)?.sessionMark;
  if (!id && Deno.stdin.isTerminal()) throw failure("usage", "notInSession");
  // A client shows nothing of why a server has exited, so outside a session each call gets the reason.
  await serveTools((name, input, signal) =>
    id
      ? callHost({ home, id }, "tool", { name, input, patienceMs: null }, signal)
      : Promise.reject(failure("usage", "notInSession"))
  );
}
