// What can be learnt about codex without a session.
import * as v from "valibot";
import type { Conversation, ProgramContext, Readiness } from "../contract.ts";
import { whileRunning } from "../program.ts";
import { readArgs } from "./args.ts";
import { Threads } from "./messages.ts";
import { type Server, startServer } from "./server.ts";

const LISTED = 100;
/** The name that a thread gets from us, so that a terminal can attach. */
const SESSION_ID = /^cm_[0-9a-f]{12}$/;

function start(context: ProgramContext): Promise<Server> {
  return startServer(context, readArgs(context.command.slice(1)).rest);
}

export async function check(context: ProgramContext): Promise<Readiness> {
  return (await start(context)).readiness;
}

export async function conversations(context: ProgramContext): Promise<Conversation[]> {
  const server = await start(context);
  const filter = {
    cwd: context.dir,
    limit: LISTED,
    sortKey: "updated_at",
    modelProviders: [],
    sourceKinds: ["cli", "vscode", "exec", "appServer"],
  };
  const { data } = v.parse(Threads, await whileRunning(server, server.rpc.call("thread/list", filter)));
  return data.map(({ id, name, preview, cwd, updatedAt }) => ({
    id,
    title: name && !SESSION_ID.test(name) ? name : preview || null,
    dir: cwd,
    updatedAt: new Date(updatedAt * 1000).toISOString(),
  }));
}
