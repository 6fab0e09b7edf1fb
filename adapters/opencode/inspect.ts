// Checks opencode's login and lists and reads its conversations, without a session.
import * as v from "valibot";
import { randomHex } from "../../lib/core/ids.ts";
import type { Conversation } from "../../lib/protocol/agents.ts";
import type { EarlierMessage, ProgramContext, Readiness } from "../contract.ts";
import { isoTime } from "../iso_time.ts";
import { whileRunning } from "../program.ts";
import { clientEnv } from "./environment.ts";
import { Messages, Providers, Sessions } from "./messages.ts";
import { NO_EXTERNAL_SKILLS, NO_PROJECT_CONFIG } from "./project/untrusted.ts";
import { startServer } from "./server.ts";

/** Starts a server for one call. The project's config is not loaded, because nobody has been asked to trust it here. */
async function getFromNewServer(context: ProgramContext, path: string): Promise<unknown> {
  const env = { ...clientEnv(context.env, randomHex(48)), ...NO_PROJECT_CONFIG, ...NO_EXTERNAL_SKILLS };
  const server = await startServer(context, [], env);
  return await whileRunning(server, server.api.get(path));
}

/** opencode lists only the providers that it can access, so any provider counts as a login. */
export async function check(context: ProgramContext): Promise<Readiness> {
  const { providers } = v.parse(Providers, await getFromNewServer(context, "/config/providers"));
  return { loggedIn: providers.length > 0, detail: providers.map(({ id }) => id).join(", ") };
}

export async function conversations(context: ProgramContext): Promise<Conversation[]> {
  const sessions = v.parse(
    Sessions,
    await getFromNewServer(context, `/session?roots=true&directory=${encodeURIComponent(context.dir)}`),
  );
  return sessions.map(({ id, title, directory, time }) => ({
    id,
    title,
    dir: directory,
    updatedAt: isoTime(time.updated),
  }));
}

export async function messages(context: ProgramContext, conversation: string): Promise<EarlierMessage[]> {
  const all = v.parse(
    Messages,
    await getFromNewServer(context, `/session/${encodeURIComponent(conversation)}/message`),
  );
  return all.map(({ info, parts }) => ({
    role: info.role === "user" ? "user" : "assistant",
    // A synthetic part is one that opencode has added, such as the content of a mentioned file.
    text: parts.filter(({ type, synthetic }) => type === "text" && !synthetic).map(({ text }) => text).join("\n"),
  }));
}
