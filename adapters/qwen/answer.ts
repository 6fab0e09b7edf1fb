// When a model's stream breaks, qwen restarts the reply without telling the ACP client. qwen's own transcript holds
// only the attempt that it accepted, so the final answer is checked against that.
import { join } from "node:path";
import { ifPresent, tryParseJson } from "../../lib/os/files.ts";
import type { Place } from "../contract.ts";
import { fieldsOf } from "../fields.ts";
import { qwenHome } from "./settings.ts";

/** The most bytes that one character takes in JSON. */
const BYTES_PER_CHARACTER = 6;
/** Extra bytes to read, for the records of other types that follow a reply. */
const SPARE_BYTES = 256 * 1024;

function lastLines(path: string, bytes: number): string[] {
  using file = ifPresent(() => Deno.openSync(path));
  if (!file) return [];
  const size = file.statSync().size;
  const tail = new Uint8Array(Math.min(size, bytes));
  file.seekSync(size - tail.length, Deno.SeekMode.Start);
  return new TextDecoder().decode(tail.subarray(0, file.readSync(tail) ?? 0)).split("\n");
}

/** Returns the turn's last message without the attempts that qwen discarded. */
export function qwenAcceptedText(place: Place, sessionId: string, streamed: string): string {
  const project = Deno.realPathSync(place.dir).replace(/[^a-zA-Z0-9]/g, "-");
  const path = join(qwenHome(place), "projects", project, "chats", `${sessionId}.jsonl`);
  const records = lastLines(path, streamed.length * BYTES_PER_CHARACTER + SPARE_BYTES)
    .map((line) => fieldsOf(tryParseJson(line))).filter(({ type }) => type && type !== "system");
  // A reply that continued after the token limit is split over several records, so the streamed text is kept.
  if (records.at(-1)?.type !== "assistant" || records.at(-2)?.type === "assistant") return streamed;
  const parts = [fieldsOf(records.at(-1)!.message).parts].flat().map(fieldsOf);
  const accepted = parts.filter(({ thought }) => !thought).map(({ text }) => text ?? "").join("");
  return accepted && streamed.slice(0, -accepted.length).trim() && streamed.endsWith(accepted) ? accepted : streamed;
}
