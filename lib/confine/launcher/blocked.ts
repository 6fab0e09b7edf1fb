// Tells the agent what confinement stopped a command from doing, and how to ask for it. The kernel does not report that,
// so it is worked out from the command's own error messages.
import { isWithin } from "../../core/paths.ts";
import { OUTSIDE_MARKER } from "../../core/session/session.ts";
import { pathExists } from "../../os/files.ts";
import { listeningPorts } from "../network/servers.ts";
import { isVisible, type Layout } from "../view/layout.ts";

const WRITE_ERROR = "read-only file system|device or resource busy|operation not permitted";
const MISSING_ERROR = "no such file or directory|directory nonexistent";
const NETWORK_ERROR = "network is unreachable|enetunreach|eai_again|could not resolve host|failure in name resolution";
const REFUSED_ERROR = "connection refused|econnrefused|couldn't connect to server";
/** A pattern for the lines of output to look at, in lower case. The launcher uses it too. */
export const SUSPECT_OUTPUT = [WRITE_ERROR, MISSING_ERROR, NETWORK_ERROR, REFUSED_ERROR].join("|");

const MAX_FACTS = 5;
const HOW_TO_ASK = `If it is needed, run the command again with ${OUTSIDE_MARKER} in front. ` +
  "That asks the user to let it run outside.";

export interface Surroundings {
  layout: Layout;
  tmp: string;
  /** The files in the tree that commands cannot change. */
  guarded: string[];
}

function pathsIn(line: string): string[] {
  return Array.from(line.matchAll(/(?<![\w./~-])\/[^\s'"‘’`:,)]+/g), ([path]) => path);
}

function factsIn(line: string, { layout, tmp, guarded }: Surroundings): string[] {
  const says = (pattern: string): boolean => new RegExp(pattern, "i").test(line);
  const isOwn = (path: string): boolean => [tmp, ...layout.writable].some((folder) => isWithin(path, folder));
  const outside = pathsIn(line).filter((path) => !isOwn(path) && !/^\/(proc|dev)\//.test(path)).at(-1);
  if (says(WRITE_ERROR)) {
    const settings = guarded.map((path) => path.slice(layout.tree.length + 1)).find((path) => line.includes(path));
    if (settings && !outside) return [`It cannot change ${settings}, which programs outside act on.`];
    const isBlocked = says(": read-only file system") || Deno.build.os === "darwin" && outside;
    return isBlocked ? [`It cannot write ${outside ?? "outside the worktree and its temporary folder"}.`] : [];
  }
  if (says(MISSING_ERROR)) {
    const folder = outside?.replace(/\/[^/]*$/, "") ?? "";
    const isHidden = outside && !isVisible(outside, layout) &&
      (pathExists(outside) || !/^(\/var)?\/tmp$/.test(folder) && pathExists(folder) && says("creat|touch|open|sh:"));
    return isHidden ? [`It cannot see ${outside}.`] : [];
  }
  if (says(NETWORK_ERROR)) {
    return [
      "It reaches the network only through the proxy in $HTTPS_PROXY, which Node uses with NODE_USE_ENV_PROXY=1.",
    ];
  }
  const port = Number(/(?:localhost|127\.0\.0\.1|::1)\D{1,20}(\d+)/.exec(line)?.[1]);
  const isOutsidePort = port && listeningPorts("self").includes(port);
  return isOutsidePort
    ? [`It has its own localhost, so it cannot reach the server on the machine's port ${port}.`]
    : [];
}

export interface Blocked {
  suspectLines: string[];
  refusedHosts: string[];
  /** The guarded files that the command created, and that have been moved away. */
  undone: string[];
}

/** Returns the note for a confined command, or an empty text if nothing was blocked. */
export function blockedNote({ suspectLines, refusedHosts, undone }: Blocked, surroundings: Surroundings): string {
  const facts = new Set([
    ...undone.map((path) => `It cannot create ${path}, which programs outside act on, so that was removed.`),
    ...suspectLines.flatMap((line) => factsIn(line, surroundings)),
  ]);
  const hosts = [...new Set(refusedHosts)].slice(0, MAX_FACTS).join(", ");
  const sentences = [
    ...hosts ? [`A connection to ${hosts} was not approved. The user is asked again in your next turn.`] : [],
    ...facts.size ? [...[...facts].slice(0, MAX_FACTS), HOW_TO_ASK] : [],
  ];
  return sentences.length ? `\n[CodeMonkey] This command ran confined. ${sentences.join(" ")}\n` : "";
}

/** Returns the note for a command that ran outside, and looked for a file in the confined commands' /tmp. */
export function outsideNote(suspectLines: string[], tmp: string): string {
  const missed = suspectLines.flatMap(pathsIn).find((path) =>
    /^\/tmp\/./.test(path) && pathExists(tmp + path.slice(4))
  );
  return missed ? `\n[CodeMonkey] This command ran outside, where ${missed} is at ${tmp}${missed.slice(4)}.\n` : "";
}
