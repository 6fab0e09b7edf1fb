// Builds the approval card for a request, and the card that replaces it once the request is answered.
import type { Resolution } from "../../core/session/events.ts";
import type { Request, Session } from "../../core/session/session.ts";
import { clip, escapeLine, escapeText } from "../../core/text/escape.ts";
import type { ApprovalChoice, Button, Card } from "../../platforms/platform.ts";
import { isSecretFile } from "../../secrets/files.ts";
import { reasonText } from "../../show/reason.ts";
import type { BotContext } from "../context.ts";
import { byteLength, prefixWithinBytes } from "../outgoing/split.ts";
import type { Subject } from "../stored_state.ts";
import { agentText } from "../../show/machine.ts";

/** Nobody reads more than this on a phone. */
const MAX_CARD_BYTES = 8000;
/** Space set aside for the title, the warnings and the buttons. */
const RESERVED_BYTES = 900;
const MAX_FACT_CHARS = 200;
const SHELL_SYNTAX = /[$`;|&<>()\n]/g;
const TONES = { normal: "info", unknown: "warning", danger: "danger" } as const;

type CardContext = Pick<BotContext, "t" | "words" | "mask" | "redact" | "platform">;

export function sessionLabel(session: Pick<Session, "id" | "name" | "agent" | "machine">): string {
  const { id, name } = session;
  return escapeLine(`${agentText(session)} ${name === null ? id : `${name} (${id})`}`);
}

/** Marks a message as one for the session's own thread. */
export function inThreadOf(bot: CardContext, session: Session): Required<Pick<Subject, "thread">> {
  return { thread: { session: session.id, title: bot.mask(sessionLabel(session)) } };
}

/** Returns the parts of a request that the agent wrote (command or plan, paths and diff), most important first. */
export function requestDetails({ command, plan, paths, diff }: Request): string[] {
  return [plan || command, paths.map(escapeLine).join("\n"), diff].flatMap((text) => text ? [text] : []);
}

export function editsSecretFile({ paths, diff }: Request): boolean {
  return diff !== null && paths.some(isSecretFile);
}

/** Like `requestDetails`, but with secrets masked and without the diff of a secret file, so that it is safe to push. */
export function maskedRequestDetails(bot: CardContext, request: Request): string[] {
  return requestDetails(editsSecretFile(request) ? { ...request, diff: null } : request).map((text) =>
    bot.redact(text)
  );
}

/**
 * Returns the warning to show if part of a request was masked. Masking can hide code, because a pattern for secrets
 * also matches `KEY="$(any command)"`.
 */
export function maskWarning(bot: CardContext, request: Request): string | null {
  const { words } = bot;
  const { id, command, kind } = request;
  const countShellSyntax = (text: string): number => text.match(SHELL_SYNTAX)?.length ?? 0;
  if (kind === "command" && command && countShellSyntax(command) !== countShellSyntax(bot.redact(command))) {
    return words.card.maskedCode(id);
  }
  if (editsSecretFile(request)) return words.card.secretFile(id);
  return requestDetails(request).some((text) => bot.redact(text) !== text) ? words.card.masked(id) : null;
}

export function approvalCard(bot: CardContext, request: Request, session: Session): Card {
  const { t, words } = bot;
  const { id, kind, tool, cwd, risk, rule } = request;
  const fact = (text: string): string => clip(escapeLine(bot.redact(text)), MAX_FACT_CHARS);
  const masked = maskWarning(bot, request);
  // Omit the usual reason if anything was masked. It repeats the command without the quotes that show where a secret
  // ends.
  const reason = masked && risk === "normal"
    ? (request.confined === false ? ` · ${t.runsOutside}` : "")
    : ` · ${fact(reasonText(t, request))}`;
  const facts = [
    `${words.card.risks[risk]}${rule ? ` (${fact(rule)})` : ""}${reason}`,
    ...kind === "tool" ? [`${t.kinds.tool}: ${fact(tool)}`] : [],
    ...session.parent ? [`${t.labels.parent}: ${session.parent}`] : [],
    ...cwd && cwd !== session.dir ? [t.inDir(fact(cwd))] : [],
  ].join("\n");

  let bytesLeft = Math.min(bot.platform?.limits.card ?? Infinity, MAX_CARD_BYTES) - RESERVED_BYTES - byteLength(facts);
  let charsCut = 0;
  const code = maskedRequestDetails(bot, request).flatMap((subject): Card["blocks"] => {
    const whole = escapeText(subject);
    const text = bytesLeft > 0 ? prefixWithinBytes(whole, bytesLeft) : "";
    bytesLeft -= byteLength(text);
    charsCut += whole.length - text.length;
    return text ? [{ kind: "code", text: text === whole ? text : `${text}${words.card.cutHere}` }] : [];
  });
  // The warnings come before the command, so that a long command cannot push them out of sight.
  const warnings = [charsCut && words.card.cut(charsCut, id), masked];
  const choices: ApprovalChoice[] = risk === "normal" ? ["allow", "always", "deny"] : ["allow", "deny"];
  return {
    title: `${sessionLabel(session)} ${t.wants[kind]}`,
    tone: TONES[risk],
    blocks: [...[facts, ...warnings].flatMap((text) => text ? [{ kind: "text", text } as const] : []), ...code],
    buttons: choices.map((choice): Button => (
      { label: words.card.buttons[choice], request: id, choice, command: `${words.slash}${choice} ${id}` }
    )),
  };
}

export function handledText({ t, words }: CardContext, resolution: Resolution): string {
  const { decision } = resolution;
  return decision === "cancelled"
    ? words.card.lapsed
    : words.card.handled(escapeLine(t.actor(resolution)), t.decisions[decision]);
}

export function handledCard(bot: CardContext, resolution: Resolution, originalCard?: Card): Card {
  const heading = { kind: "text", text: originalCard?.title ?? resolution.requestId } as const;
  return {
    title: handledText(bot, resolution),
    tone: "done",
    blocks: [heading, ...originalCard?.blocks ?? []],
    buttons: [],
  };
}
