// Checks the reads and writes of the files that a command names.
import { isWithin } from "../../core/paths.ts";
import { isSecretFile } from "../../secrets/files.ts";
import { shorten } from "../findings.ts";
import { MAX_NAME_LENGTH } from "../limits.ts";
import { exposedFiles, type Search } from "../search/tree.ts";
import type { Reason } from "../types.ts";
import { type Arg, type Call, isKnown, partOf, type ShellContext, UNKNOWN } from "./call.ts";
import { pathsOf } from "./scope.ts";

const READS_NAMES_ONLY = /^(ls|stat|test|\[|echo|printf|find|git|du|wc|basename|dirname|realpath)$/;

/** Returns why the file that a word names is unknown: either the word is computed, or the working folder is unknown. */
export function unknownPathReason(arg: Arg): Reason {
  return { key: isKnown(arg) ? "unknownFolder" : "computed", args: [shorten(arg.displayText)] };
}

/** Checks a write to a file. With `tree`, everything below the path is changed too. */
export function checkWrite(arg: Arg, { findings, scope, input }: ShellContext, { tree = false } = {}): void {
  if (arg.displayText.includes("CODEMONKEY_HOME") && !isKnown(arg)) findings.flagDanger("codemonkey-files");
  for (const path of pathsOf(arg, scope)) {
    if (input.download) findings.downloadedPaths.add(findings.disk.realPath(path));
    findings.flagDanger(findings.protectedPaths.ruleFor(path, { tree }));
    findings.noteWrite(path);
    if (!path.includes(UNKNOWN)) continue;
    findings.unknownReason ??= unknownPathReason(arg);
    // The unknown folder may be the home folder, so that case is checked too.
    const rest = path.slice(path.lastIndexOf(UNKNOWN) + 1);
    if (/^\/[^/]/.test(rest) && !rest.includes("..")) {
      findings.flagDanger(findings.protectedPaths.ruleFor(findings.context.userHome + rest));
    }
  }
}

/** Checks a folder in which a command may change anything. */
export function checkOtherCheckout(folder: Arg, { findings, scope }: ShellContext): void {
  const { disk, protectedPaths: { otherCheckouts } } = findings;
  const paths = pathsOf(folder, scope);
  if (paths.some((path) => otherCheckouts.contains(disk.realPath(path)))) {
    findings.flagDanger("other-checkout");
    findings.exitCount++;
  }
  // From a worktree, a folder that the command computes could be the user's checkout.
  if (otherCheckouts.isInWorktree && scope.isFolderComputed && paths.some((path) => path.includes(UNKNOWN))) {
    findings.unknownReason ??= unknownPathReason(folder);
  }
}

/** In a confined session, notes whether a program that may print a file is given a secret in the tree. */
export function noteSecretArguments({ program, args, findings, scope }: Call): void {
  const { confinement } = findings.context;
  if (!confinement || READS_NAMES_ONLY.test(program)) return;
  const paths = args.filter(isKnown).filter(({ text }) => text.length <= MAX_NAME_LENGTH)
    .flatMap((arg) => [...pathsOf(arg, scope), ...pathsOf(partOf(arg, arg.text.replace(/^.*[=@]/s, "")), scope)]);
  const secret = paths.map((path) => findings.disk.realPath(path)).find((real) =>
    isWithin(real, confinement.tree) && isSecretFile(real.slice(confinement.tree.length)) &&
    findings.disk.exists(real) && !findings.disk.isFolder(real)
  );
  if (secret) findings.secretReason ??= { key: "readsSecret", args: [shorten(secret)] };
}

/** Returns whether an earlier part of the command downloads this file. */
export function isDownloaded(arg: Arg, { findings, scope }: ShellContext): boolean {
  const { downloadedPaths, disk } = findings;
  return downloadedPaths.size > 0 && pathsOf(arg, scope).some((path) => downloadedPaths.has(disk.realPath(path)));
}

/** Returns why reading the file that a word names needs approval, or null if it does not. */
export function askReasonForRead(arg: Arg, { findings, scope }: ShellContext, { content = true } = {}): Reason | null {
  // The commands of a process substitution are judged separately.
  if ((arg.source && arg.text === "/dev/fd/63") || (arg.isListedPath && (!content || arg.areCandidatesSafe?.()))) {
    return null;
  }
  const paths = pathsOf(arg, scope);
  if (arg.isListedPath) return { key: "readsListed", args: [] };
  if (!isKnown(arg)) return { key: "readsOutside", args: [shorten(arg.displayText)] };
  if (paths.some((path) => path.includes(UNKNOWN))) return unknownPathReason(arg);
  return paths.map((path) => findings.askReasonForPath(path, { content })).find(Boolean) ?? null;
}

/** Returns why searching the folder that a word names needs approval, or null if it does not. */
export function askReasonForSearch(root: Arg, { findings, scope }: ShellContext, search: Search): Reason | null {
  if (root.isListedPath) return { key: "readsListed", args: [] };
  const found = pathsOf(root, scope).values().flatMap((folder) => exposedFiles(folder, search, findings));
  return found.next().value?.askReason ?? null;
}
