// The `/diff` chat command, which hides the changes to files that hold secrets.
import { escapeText } from "../../core/text/escape.ts";
import { isSecretFile } from "../../secrets/files.ts";
import type { Exchange } from "../incoming/exchange.ts";

const DIFF_HEADER = "diff --git ";

/**
 * Returns the file names in one file's part of a patch. Unless the file was renamed, the header has the same name
 * twice. Git puts an unusual name in quotes.
 */
function fileNamesIn(header: string, part: string): string[] {
  const renamed = Array.from(part.matchAll(/\nrename (?:from|to) ([^\n]*)/g), ([, name]) => name!);
  const bothNames = header.slice(DIFF_HEADER.length);
  return (renamed.length ? renamed : [bothNames.slice(0, bothNames.length / 2)]).map((name) =>
    name.replace(/^"|"$/g, "")
  );
}

function withoutSecretFiles(exchange: Exchange, patch: string): string {
  // This avoids `^`, which would also match after a carriage return inside a line of a file.
  return patch.split(/(?<=\n)(?=diff --git )/).map((part) => {
    const header = part.split("\n", 1)[0]!;
    const placeholder = `${header}\n${exchange.bot.words.secretFile}\n`;
    return fileNamesIn(header, part).some(isSecretFile) ? exchange.withhold(part, placeholder) : part;
  }).join("");
}

export async function diff(exchange: Exchange, text: string): Promise<string> {
  const { client, t } = exchange.bot;
  const [, selector = "", number] = /^(.*?)\s*(?:(?:--|[—–])turn\s+(\d{1,9}))?$/s.exec(text)!;
  const turn = number === undefined ? undefined : Number(number);
  const { id: session } = await exchange.session(selector);
  const { env } = await exchange.callerParams();
  const { files, patch, truncated, skipped, tree } = await client.call("diff", { session, turn, env });
  if (turn === undefined) exchange.chatState.seenTrees.set(session, tree);
  const counts = exchange.lines([
    ...files.map(({ path, added, removed }) => `+${added ?? "?"} -${removed ?? "?"} ${path}`),
    !files.length && t.noChanges,
    truncated && t.diffCut,
    skipped.length > 0 && t.diffSkipped(skipped.join(", ")),
  ]);
  await exchange.markRead(session);
  return exchange.firstPage(`${counts}\n\n${escapeText(withoutSecretFiles(exchange, patch))}`.trimEnd());
}
