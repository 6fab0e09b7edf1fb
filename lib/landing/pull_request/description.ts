// The description of a pull request, from the session's summary.
import type { View } from "../../core/session/view.ts";
import { clip } from "../../core/text/escape.ts";
import type { FileChange } from "../../protocol/repo_changes.ts";
import { secretsInEnv } from "../../secrets/detect.ts";
import { maskSpans, spansOfDefiniteSecrets, spansOfSecrets, stripGaps } from "../../secrets/wrapped_text.ts";
import { eventsAfter, eventsBackwards } from "../../store/read_events.ts";

const [START, END] = ["<!-- codemonkey -->", "<!-- /codemonkey -->"];
const MAX_TEXT_CHARS = 4000;
const MAX_FILES = 50;

/** Text stays text in a code block. Outside one, a forge would notify `@names`, load images and obey "fixes #1". */
function codeBlock(text: string): string {
  const fence = "`".repeat(Math.max(2, ...text.match(/`+/g)?.map(({ length }) => length) ?? []) + 1);
  return `${fence}text\n${text.trim().replaceAll("<!-- ", "<!--\u00a0")}\n${fence}`;
}

async function taskAndReply(events: string): Promise<[task: string | undefined, reply: string | undefined]> {
  const first = eventsAfter(events, 0).map(([event]) => event).find((event) => event.type === "message.user");
  for await (const event of eventsBackwards(events)) {
    if (event.type === "message.assistant.done" && !event.subagent && event.text.trim()) {
      return [first?.text, event.text];
    }
  }
  return [first?.text, undefined];
}

export async function describe(
  { session: { agent, check } }: View,
  { events, files, tree, env }: { events: string; files: FileChange[]; tree: string; env: Record<string, string> },
): Promise<string> {
  const masked = (text: string): string =>
    maskSpans(text, [...spansOfDefiniteSecrets(text), ...spansOfSecrets(secretsInEnv(env), stripGaps(text))]);
  const section = (heading: string, text: string | undefined | false): string[] =>
    text ? [`### ${heading}`, codeBlock(clip(masked(text), MAX_TEXT_CHARS))] : [];
  const [task, reply] = await taskAndReply(events);
  const counts = files.slice(0, MAX_FILES).map(({ path, added, removed }) =>
    `+${added ?? "?"} -${removed ?? "?"} ${path}`
  );
  return [
    START,
    ...section("Task", task),
    ...section(`What ${agent} said last`, reply),
    ...section(
      "Files",
      [...counts, ...files.length > MAX_FILES ? [`and ${files.length - MAX_FILES} more`] : []].join("\n"),
    ),
    ...section("Check", check?.tree === tree && `${check.command}: ${check.status}`),
    END,
  ].join("\n\n");
}

/** Replaces the part of a description that CodeMonkey wrote. If a person has removed that part, it stays as it is. */
export function withDescription(body: string, description: string): string {
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  return start < 0 || end < start ? body : body.slice(0, start) + description + body.slice(end + END.length);
}
