// Translates codex's requests into actions and questions, each with the responses that answer it.
import { type Action, BLANK_ACTION, type Question } from "../../../lib/core/session/session.ts";
import type { AgentConfinement } from "../../contract.ts";
import { fieldsOf } from "../../fields.ts";
import { diffOf, pathsOf } from "../server/changes.ts";
import type { Change, Field, Request, RequestParams } from "../server/messages.ts";
import { unwrapShellLine } from "./shell_line.ts";

const NOT_CONFINABLE = "This cannot run confined. Use the default shell, and give apply_patch a call of its own.";

interface ApprovalPrompt {
  action: Action;
  allow: object;
  refusal: object;
  /** Interprets an answer that was given in codex's terminal. */
  parseAnswer(result: unknown): { allowed: boolean; grants?: string[] };
}

interface QuestionPrompt {
  questions: Omit<Question, "id">[];
  reply(answers: string[][]): object;
  refusal: object;
  parseAnswers(result: unknown): (string[] | null)[];
}

export type Prompt = ApprovalPrompt | QuestionPrompt;

interface PromptContext {
  dir: string;
  confinement?: AgentConfinement | null;
  /** Looks up a patch's changes. A request about a patch carries only the id of the item that announced it. */
  changesOf(threadId: string, itemId: string): Change[];
  currentText(path: string): string | null;
}

export function promptOf({ method, params }: Request, context: PromptContext): Prompt {
  switch (method) {
    case "item/commandExecution/requestApproval": {
      const action = commandAction(params, context);
      return approvalPromptFor(action, [`${action.kind} ${action.command}`]);
    }
    case "item/fileChange/requestApproval": {
      const changes = context.changesOf(params.threadId, params.itemId);
      const paths = [...pathsOf(changes, context.dir), ...params.grantRoot ? [params.grantRoot] : []];
      const diff = diffOf(changes, context.dir, context.currentText) || null;
      const incompleteFlag = !changes.length || params.grantRoot ? { incomplete: true } as const : {};
      const action: Action = { ...BLANK_ACTION, kind: "edit", tool: "apply_patch", paths, diff, ...incompleteFlag };
      return approvalPromptFor(action, paths.map((path) => `edit ${path}`));
    }
    case "item/permissions/requestApproval":
      return extraPermissionsPrompt(params);
    case "item/tool/requestUserInput":
      return userInputPrompt(params);
    case "mcpServer/elicitation/request": {
      const fields = Object.entries(params.requestedSchema?.properties ?? {});
      return fields.length ? formPrompt(params, fields) : consentPrompt(params);
    }
  }
}

function commandAction(
  params: RequestParams<"item/commandExecution/requestApproval">,
  { confinement }: PromptContext,
): Action {
  const { kind, command, cwd = null, reason = null, networkApprovalContext: network } = params;
  if (network) {
    return { ...BLANK_ACTION, kind: "fetch", tool: "network", command: `${network.protocol}://${network.host}` };
  }
  if (!command || kind === "writeStdin") {
    return { ...BLANK_ACTION, kind: "tool", tool: kind, command: command || reason, cwd, incomplete: true };
  }
  const isPlain = kind === "command" && params.environmentId === "local" && !params.additionalPermissions;
  const incompleteFlag = isPlain ? {} : { incomplete: true } as const;
  const line = unwrapShellLine(command);
  const launched = confinement?.withoutLauncher(line);
  return {
    ...BLANK_ACTION,
    kind: "command",
    tool: "exec_command",
    command: launched ?? line,
    cwd,
    ...launched === null && { refusal: { by: "confinement", reason: NOT_CONFINABLE } },
    ...incompleteFlag,
  };
}

function approvalPromptFor(action: Action, sessionGrants: string[]): ApprovalPrompt {
  return {
    action,
    allow: { decision: "accept" },
    refusal: { decision: "decline" },
    parseAnswer(result) {
      const { decision } = fieldsOf(result);
      if (decision === "acceptForSession") return { allowed: true, grants: sessionGrants };
      const { acceptWithExecpolicyAmendment: rule, applyNetworkPolicyAmendment: network } = fieldsOf(decision);
      if (rule) return { allowed: true, grants: [`rule ${JSON.stringify(fieldsOf(rule).execpolicy_amendment)}`] };
      const { action, host } = fieldsOf(fieldsOf(network).network_policy_amendment);
      return action === "allow" ? { allowed: true, grants: [`fetch ${host}`] } : { allowed: decision === "accept" };
    },
  };
}

