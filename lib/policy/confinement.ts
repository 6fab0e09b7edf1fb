// The policy of a confined session. A command that stays in the box can only harm its own tree, so what it means to do
// hardly matters. One that has to leave is judged as in any session, and is let out only if it takes nothing along.
import { isWithin } from "../core/paths.ts";
import { type Action, CONNECT_TOOL, OUTSIDE_MARKER } from "../core/session/session.ts";
import { matchesWildcardPieces } from "../core/text/wildcard.ts";
import { isSecretFile } from "../secrets/files.ts";
import { type ActionPart, type Findings, shorten } from "./findings.ts";
import { findAllowMatch } from "./grant_matching.ts";
import type { ConfinementFacts, Judgement, Reason } from "./types.ts";

const MARKED = new RegExp(`(^|[;&|(\\n])\\s*${OUTSIDE_MARKER}\\s`);
const SECRET_REASONS = ["readsSecret", "mayReadSecret", "readsListed"];
/** A child session is confined too. */
const CHILD_TOOL = "SessionStart";

const ALLOWED: Judgement = {
  verdict: "allow",
  rule: "confined",
  reason: { key: "confined", args: [] },
  basis: "auto",
  understood: true,
  editsWorkspace: false,
};

function asking(reason: Reason, understood = true): Judgement {
  return { ...ALLOWED, verdict: "ask", rule: null, reason, basis: null, understood };
}

export function leavesBox({ kind, command }: Action, findings: Findings): boolean {
  return kind === "command" && (findings.exitCount > 0 || MARKED.test(command ?? ""));
}

/** Returns why a line that leaves the box needs a person whatever the rules say, or null if it does not. */
export function reasonToShowExit({ command }: Action, findings: Findings): Reason | null {
  if (MARKED.test(command ?? "")) return { key: "askedToLeave", args: [] };
  const part = findings.parts.find(({ kind, mayLeave }) => kind !== "edit" && !mayLeave) ??
    findings.parts.find(({ kind, words }) => kind === "edit" && !findings.isOutsideBox(words[0]!));
  return part ? { key: "takesAlong", args: [shorten(part.words.join(" "))] } : null;
}

function judgeOutsideCommand(usual: Judgement, action: Action, findings: Findings): Judgement {
  if (usual.verdict === "danger" || !usual.understood) return usual;
  const reason = reasonToShowExit(action, findings);
  if (reason) return asking(reason);
  // An allow rule in the agent's own settings covers the whole line, so it does not count here.
  const uncovered = findings.parts.find((part) => part.askReason && !findAllowMatch(part, findings.context));
  return uncovered && usual.verdict === "allow" ? asking(uncovered.askReason!) : { ...usual, editsWorkspace: false };
}

function judgeConfinedCommand(usual: Judgement, { ownRule, command }: Action, findings: Findings): Judgement {
  const { dangerInBox, mayBeDenied, parts, secretReason } = findings;
  if (dangerInBox) return { ...usual, verdict: "danger", ...dangerInBox };
  if (mayBeDenied) return asking(mayBeDenied, false);
  if (ownRule?.decision === "ask") return asking({ key: "ownRule", args: [ownRule.text] });
  if (!command?.trim()) return usual;
  const secret = parts.find(({ askReason }) => SECRET_REASONS.includes(askReason?.key ?? ""))?.askReason ??
    secretReason;
  if (!secret) return ALLOWED;
  return usual.verdict === "allow" ? usual : asking(secret, usual.understood && usual.verdict !== "danger");
}

/** Whether `H`, `H:PORT` or `*.H` names this origin. A private address has to be named itself. */
export function isHostAllowed(patterns: string[], origin: string, address: string | undefined): boolean {
  const { hostname, port, protocol } = new URL(origin);
  const literal = address?.includes(":") ? `[${address}]` : address;
  const isLoopback = literal === "127.0.0.1" && /^(localhost|127\.0\.0\.1)$/.test(hostname);
  const names = isLoopback ? ["localhost", literal] : [literal ?? hostname];
  const spellings = names.flatMap((name) => [name, `${name}:${port || (protocol === "https:" ? 443 : 80)}`]);
  return patterns.map((pattern) => pattern.toLowerCase()).some((pattern) =>
    spellings.some((name) => address ? pattern === name : matchesWildcardPieces(pattern.split("*"), name))
  );
}

function judgeConnection(
  usual: Judgement,
  { command: origin, address }: Action,
  { hosts = [] }: ConfinementFacts,
): Judgement {
  if (usual.verdict !== "ask" || !usual.understood) return usual;
  const { host } = new URL(origin!);
  const rule = hosts.find((pattern) => isHostAllowed([pattern], origin!, address));
  if (rule) return { ...ALLOWED, rule, basis: "rule", reason: { key: "hostAllowed", args: [rule] } };
  return asking(address ? { key: "privateHost", args: [host, address] } : { key: "newHost", args: [host] });
}

/** Whether a file that an agent's own tool reads or edits is an ordinary one in the tree or the temporary folder. */
function isOwnFile({ kind, words: [path], askReason }: ActionPart, { tree, tmp, guarded }: ConfinementFacts): boolean {
  const root = [tree, tmp].find((folder) => isWithin(path!, folder));
  if (root === undefined || askReason?.key !== (kind === "edit" ? "writes" : "readsOutside")) return false;
  const inside = path!.slice(root.length);
  return !isSecretFile(inside) && !/\/\.git(\/|$)/i.test(inside) &&
    !(kind === "edit" && guarded.some((folder) => isWithin(path!, folder)));
}

function judgeOther(usual: Judgement, action: Action, findings: Findings): Judgement {
  const { context } = findings;
  const facts = context.confinement!;
  if (usual.verdict !== "ask" || !usual.understood || action.ownRule?.decision === "ask") return usual;
  if (action.kind === "tool") return action.tool === CHILD_TOOL ? ALLOWED : usual;
  // The files that a search would print have been checked only if it stays in the workspace.
  const isUnchecked = action.search && !action.paths.every((path) => isWithin(path, facts.tmp));
  const needed = findings.parts.filter((part) => part.askReason && !findAllowMatch(part, context));
  const isOwn = action.kind !== "fetch" && !isUnchecked && needed.every((part) => isOwnFile(part, facts));
  return isOwn ? { ...ALLOWED, rule: "own-tree", reason: { key: "ownTree", args: [] } } : usual;
}

/** Adjusts the usual judgement for a confined session. Without `isAuto`, nothing more is approved than usual. */
export function judgeUnderConfinement(
  usual: Judgement,
  action: Action,
  findings: Findings,
  isAuto: boolean,
): Judgement {
  if (action.kind === "fetch" && action.tool === CONNECT_TOOL) {
    return judgeConnection(usual, action, findings.context.confinement!);
  }
  if (action.kind !== "command") return isAuto ? judgeOther(usual, action, findings) : usual;
  if (leavesBox(action, findings)) return { ...judgeOutsideCommand(usual, action, findings), confined: false };
  return { ...isAuto ? judgeConfinedCommand(usual, action, findings) : usual, confined: true };
}
