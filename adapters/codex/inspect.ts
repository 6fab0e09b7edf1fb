// Checks codex's login and lists and reads its conversations, without a session.
import * as v from "valibot";
import { isSessionId } from "../../lib/core/ids.ts";
import type { Conversation } from "../../lib/protocol/agents.ts";
import type { EarlierMessage, ProgramContext, Readiness } from "../contract.ts";
import { fieldsOf, firstString } from "../fields.ts";
import { isoTime } from "../iso_time.ts";
import { whileRunning } from "../program.ts";
import { readArgs } from "./args.ts";
import { folderTrustFlags } from "./project/trust.ts";
import { Threads, ThreadWithTurns } from "./server/messages.ts";
import { type Server, startServer } from "./server/server.ts";

const MAX_LISTED = 100;

/** Starts a server without the project's config, since neither the login nor the conversation list depends on it. */
function startUntrustedServer(context: ProgramContext): Promise<Server> {
  return startServer(context, [
    ...readArgs(context.command.slice(1)).rest,
    ...folderTrustFlags(context.dir, "untrusted"),
  ]);
}

export async function check(context: ProgramContext): Promise<Readiness> {
  return (await startUntrustedServer(context)).readiness;
}

export async function conversations(context: ProgramContext): Promise<Conversation[]> {
  const server = await startUntrustedServer(context);
  const filter = {
    cwd: context.dir,
    limit: MAX_LISTED,
    sortKey: "updated_at",
    modelProviders: [],
    sourceKinds: ["cli", "vscode", "exec", "appServer"],
  };
  const { data } = v.parse(Threads, await whileRunning(server, server.rpc.call("thread/list", filter)));
  return data.map(({ id, name, preview, cwd, updatedAt }) => ({
    id,
    // A name that is a session id is not a title. We set it only so that a terminal could attach to the thread.
    title: name && !isSessionId(name) ? name : preview || null,
    dir: cwd,
    updatedAt: isoTime(updatedAt * 1000),
  }));
}

export async function messages(context: ProgramContext, threadId: string): Promise<EarlierMessage[]> {
  const server = await startUntrustedServer(context);
  const answer = await whileRunning(server, server.rpc.call("thread/read", { threadId, includeTurns: true }));
  const items = v.parse(ThreadWithTurns, answer).thread.turns.flatMap(({ items }) => items);
  return items.flatMap(({ type, text, content }): EarlierMessage[] => {
    if (type === "agentMessage") return [{ role: "assistant", text: text ?? "" }];
    const parts = [content].flat().flatMap((part) => firstString(fieldsOf(part).text) ?? []);
    return type === "userMessage" ? [{ role: "user", text: parts.join("\n") }] : [];
  });
}
