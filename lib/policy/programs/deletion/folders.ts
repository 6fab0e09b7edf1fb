// Recognises the removal of whole folders.
import { isWithin } from "../../../core/paths.ts";
import { type Arg, type Call, texts, UNKNOWN } from "../../shell/call.ts";
import { pathsOf } from "../../shell/scope.ts";
import { Options } from "../options.ts";

function realPathsOf(arg: Arg, { findings: { disk }, scope }: Call): string[] {
  return pathsOf(arg, scope).map((path) => disk.realPath(path));
}

/** Whether a word names only what `mktemp` made earlier in the command, and nothing has been moved there. */
function isTemporary(arg: Arg, call: Call): boolean {
  const { findings } = call;
  if (findings.temporaryPaths.length === 0) return false;
  const isMade = (path: string): boolean => findings.temporaryPaths.some((made) => isWithin(path, made));
  findings.budget.spend(findings.parts.length + findings.temporaryPaths.length);
  const wasMovedInto = findings.parts.some(({ words }) =>
    words[0] === "mv" && words.some((word) => word.includes("XXX") || /^\.\/?$/.test(word))
  );
  // If `mktemp` failed, "$dir"/* would be /*.
  return !arg.matches && !arg.text.includes(UNKNOWN) && !wasMovedInto && realPathsOf(arg, call).every(isMade);
}

/**
 * Checks the removal of what is below a folder. With `filtered`, only some files go, so it may be the workspace itself.
 */
export function checkTreeRemoval(folder: Arg, call: Call, { filtered = false } = {}): void {
  const { findings } = call;
  const { workspace } = findings.context;
  if (isTemporary(folder, call)) return;
  for (const path of realPathsOf(folder, call)) {
    // A path that is wholly unknown already needs a person.
    if (path.startsWith(`/${UNKNOWN}`)) continue;
    findings.noteWrite(path);
    const rule = findings.protectedPaths.ruleFor(path, { tree: true });
    if (rule) findings.flagDanger(rule);
    else if (!isWithin(path, workspace) || (path === workspace && !filtered)) findings.flagDanger("remove-outside");
    else if (/\/\.git\/(objects|refs|logs|modules|worktrees|\*)(\/|$)/i.test(path.slice(workspace.length))) {
      findings.flagDanger("discard-work");
    }
  }
}

/** tar and zip can remove the files that they put in an archive. */
export function checkArchiveRemoval(call: Call): void {
  const options = new Options(call.args, { valued: "-f --file" });
  if (!options.has(call.program === "zip" ? "-m --move" : "--remove-files")) return;
  for (const operand of options.operands.slice(1 - options.values("-f --file").length)) checkTreeRemoval(operand, call);
}

export function checkRemoval(call: Call): void {
  const { program, args, findings } = call;
  if (program === "rsync") {
    const isDryRun = new Options(args, { valued: "-e --rsh --exclude --include -f --filter" }).has("-n --dry-run");
    const deletes = texts(args).some((word) => /^--(del(ete.*)?|remove-source-files)$/s.test(word));
    if (deletes && (!isDryRun || texts(args).some((word) => /^--no-(n|dry-run)$/.test(word)))) {
      findings.flagDanger("delete-data");
    }
    return;
  }
  const options = new Options(args, { valued: program === "shred" ? "-n -s" : "" });
  if (program !== "shred" && !options.has("-r -R --recursive")) {
    // A glob empties a folder as well. Programs leave their scratch files in the temporary folders.
    const isScratch = (path: string): boolean =>
      ["/tmp", "/private/tmp", "/var/tmp", findings.context.env.TMPDIR ?? "/tmp"].some((folder) =>
        isWithin(path, findings.disk.realPath(folder)) && !isWithin(path, findings.context.userHome)
      );
    const globs = options.operands.filter((arg) => arg.matches && !realPathsOf(arg, call).every(isScratch));
    for (const glob of globs) checkTreeRemoval(glob, call);
    return;
  }
  const onlyTemporary = options.operands.length > 0 && options.operands.every((operand) => isTemporary(operand, call));
  if (program === "rm" && options.has("-f --force") && !onlyTemporary) findings.flagDanger("recursive-remove");
  for (const operand of options.operands) checkTreeRemoval(operand, call);
}