/** codex grants extra permissions for at least a whole turn, so only a person may approve them. */
function extraPermissionsPrompt(
  { cwd = null, permissions }: RequestParams<"item/permissions/requestApproval">,
): ApprovalPrompt {
  const wanted = Object.fromEntries(Object.entries(permissions).filter(([, value]) => value));
  const command = JSON.stringify(wanted);
  return {
    action: { ...BLANK_ACTION, kind: "tool", tool: "request_permissions", command, cwd, incomplete: true },
    allow: { permissions: wanted, scope: "turn" },
    refusal: { permissions: {}, scope: "turn" },
    parseAnswer(result) {
      const { permissions, scope } = fieldsOf(result);
      const allowed = Object.values(fieldsOf(permissions)).some(Boolean);
      return allowed && scope === "session"
        ? { allowed, grants: [`sandbox ${JSON.stringify(permissions)}`] }
        : { allowed };
    },
  };
}

function userInputPrompt({ questions }: RequestParams<"item/tool/requestUserInput">): QuestionPrompt {
  return {
    questions: questions.map(({ question, options }) => ({ text: question, options, multiple: false })),
    reply: (answers) => ({
      answers: Object.fromEntries(questions.map(({ id }, index) => [id, { answers: answers[index] }])),
    }),
    refusal: { answers: {} },
    parseAnswers: (result) =>
      questions.map(({ id }) => answerOf(fieldsOf(fieldsOf(fieldsOf(result).answers)[id]).answers)),
  };
}

type Elicitation = RequestParams<"mcpServer/elicitation/request">;
const DECLINED = { action: "decline", content: null };

/**
 * Handles a form with no fields. codex uses one to ask about an MCP tool call, and an MCP server can send one to get a
 * yes or no.
 */
function consentPrompt({ serverName, message, url, _meta }: Elicitation): ApprovalPrompt {
  const tool = `mcp__${serverName}${_meta?.tool_name ? `__${_meta.tool_name}` : ""}`;
  const what = _meta?.tool_name
    ? { command: JSON.stringify(_meta.tool_params ?? {}) }
    : { command: url ? `${message} ${url}` : message, incomplete: true as const };
  return {
    action: { ...BLANK_ACTION, kind: "tool", tool, ...what },
    allow: { action: "accept", content: url ? null : {} },
    refusal: DECLINED,
    parseAnswer(result) {
      const { action, _meta } = fieldsOf(result);
      const allowed = action === "accept";
      return allowed && fieldsOf(_meta).persist ? { allowed, grants: [`tool ${tool}`] } : { allowed };
    },
  };
}

function formPrompt({ serverName, message }: Elicitation, fields: [string, Field][]): QuestionPrompt {
  return {
    questions: fields.map(([name, field]) => {
      const { enum: names, oneOf, anyOf } = field.items ?? field;
      const labels = field.type === "boolean" ? ["yes", "no"] : names ?? (oneOf ?? anyOf)?.map((one) => one.const);
      return {
        text: `${serverName}: ${message}\n${[field.title ?? name, field.description].filter(Boolean).join(": ")}`,
        options: labels?.map((label) => ({ label, description: "" })) ?? [],
        multiple: field.type === "array",
      };
    }),
    reply: (answers) => ({
      action: "accept",
      content: Object.fromEntries(fields.map(([name, field], index) => [name, valueOf(field, answers[index]!)])),
    }),
    refusal: DECLINED,
    parseAnswers: (result) => fields.map(([name]) => answerOf(fieldsOf(fieldsOf(result).content)[name])),
  };
}

function valueOf({ type }: Field, answer: string[]): unknown {
  const [first = ""] = answer;
  if (type === "array") return answer;
  if (type === "boolean") return /^(y|yes|true)$/i.test(first);
  return (type === "number" || type === "integer") && Number.isFinite(Number(first)) ? Number(first) : first;
}

function answerOf(value: unknown): string[] | null {
  return value === undefined || value === null ? null : [value].flat().map(String);
}
