import { failure } from "../../../i18n/failure.ts";
import { writeAll } from "../../../os/files.ts";
import { ancestryOf } from "../../../os/process/processes.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";

/**
 * An agent may start its MCP servers with an empty environment, so the session id is looked up in the ancestor
 * processes.
 */
async function mcp(this: Context): Promise<void> {
  const { home } = this.cli;
  const id = (await ancestryOf(Deno.pid)).find(({ sessionMark }) => sessionMark)?.sessionMark;
  if (!id && Deno.stdin.isTerminal()) throw failure("usage", "notInSession");
  const { serveTools } = await import("../../../mcp/server.ts");
  const { forwardToHost } = await import("../../../mcp/forward.ts");
  // MCP clients do not show why a server exited. So outside a session the server still runs, and every call fails with
  // the reason.
  const call = id ? forwardToHost({ home, id }) : () => Promise.reject(failure("usage", "notInSession"));
  await serveTools(Deno.stdin.readable, (text) => writeAll(Deno.stdout, text), call);
}

export const commands = {
  mcp: command({
    docs: { brief: "Serve jobs and child sessions to an agent over MCP; hosted agents get this automatically" },
    parameters: {},
    func: mcp,
  }),
};
