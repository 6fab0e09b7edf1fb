// The policy decides whether an action that an agent requests is allowed, needs approval, or is dangerous. It splits
// the action into parts (`inspect.ts`), with the help of `shell/`, `programs/` and `search/` for commands and searches,
// and then checks each part against the user's rules and grants.
import type { Action } from "../core/session/session.ts";
import { judgeUnderConfinement } from "./confinement.ts";
import { type Findings, shorten } from "./findings.ts";
import { type AllowMatch, findAllowMatch } from "./grant_matching.ts";
import { inspect } from "./inspect.ts";
import type { Judgement, PolicyContext, Reason } from "./types.ts";

/**
 * Judges an action that an agent wants to take. It never throws. With `readsAsk`, even a read needs a rule or a grant.
 * With `isAuto`, what stays within the session's confinement needs neither.
 */
export function judge(action: Action, context: PolicyContext, { readsAsk = false, isAuto = false } = {}): Judgement {
  const findings = inspect(action, context);
  const usual = judgeFindings(action, findings, readsAsk);
  return context.confinement ? judgeUnderConfinement(usual, action, findings, isAuto) : usual;
}

function judgeFindings(action: Action, findings: Findings, readsAsk: boolean): Judgement {
  const { danger, unknownReason, parts, context } = findings;
  const needed = parts.filter(({ askReason }) => askReason || readsAsk);
  const matches = danger || unknownReason ? [] : needed.map((part) => findAllowMatch(part, context));
  const editsWorkspace = matches.includes(null) && needed.every((part, at) => matches[at] || part.editsWorkspace);
  const facts = { basis: null, understood: !unknownReason, editsWorkspace };
  const ask = (reason: Reason): Judgement => ({ ...facts, verdict: "ask", rule: null, reason });
  if (danger) return { ...facts, verdict: "danger", ...danger };
  if (unknownReason) return ask(unknownReason);
  const { ownRule } = action;
  if (ownRule?.decision === "ask") return ask({ key: "ownRule", args: [ownRule.text] });
  if (readsAsk && parts.length === 0) return ask({ key: "noRule", args: [shorten(action.command ?? "")] });

  let decidingMatch: AllowMatch | undefined;
  for (const [at, part] of needed.entries()) {
    const match = matches[at];
    if (!match && ownRule) {
      const { text: rule } = ownRule;
      return { ...facts, verdict: "allow", basis: "rule", rule, reason: { key: "ownRule", args: [rule] } };
    }
    if (!match) return ask(part.askReason ?? { key: "noRule", args: [shorten(part.words.join(" "))] });
    if (decidingMatch?.basis !== "grant") decidingMatch = match;
  }
  const allow = { ...facts, verdict: "allow" } as const;
  if (!decidingMatch) {
    const edits = parts.filter(({ kind }) => kind === "edit");
    if (edits.length === 0) {
      return { ...allow, basis: "read", rule: "read-only", reason: { key: "readOnly", args: [] } };
    }
    // Notes outside the workspace change nothing of the user's, so a read-only session may write them too.
    const basis = edits.some(({ editsWorkspace }) => editsWorkspace) ? "rule" : "read";
    return { ...allow, basis, rule: "working-files", reason: { key: "workingFiles", args: [] } };
  }
  const { basis, pattern } = decidingMatch;
  return { ...allow, basis, rule: pattern, reason: { key: basis === "rule" ? "allowed" : "granted", args: [pattern] } };
}
