// Finds which conversation gemini is in. gemini appends to one file per conversation. The file does not identify the
// process, and several processes can run in one folder, so a file only counts as this session's if its new content
// matches what our screen has shown.
import { join, resolve } from "node:path";
import { ifPresent, namesIn, readStoredJson, tryParseJson } from "../../lib/os/files.ts";
import { fieldsOf, firstString } from "../fields.ts";
import { lettersAndDigits } from "../screen/patterns.ts";
import {
  type ConversationFinder,
  type LaunchedAgent,
  processesOf,
  type ScreenEvent,
} from "../terminal/conversations/finder.ts";

/** File timestamps come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 20;
const COMPARED_LETTERS = 200;
/** The start of the first message of every conversation, which gemini writes itself. */
const CONTEXT_MESSAGE_PREFIX = "<session_context>";

interface Chat {
  id: string;
  /** The user's and the model's messages that were added since the time of the screen event. */
  added: string[];
  /** Whether the conversation began since that time, or its latest activity is that it was resumed. */
  isOpened: boolean;
}

function readJson(path: string): Record<string, unknown> {
  return fieldsOf(readStoredJson(path));
}

async function chatsFolder(launched: LaunchedAgent): Promise<string | undefined> {
  for (const { variable } of await processesOf(launched)) {
    const home = resolve(launched.dir, variable("GEMINI_CLI_HOME") || variable("HOME") || "");
    const own = join(home, variable("SANDBOX") === "sandbox-exec" ? ".cache" : "", ".gemini");
    const name = firstString(fieldsOf(readJson(join(own, "projects.json")).projects)[Deno.realPathSync(launched.dir)]);
    if (name) return join(own, "tmp", name, "chats");
  }
}

function readChat(path: string, since: number): Chat[] {
  const text = ifPresent(() => Deno.readTextFileSync(path)) ?? "";
  const [{ sessionId: id, kind, startTime } = {}, ...records] = text.split("\n").map((line) =>
    fieldsOf(tryParseJson(line))
  );
  const added = records.filter(({ timestamp }) => Date.parse(String(timestamp)) >= since)
    .map(({ content }) => [content].flat().map((part) => firstString(part, fieldsOf(part).text) ?? "").join(""))
    .filter((message) => !message.startsWith(CONTEXT_MESSAGE_PREFIX));
  // At startup, gemini also adds a summary to an older conversation, which must not count as resuming it.
  const last = records.map((record) => ({ ...record, ...fieldsOf(record.$set) }))
    .findLast((record) => ["id", "summary", "sessionId"].some((key) => key in record));
  const isOpened = Date.parse(String(startTime)) >= since || last?.sessionId === id;
  return typeof id === "string" && kind !== "subagent" ? [{ id, added, isOpened }] : [];
}

function matchesEvent({ added, isOpened }: Chat, event: ScreenEvent): boolean {
  if (event.saw !== "message") return isOpened && added.length === 0;
  const start = lettersAndDigits(event.text.slice(0, COMPARED_LETTERS));
  return added.some((message) => lettersAndDigits(message).includes(start));
}

export function geminiConversationFinder(launched: LaunchedAgent): ConversationFinder {
  let folder: string | undefined;
  return async (current, event) => {
    if (event.saw === "keys" || !(folder ??= await chatsFolder(launched))) return null;
    const since = event.since - CLOCK_SLACK_MS;
    const changed = namesIn(folder).filter((name) => name.endsWith(".jsonl"))
      .map((name) => join(folder!, name))
      .map((path) => ({ path, changedAt: Number(ifPresent(() => Deno.statSync(path))?.mtime) }))
      .filter(({ changedAt }) => changedAt >= since)
      .sort((a, b) => b.changedAt - a.changedAt);
    // A file's name ends with the first characters of the conversation's id.
    const isCurrent = ({ path }: { path: string }): boolean => path.endsWith(`-${current?.slice(0, 8)}.jsonl`);
    if (event.saw === "message" && changed.some(isCurrent)) return null;
    const chats = changed.filter((file) => !isCurrent(file)).flatMap(({ path }) => readChat(path, since));
    return chats.find((chat) => matchesEvent(chat, event))?.id ?? null;
  };
}
