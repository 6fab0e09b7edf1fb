// Reads what the user and Claude Code said in a conversation, from its transcript.
import * as v from "valibot";
import { LineSplitter } from "../../lib/core/text/lines.ts";
import { tryParseJson } from "../../lib/os/files.ts";
import type { EarlierMessage, ProgramContext } from "../contract.ts";
import { fieldsOf } from "../fields.ts";
import { transcriptOf } from "./conversations.ts";
import { Assistant, User } from "./messages.ts";

const Said = v.variant("type", [Assistant, User]);
/** Text that Claude Code itself writes in the user's name. */
const OWN_TEXT =
  /^\s*(<(system-reminder|command-\w+|local-command-\w+|task-notification|bash-\w+)>|\[Request interrupted)/;

function messageIn(entry: Record<string, unknown>): EarlierMessage | null {
  const { success, output } = v.safeParse(Said, entry);
  if (!success || entry.isMeta || entry.isCompactSummary || entry.isApiErrorMessage) return null;
  const texts = output.message.content.flatMap((block) => block.type === "text" ? [block.text] : []);
  return { role: output.type, text: texts.filter((text) => !OWN_TEXT.test(text)).join("\n") };
}

/** A transcript is a tree, because a rewind leaves the abandoned turns in it. This follows the branch written last. */
export async function messages(context: ProgramContext, conversation: string): Promise<EarlierMessage[]> {
  const path = await transcriptOf(context, conversation);
  if (!path) return [];
  const entries = new Map<unknown, { parent: unknown; message: EarlierMessage | null }>();
  const splitter = new LineSplitter();
  let last: unknown;
  for await (const bytes of (await Deno.open(path)).readable) {
    for (const line of splitter.push(bytes)) {
      const entry = fieldsOf(tryParseJson(line));
      if (!entry.uuid || entry.isSidechain) continue;
      // A compaction begins a new chain, and names the end of the old one.
      entries.set(entry.uuid, { parent: entry.parentUuid ?? entry.logicalParentUuid, message: messageIn(entry) });
      if (entry.type === "user" || entry.type === "assistant") last = entry.uuid;
    }
  }
  const found: EarlierMessage[] = [];
  for (let entry = entries.get(last); entry; entry = entries.get(last)) {
    if (entry.message) found.push(entry.message);
    entries.delete(last);
    last = entry.parent;
  }
  return found.reverse();
}
