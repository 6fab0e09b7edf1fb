// The parameters that several methods share. The defaults are for callers without types, such as a script that uses
// HTTP.
import * as v from "valibot";
import { newSessionId, randomHex } from "../core/ids.ts";
import { MAX_SECONDS } from "../core/limits.ts";
import { PERMISSION_MODES } from "../core/session/permission_mode.ts";
import { MODES } from "../core/session/session.ts";

export const text = v.pipe(v.string(), v.excludes("\0"));
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const path = v.pipe(text, v.startsWith("/"));
export const seconds = v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_SECONDS));
export const cwd = v.optional(path, "/");
export const offset = v.optional(count, 0);
export const env = v.record(text, text);
export const permissionMode = v.picklist(PERMISSION_MODES);
export const session = v.pipe(text, v.description("A session's id, its name, or a unique prefix of its id"));
export const sessionId = v.pipe(v.string(), v.regex(/^cm_[0-9a-f]{12}$/));
/**
 * The caller picks the new session's id, so that a call that is repeated after the daemon dies finds the same session.
 */
export const newSession = v.optional(sessionId, newSessionId);
export const callId = v.optional(
  v.pipe(text, v.description("A call that is repeated with the same id takes effect once")),
  () => randomHex(16),
);
/** The server replaces the actor when the caller is not a person. */
export const actor = v.object({ by: text, frontend: text });
/** What a new host inherits from whoever starts or resumes its session. */
export const callerParams = { env, umask: count, actor };
/** The parameters of every operation on a session's work. */
export const operation = { session, callId, ...callerParams };
export const line = v.optional(
  v.pipe(text, v.nonEmpty(), v.description("In place of agent: a shell line that serves ACP")),
);

const kind = v.picklist(["image", "audio"]);
/** A file on the daemon's machine, or the file's content in base64. */
const attachment = v.union([
  v.object({ kind, path }),
  v.object({ kind, name: v.optional(text), data: v.string() }),
]);
export const attachments = v.optional(v.array(attachment));
export type AttachmentParam = v.InferOutput<typeof attachment>;

export const budget = {
  maxCost: v.optional(v.pipe(v.number(), v.finite(), v.gtValue(0), v.description("Stop at this cost, in US dollars"))),
  maxTokens: v.optional(v.pipe(count, v.minValue(1), v.description("Stop at this many tokens, of every kind"))),
};
export const outputSchema = v.optional(
  v.pipe(v.record(v.string(), v.unknown()), v.description("A JSON Schema that the final answer must be valid against")),
);
export const machine = v.optional(v.pipe(text, v.description("The other machine to do this on")));
export const remoteDir = v.optional(
  v.pipe(text, v.description("With machine: a folder there. Without it, the commit of dir is sent")),
);

export const sessionOptions = {
  machine,
  remoteDir,
  agent: v.optional(text),
  line,
  program: v.optional(text),
  dir: path,
  sandbox: v.optional(v.picklist(["none", "worktree"])),
  base: v.optional(v.pipe(text, v.description("The ref that the worktree starts from"))),
  branch: v.optional(v.pipe(text, v.description("The name of the worktree's branch, or a branch to continue"))),
  from: v.optional(v.pipe(text, v.description("The session whose present work and conversation to start with"))),
  check: v.optional(v.pipe(text, v.regex(/\S/), v.description("A command to run after each turn"))),
  attempts: v.optional(v.pipe(count, v.minValue(1), v.description("The most turns for one message, with check"))),
  permissionMode: v.optional(permissionMode),
  allow: v.optional(v.pipe(v.array(text), v.description("Command patterns to approve in this session or run"))),
  allowHosts: v.optional(v.pipe(v.array(text), v.description("Hosts that confined commands may connect to"))),
  usesBash: v.optional(
    v.pipe(
      v.literal(true),
      v.description("The agent in line runs commands with the bash on its PATH, or ACP terminals"),
    ),
  ),
  mode: v.optional(v.picklist(MODES)),
  name: v.optional(text),
  model: v.optional(text),
  prompt: v.optional(v.string()),
  attachments,
  /**
   * Makes the session a read-only review: of another session's work, of the commits since `base`, or else of the
   * uncommitted changes. `prompt` then only adds to the instructions.
   */
  review: v.optional(v.object({ base: v.optional(v.nullable(text), null), session: v.optional(session) })),
  args: v.optional(v.array(text)),
  idleTimeout: v.optional(seconds),
  toolTimeout: v.optional(seconds),
  ...budget,
};

export const runSpec = v.strictObject({
  ...sessionOptions,
  timeout: v.optional(seconds),
  fallback: v.optional(v.array(text)),
  /** A request that needs a person waits for an answer instead of being refused. */
  hold: v.optional(v.boolean()),
  /** The file that the final answer is written to. */
  output: v.optional(path),
  outputSchema,
});

/** All the options that `exec` was given. It contains no environment, so it can be stored. */
export type RunSpec = v.InferOutput<typeof runSpec>;
