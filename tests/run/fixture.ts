import { permission } from "../adapters/acp/fixture.ts";
import { jsonLines, type Sandbox } from "../support/sandbox.ts";

export const script = (...steps) => JSON.stringify(steps);
export const HANG = { until: "cancel" };
export const LIMITED = { error: { code: 429, message: "Rate limit reached" } };

export const asks = (command: string, toolCallId = "c1") =>
  permission({ toolCallId, kind: "execute", title: command, rawInput: { command } });

export const tool = (kind: string, title: string, status = "in_progress") => (
  { update: { sessionUpdate: "tool_call", toolCallId: title, kind, title, status } }
);

/** Runs a command that streams JSON, and returns its last line with the others. */
export async function streamed(cm: Sandbox, command: string, ...args) {
  const { code, stdout, stderr } = await cm.run(command, "--json", ...args);
  const events = jsonLines(stdout);
  return { code, stderr, result: events.pop(), events };
}

/** Reads a run's events up to the first of this type. */
export async function nextOf(running, type: string) {
  for (let line; (line = await running.next());) if (JSON.parse(line).type === type) return JSON.parse(line);
  throw new Error(`the run ended before ${type}`);
}
