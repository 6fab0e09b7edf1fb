// The methods that start, talk to and end sessions.
import * as v from "valibot";
import type { Job } from "../../core/session/job.ts";
import { MODES, type Session } from "../../core/session/session.ts";
import type { Notice } from "../../i18n/notice.ts";
import { method, typed } from "../method.ts";
import {
  actor,
  attachments,
  budget,
  callerParams,
  callId,
  count,
  newSession,
  outputSchema,
  path,
  permissionMode,
  seconds,
  session,
  sessionOptions,
  text,
} from "../params.ts";
import type { AbortResult, QueuedMessage, Receipt, StartedSession } from "../results.ts";

export const sessionMethods = {
  /** If an agent calls this, the handler refuses to give it more than the config or its own session allows. */
  start: method({
    summary: "Start an agent, and answer once it is ready",
    params: v.object({
      id: newSession,
      ...sessionOptions,
      /** Overrides the terminal size in the config, for a caller that will show the terminal. */
      size: v.optional(v.object({
        cols: v.pipe(count, v.minValue(20), v.maxValue(1000)),
        rows: v.pipe(count, v.minValue(5), v.maxValue(500)),
      })),
      /**
       * Makes the session a run, which lasts only while a `hold` call is open. Its worktree starts with the work of
       * the session `after`. `takesOver` means that this was an earlier attempt at the same run.
       */
      run: v.optional(v.object({
        timeout: seconds,
        unattended: v.boolean(),
        endsOnLimit: v.boolean(),
        after: v.optional(session),
        takesOver: v.optional(v.boolean()),
        /** Nobody waits for the result, so its end is notified. */
        inBackground: v.optional(v.boolean()),
        outputInodes: v.optional(v.array(v.number())),
        outputSchema,
      })),
      ...callerParams,
    }),
    result: typed<StartedSession>(),
    access: "anyone",
    reads: false,
    commands: ["start"],
  }),
  startChild: method({
    summary: "Start a child session, once the parent session's policy has approved it",
    params: v.object({
      id: newSession,
      parent: session,
      agent: text,
      mode: v.picklist(MODES),
      permissionMode,
      model: v.optional(text),
      prompt: v.string(),
      worktree: v.boolean(),
      unattended: v.boolean(),
      ...callerParams,
    }),
    result: typed<StartedSession>(),
    access: "host",
    reads: false,
  }),
  /**
   * `implied` means that the user did not explicitly ask to resume this session, so a `shell` command is not run again.
   */
  resume: method({
    summary: "Resume an ended session",
    params: v.object({
      session,
      implied: v.optional(v.boolean()),
      permissionMode: v.optional(permissionMode),
      ...budget,
      ...callerParams,
    }),
    result: typed<StartedSession>(),
    nameInRefusal: ({ permissionMode, maxCost }) =>
      `resume --${permissionMode ?? (maxCost ? "max-cost" : "max-tokens")}`,
    access: ({ permissionMode, maxCost, maxTokens }) => permissionMode || maxCost || maxTokens ? "person" : "anyone",
    reads: false,
    commands: ["resume"],
  }),
  /** Without `agent`, every installed agent is asked whether the conversation is one of its own in `dir`. */
  resumeConversation: method({
    summary: "Continue a conversation that was begun in the agent itself, as a session",
    params: v.object({
      id: newSession,
      conversation: v.pipe(text, v.regex(/^\w[\w.:-]*$/)),
      agent: v.optional(text),
      dir: path,
      permissionMode: v.optional(permissionMode),
      ...budget,
      ...callerParams,
    }),
    result: typed<StartedSession>(),
    nameInRefusal: () => "resume",
    access: "person",
    reads: false,
  }),
  /** The handler refuses a message from a session to one with wider permissions. */
  say: method({
    summary: "Send a message, or answer the agent's question",
    params: v.object({
      session,
      callId,
      text: v.string(),
      attachments,
      /** The message joins the running turn if the agent can take that, and otherwise interrupts it. */
      now: v.optional(v.boolean()),
      ...callerParams,
    }),
    result: typed<Receipt & { notices: Notice[] }>(),
    access: "anyone",
    reads: false,
    commands: ["say"],
  }),
  queued: method({
    summary: "List the messages that wait for their turn",
    params: v.object({ session }),
    result: typed<QueuedMessage[]>(),
    access: "anyone",
    reads: true,
    commands: ["queued"],
  }),
  withdraw: method({
    summary: "Take back a message that waits for its turn, by default the last",
    params: v.object({ session, callId, actor, turnId: v.optional(text) }),
    result: typed<QueuedMessage>(),
    access: "person",
    reads: false,
    commands: ["withdraw"],
  }),
  keys: method({
    summary: "Type into a session's terminal",
    params: v.object({ session, callId, actor, keys: v.array(v.string()) }),
    result: typed<{ sessionId: string; screen: string }>(),
    access: "person",
    reads: false,
    commands: ["keys"],
  }),
  configure: method({
    summary: "Change one of the agent's own settings, or its mode if the key is null",
    params: v.object({ session, callId, actor, key: v.nullable(text), value: text }),
    result: typed<{ sessionId: string; key: string; value: string }>(),
    nameInRefusal: ({ key }) => key === null ? "set-mode" : "set",
    access: "person",
    reads: false,
    commands: ["set", "set-mode"],
  }),
  abort: method({
    summary: "Interrupt the turn, and reject its requests",
    params: v.object({ session, callId, actor }),
    result: typed<AbortResult>(),
    access: "anyone",
    reads: false,
    commands: ["abort"],
  }),
  kill: method({
    summary: "End a session and all its processes",
    params: v.object({ session }),
    result: typed<Session>(),
    access: "anyone",
    reads: false,
    commands: ["kill"],
  }),
  /** If an agent calls this, its session's policy judges the command first, and the call waits for the decision. */
  startJob: method({
    summary: "Run a command beside the agent",
    params: v.object({
      session,
      callId,
      actor,
      command: v.string(),
      label: v.optional(v.nullable(v.string()), null),
      /** Null for a background job, which reports only its end. */
      watch: v.optional(
        v.nullable(v.object({
          regex: v.optional(v.nullable(v.string()), null),
          regexFlags: v.optional(text, ""),
          before: v.optional(count, 0),
          after: v.optional(count, 0),
          debounceSeconds: v.optional(seconds, 0),
        })),
        null,
      ),
      triggerTurn: v.optional(v.boolean(), true),
    }),
    result: typed<Job>(),
    access: "own-session",
    reads: false,
    commands: ["monitor", "background"],
  }),
  stopJob: method({
    summary: "Stop a job, and answer once it has ended",
    params: v.object({ session, job: text }),
    result: typed<Job>(),
    access: "own-session",
    reads: false,
  }),
};
