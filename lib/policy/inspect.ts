import { messageOf } from "../core/async.ts";
import type { Action } from "../core/session/session.ts";
import { matchesWildcardPieces } from "../core/text/wildcard.ts";
import { baseName } from "./disk.ts";
import { Findings, shorten } from "./findings.ts";
import { MAX_COMMAND_LENGTH, TooComplexError } from "./limits.ts";
import { ripgrepSearch } from "./search/ripgrep.ts";
import { exposedFiles } from "./search/tree.ts";
import { expandBraces } from "./shell/braces.ts";
import { globPaths } from "./shell/glob.ts";
import { ShellWalker } from "./shell/walker.ts";
import type { PolicyContext } from "./types.ts";

type Inspector = (action: Action, findings: Findings) => void;

function command({ command, cwd }: Action, findings: Findings): void {
  if (!command?.trim()) findings.unknownReason = { key: "unspecified", args: [] };
  else if (command.length > MAX_COMMAND_LENGTH) throw new TooComplexError();
  else new ShellWalker(findings).start(command, cwd?.startsWith("/") ? cwd : null);
}

function usablePathsOf({ paths }: Action, findings: Findings): string[] {
  const usable = paths.filter((path) => path.startsWith("/") && !path.includes("\0"));
  if (usable.length === 0 || usable.length < paths.length) findings.unknownReason = { key: "unspecified", args: [] };
  for (const path of usable) findings.budget.spendOn(path);
  return usable;
}

function edit(action: Action, findings: Findings): void {
  for (const path of usablePathsOf(action, findings)) {
    findings.flagDanger(findings.protectedPaths.ruleFor(path));
    const real = findings.disk.realPath(path);
    findings.addEdit(real, findings.isOrdinaryFile(real));
  }
}

function read(action: Action, findings: Findings): void {
  for (const path of usablePathsOf(action, findings)) {
    // The path of a search may end in a glob, which the search tool also matches against hidden files.
    const expandedPaths = expandBraces(path, findings.budget).flatMap((one) => [
      one,
      ...globPaths(one, "/", findings, { hidden: true }),
      ...(/^\*?\.env/i.test(baseName(one)) && one.includes("*") ? [one.replaceAll("*", "")] : []),
    ]);
    const askReason = [path, ...expandedPaths].map((one) => findings.askReasonForPath(one)).find(Boolean) ?? null;
    findings.parts.push({ kind: "read", words: [findings.disk.realPath(path)], askReason });
    if (askReason || !action.search) continue;
    const { pattern, ...how } = action.search;
    const search = ripgrepSearch(
      { ...how, patterns: pattern === null ? undefined : [pattern], hidden: false },
      findings,
    );
    // Each exposed file is a separate part, so that a grant for the folder does not cover it.
    for (const { path: file, askReason } of exposedFiles(path, search, findings)) {
      findings.parts.push({ kind: "read", words: [file], askReason });
    }
  }
}

function inspectByName(kind: "fetch" | "tool", name: string, findings: Findings): void {
  findings.checkDenyRules((pattern) => matchesWildcardPieces(pattern.split("*"), name));
  findings.parts.push({ kind, words: [name], askReason: { key: "noRule", args: [shorten(name)] } });
}

function fetch({ command, tool, address }: Action, findings: Findings): void {
  if (!command) findings.unknownReason = { key: "unspecified", args: [] };
  else {
    // A web search has a query and no origin, so the tool's name is used instead. A URL whose scheme has no origin is
    // used in full.
    const url = /\s/.test(command.trim()) && !command.includes("://") ? null : URL.parse(command);
    inspectByName("fetch", url === null ? tool : url.origin === "null" ? url.href : url.origin, findings);
    // A grant for a name must not cover it once it leads to a private address.
    if (address && url && !url.hostname.includes(address)) {
      findings.parts.at(-1)!.words = [`${url.origin} at ${address}`];
    }
  }
}

const INSPECTORS: Record<Action["kind"], Inspector> = {
  command,
  edit,
  read,
  fetch,
  tool: ({ tool }, findings) => inspectByName("tool", tool, findings),
};

/** Splits an action into parts and looks for danger. If that fails partway, the danger found so far is kept. */
export function inspect(action: Action, context: PolicyContext): Findings {
  const findings = new Findings(context);
  try {
    INSPECTORS[action.kind](action, findings);
  } catch (error) {
    findings.unknownReason = error instanceof TooComplexError || error instanceof RangeError
      ? { key: "tooComplex", args: [] }
      : { key: "unparsed", args: [shorten(messageOf(error))] };
  }
  return findings;
}
