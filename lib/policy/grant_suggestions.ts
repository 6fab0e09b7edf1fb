import type { Action } from "../core/session/session.ts";
import { wordList, wordTable } from "../core/text/word_lists.ts";
import type { Grant } from "../protocol/approvals.ts";
import { isSecretFile } from "../secrets/files.ts";
import { leavesBox, reasonToShowExit } from "./confinement.ts";
import type { ActionPart } from "./findings.ts";
import { findAllowMatch, grantPath } from "./grant_matching.ts";
import { inspect } from "./inspect.ts";
import { exactPattern } from "./pattern.ts";
import { isRiskierWord, isSaferOption } from "./riskier_words.ts";
import type { PolicyContext } from "./types.ts";

const CHECKERS = "pytest jest vitest mocha tsc eslint prettier biome ruff mypy pyright black flake8 rspec phpunit";

const HAS_SUBCOMMANDS = /^(ruff|biome)$/;

/**
 * Command prefixes whose purpose does not change with further arguments. `_` matches any one word that is not an
 * option.
 */
const COMMAND_PREFIXES = wordTable({
  [CHECKERS]: [""],
  "npx bunx": wordList(CHECKERS),
  "npm pnpm yarn bun": ["run _", ...wordList("test build lint typecheck ls outdated")],
  "git": wordList("add commit switch merge cherry-pick"),
  "cargo": wordList("build check test clippy fmt doc bench"),
  "go": wordList("build test vet fmt"),
  "deno": ["task _", ...wordList("test check lint fmt bench")],
  "dotnet swift mix": wordList("build test format"),
  "python python3": ["-m pytest", "-m unittest", "-m mypy", "-m ruff", "_"],
  "uv poetry": wordList(CHECKERS).map((checker) => `run ${checker}`),
  "node ruby": ["_"],
});

function commandPattern(words: string[]): string {
  const fits = (wanted: string, word = "") => wanted === "_" ? /^\w[\w:./-]*$/.test(word) : wanted === word;
  const stem = COMMAND_PREFIXES.get(words[0]!)?.map(wordList).find((stem) =>
    stem.every((one, at) => fits(one, words[at + 1]))
  );
  // A grant for `node inspect *` would allow running any file.
  if (!stem || words[1] === "inspect") return exactPattern(words);
  // How far a riskier command goes depends on its arguments, so it gets no wildcard.
  if (words.some((word) => isRiskierWord(word) && !isSaferOption(word))) return exactPattern(words);
  let length = stem.length + 1;
  // The first plain words after a script may be its subcommands, and each of those is a different program in all but name.
  if (stem.at(-1) === "_" || HAS_SUBCOMMANDS.test(words[length - 1]!)) {
    const isPlain = (word = ""): boolean => /^[a-z][\w:-]*$/i.test(word);
    for (let at = words.findIndex((word, at) => at >= length && isPlain(word)); isPlain(words[at]); at++) {
      length = at + 1;
    }
  }
  length = Math.max(length, words.findLastIndex(isSaferOption) + 1);
  return `${exactPattern(words.slice(0, length))} *`;
}

/**
 * Returns a pattern for the file's folder if that is a subfolder of the workspace and the file is not a secret.
 * Otherwise it returns the file alone, because any other folder could contain anything.
 */
function pathPattern(real: string, workspace: string): string {
  const path = grantPath(real, workspace);
  const slash = path.lastIndexOf("/");
  return path.startsWith("/") || slash < 0 || isSecretFile(path) ? path : `${path.slice(0, slash)}/*`;
}

function patternFor({ kind, words }: ActionPart, workspace: string): string {
  if (kind === "command") return commandPattern(words);
  return kind === "edit" || kind === "read" ? pathPattern(words[0]!, workspace) : words[0]!;
}

/**
 * Returns the narrow grants that would allow this action from now on. There are none for an action that is dangerous or
 * not understood, or that the agent's own settings ask about, or that only a person can let out of confinement.
 */
export function suggestGrants(action: Action, context: PolicyContext, { readsAsk = false } = {}): Grant[] {
  const findings = inspect(action, context);
  const { danger, unknownReason, parts } = findings;
  if (context.confinement && leavesBox(action, findings) && reasonToShowExit(action, findings)) return [];
  if (danger || unknownReason || action.ownRule?.decision === "ask") return [];
  const grants = parts.filter((part) => (part.askReason || readsAsk) && !findAllowMatch(part, context))
    .map((part) => ({ kind: part.kind, pattern: patternFor(part, context.workspace) }));
  return [...new Map(grants.map((grant) => [`${grant.kind} ${grant.pattern}`, grant])).values()];
}
