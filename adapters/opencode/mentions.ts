// Finds the `@` mentions for which opencode attaches a file. It does so in a slash command's text and in a subagent's
// task, but not in an ordinary message sent through its server.
import { resolve } from "node:path";
import { pathExists } from "../../lib/os/files.ts";
import { repositoryRoot } from "../../lib/os/repository_root.ts";
import type { Mention, Place } from "../contract.ts";

const MENTION = /(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)/g;
const WORD = /\[Image\s+\d+\]|"[^"]*"|'[^']*'|[^\s"']+/gi;
const NUMBERED_ARGUMENT = /\$(\d+)/g;

/** Returns each mention of a path that exists. Paths are relative to the repository root, or to `/` outside one. */
export function mentionsIn(text: string, { dir, env }: Place): Mention[] {
  const root = repositoryRoot(dir) ?? "/";
  return [...text.matchAll(MENTION)].flatMap(({ 0: text, 1: name, index }) => {
    const path = name!.startsWith("~/") ? resolve(`${env.HOME}${name!.slice(1)}`) : resolve(root, name!);
    return name && pathExists(path) ? [{ index, paths: [path], text }] : [];
  });
}

export function splitCommand(text: string): { name: string; rest: string } | null {
  const [, name, rest] = /^\/([^\s\\]+) ?(.*)$/s.exec(text) ?? [];
  return name ? { name, rest: rest! } : null;
}

/** Adds a space after each `\@`. opencode ignores the backslash, but a space after the `@` does stop a mention. */
export function disableEscapedMentions(text: string): string {
  return text.replaceAll("\\@", "\\@ ");
}

/** Expands a command's template exactly as opencode does, including how it treats `$&` and similar in the arguments. */
function expandTemplate(template: string, rest: string): string {
  const words = (rest.match(WORD) ?? []).map((word) => word.replace(/^["']|["']$/g, ""));
  const numbers = [...template.matchAll(NUMBERED_ARGUMENT)].map(([, number]) => Number(number));
  const text = template.replace(
    NUMBERED_ARGUMENT,
    (_, number) => words.slice(number - 1, Number(number) === Math.max(...numbers) ? undefined : number).join(" "),
  ).replaceAll("$ARGUMENTS", rest);
  return numbers.length || template.includes("$ARGUMENTS") ? text : `${text}\n\n${rest}`;
}

/**
 * Returns the mentions that a slash command would attach. A mention that comes from the template has no `@` in the text
 * that could be escaped. It is given the index of the end of the text, and the command is not sent if it is refused.
 */
export function mentionsOfCommand(text: string, template: string, place: Place): Mention[] {
  const written = mentionsIn(text, place).filter(({ index }) => text[index - 1] !== "\\");
  const expanded = mentionsIn(expandTemplate(template, disableEscapedMentions(splitCommand(text)!.rest)), place);
  const fromTemplate = expanded.filter((mention) => !written.some(({ text }) => text === mention.text));
  return [...written, ...fromTemplate.map((mention) => ({ ...mention, index: text.length }))];
}
