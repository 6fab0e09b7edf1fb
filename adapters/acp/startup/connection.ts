// Connects the protocol to the stdin and stdout of an agent's process.
import { type AnyMessage, type ClientApp, type ClientConnection, RequestError } from "@agentclientprotocol/sdk";
import { clip } from "../../../lib/core/text/escape.ts";
import type { ProgramContext } from "../../contract.ts";
import { fieldsOf } from "../../fields.ts";
import { jsonLines, jsonLineWriter } from "../../json_lines.ts";
import type { RunningProgram, SpawnedProgram } from "../../program.ts";

export interface AgentConnection {
  program: RunningProgram;
  connection: ClientConnection;
  /** How many chunks of the agent's replies were too long to read. */
  lostMessages(): number;
}

/**
 * Yields the JSON-RPC messages and logs everything else. The SDK's own reader is not used, because it closes the
 * connection on a long line, and answers the agent's stray output with errors.
 */
async function* messagesIn(lines: AsyncGenerator<unknown>, log: ProgramContext["log"]): AsyncGenerator<AnyMessage> {
  for await (const message of lines) {
    if (fieldsOf(message).jsonrpc === "2.0") yield message as AnyMessage;
    else log(`Ignored a line that is not JSON-RPC: ${clip(JSON.stringify(message), 2000)}`);
  }
}

/** Requests that `app` has no handler for are logged and declined. */
export function connect(context: ProgramContext, program: SpawnedProgram, app: ClientApp): AgentConnection {
  const { stdin, stdout } = program.child;
  let lost = 0;
  const lines = jsonLines(stdout, context.log, (start) => {
    if (start.includes('"agent_message_chunk"')) lost++;
  });
  const connection = app.onRequest("*", ({ method }) => {
    context.log(`Declined the unknown request ${clip(method, 200)}`);
    throw RequestError.methodNotFound(method);
  }).connect({
    readable: ReadableStream.from(messagesIn(lines, context.log)),
    writable: new WritableStream({ write: jsonLineWriter(stdin).write }),
  });
  return { program, connection, lostMessages: () => lost };
}
