import { messageOf } from "../lib/core/async.ts";
import { clip } from "../lib/core/text/escape.ts";
import { LineSplitter } from "../lib/core/text/lines.ts";

/** Large enough for a message that echoes the largest attachments. */
const MAX_LINE_LENGTH = 64 * 1024 * 1024;

/**
 * Yields an agent's JSON messages, one per line. A line that is not JSON, or is too long, is logged and skipped.
 * `onTooLong` receives the part of an overlong line that was read.
 */
export async function* jsonLines(
  stream: ReadableStream<Uint8Array>,
  log: (message: string) => void,
  onTooLong?: (start: string) => void,
): AsyncGenerator<unknown> {
  let splitter = new LineSplitter();
  let skipping = false;
  for await (const chunk of stream) {
    for (const line of splitter.push(chunk)) {
      if (skipping) log(`Ignored a line of more than ${MAX_LINE_LENGTH} characters`);
      else if (line.trim()) yield* parseLine(line, log);
      skipping = false;
    }
    if (splitter.partial.length <= (skipping ? 0 : MAX_LINE_LENGTH)) continue;
    if (!skipping) onTooLong?.(splitter.partial);
    [splitter, skipping] = [new LineSplitter(), true];
  }
}

function parseLine(line: string, log: (message: string) => void): unknown[] {
  try {
    return [JSON.parse(line)];
  } catch (error) {
    log(`Ignored a line: ${messageOf(error)}: ${clip(line, 2000)}`);
    return [];
  }
}

export interface JsonLineWriter {
  /** Writes one message as a line. Rejects once the agent has closed its input. */
  write(message: unknown): Promise<void>;
  close(): void;
}

export function jsonLineWriter(stream: WritableStream<Uint8Array>): JsonLineWriter {
  const writer = stream.getWriter();
  return {
    write: (message) => writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)),
    close: () => void writer.close().catch(() => "the agent has closed it already"),
  };
}
