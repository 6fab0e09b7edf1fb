// The tool definitions that a model sees. All of this text is sent with every call that an agent makes to its model.
import * as v from "valibot";
import { MAX_CONTEXT_LINES, MAX_DEBOUNCE_SECONDS } from "../core/session/job.ts";
import { PERMISSION_MODES } from "../core/session/permission_mode.ts";
import type { ToolName } from "../core/tool_names.ts";

function described<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>> {
  return v.pipe(schema, v.description(description));
}

const text = (description: string): v.GenericSchema<string> => described(v.string(), description);
const nonEmptyText = v.pipe(v.string(), v.minLength(1));
const command = text("A bash command line. Keep it in the foreground: no & or nohup.");
const label = v.optional(text("A short name for it"));
const lineCount = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(MAX_CONTEXT_LINES));
const debounceSeconds = v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_DEBOUNCE_SECONDS));
const child = text("The id that SessionStart returned");

export const INSTRUCTIONS = "Run long commands, and other agents, in the background. You are woken by a message when " +
  "there is something to report, so never poll or sleep: go on with other work, or end your turn.";

export const TOOLS = {
  Monitor: {
    description: "Run a shell command in the background, and be woken with the lines of its stdout that match, and " +
      "when it ends. For logs, servers and watchers. Returns at once. Do not poll or sleep: go on, or end your turn. " +
      "Add 2>&1 to match stderr, and make filters line-buffered (grep --line-buffered, python -u).",
    input: v.strictObject({
      command,
      regex: v.optional(text("RE2 syntax. Default: every line. Keep it narrow: floods are cut.")),
      regexFlags: v.optional(text("i ignores case"), ""),
      before: v.optional(described(lineCount, "Lines of context before a match"), 0),
      after: v.optional(described(lineCount, "Lines of context after a match"), 0),
      debounceSeconds: v.optional(described(debounceSeconds, "Gather matches until they pause for this long"), 0),
      label,
      triggerTurn: v.optional(described(v.boolean(), "false only records the matches. Its end still wakes you."), true),
    }),
  },
  Background: {
    description: "Run a shell command in the background, and be woken when it ends, with its exit code, last lines " +
      "and log. For builds and test runs. Returns at once. Do not poll or sleep: go on, or end your turn.",
    input: v.strictObject({ command, label }),
  },
  MonitorList: {
    description: "List this session's Monitor and Background jobs. Do not poll with it: you will be notified.",
    input: v.strictObject({}),
  },
  MonitorStop: {
    description: "Stop a Monitor or Background job.",
    input: v.strictObject({ id: text("Such as mon_1 or bg_1") }),
  },
  SessionStart: {
    description: "Hand a task to another coding agent, in a child session, and be woken with its answer. It knows " +
      "nothing of your conversation, and it ends when your session does. Do not poll or sleep: go on, or end your turn.",
    input: v.strictObject({
      agent: text("Such as claude, codex, opencode, gemini or qwen"),
      prompt: nonEmptyText,
      worktree: v.optional(
        described(
          v.boolean(),
          "Work on a git branch of its own, from your last commit. Otherwise it shares your folder.",
        ),
        false,
      ),
      permissionMode: v.optional(described(v.picklist(PERMISSION_MODES), "Default: yours. It cannot be wider.")),
      // The name follows --model on a command line, where some agents would parse "--yolo" as a separate flag.
      model: v.optional(v.pipe(v.string(), v.regex(/^[^-]/, "A model's name does not begin with a dash"))),
    }),
  },
  SessionSend: {
    description: "Send a message to a child session, and be woken with its answer. Do not poll. " +
      "Its approvals and questions are for the user alone.",
    input: v.strictObject({ id: child, message: nonEmptyText }),
  },
  SessionRead: {
    description: "Read a child session's last answer, its summary, or its diff. Do not poll with it.",
    input: v.strictObject({ id: child, what: v.optional(v.picklist(["answer", "summary", "diff"]), "answer") }),
  },
  SessionList: {
    description: "List the child sessions that you have started. Do not poll with it.",
    input: v.strictObject({}),
  },
  SessionStop: {
    description: "End a child session. Its work is kept: in a worktree, as a commit on its branch.",
    input: v.strictObject({ id: child }),
  },
} satisfies Record<ToolName, { description: string; input: v.GenericSchema }>;

export type Input<Name extends ToolName> = v.InferOutput<(typeof TOOLS)[Name]["input"]>;
