// Messages about what follows an agent's work: checks, undo, sync, merges, pull requests and discarding.
import { nameList } from "../../core/text/name_list.ts";

export const landingErrors = {
  needsRepository: (what: string, dir: string) =>
    `${what} needs a git repository with a commit, and ${dir} is in none.`,
  badBranchName: (name: string) => `"${name}" cannot be the name of a session's branch. Choose one such as fix-login.`,
  branchInUse: (branch: string, dir: string) =>
    `${branch} is checked out in ${dir}. Switch to another branch there first.`,
  branchExists: (branch: string) =>
    `The branch ${branch} exists, so it cannot start with another session's work. Choose a new name.`,
  attemptsNeedCheck: () => "--attempts counts the turns that --check allows. Add --check CMD, or leave it out.",
  cannotAutoCheck: (agent: string) =>
    `${agent} is not an agent, so it cannot be handed a failed check. Use "codemonkey check".`,
  noSuchTurn: (turn: number, last: number) =>
    last ? `There is no turn ${turn}. The session's turns are 1 to ${last}.` : "The session has had no turn yet.",
  noCheckpoint: (turn: number) =>
    `Turn ${turn} has no checkpoint: it ran outside a git repository, git failed, or an older version hosted it.`,
  changedSinceTurn: (files: string[]) =>
    `Nothing was undone, because these files have changed since that turn: ${
      nameList(files)
    }. See "codemonkey diff --turn N".`,
  undoAcrossSync: (files: string[]) =>
    `Nothing was undone, because a merge since that turn has changed the same lines in ${
      nameList(files)
    }. Ask the agent to revert it.`,
  filesInTheWay: (files: string[]) =>
    `Nothing was changed, because files that git does not have would be overwritten: ${
      nameList(files)
    }. Move them away first.`,
  otherRepository: (first: string, second: string) => `${first} and ${second} work in different repositories.`,
  midTurn: (id: string, command: string) =>
    `${id} is in the middle of a turn. Use "codemonkey wait" or "codemonkey abort" first${
      command === "merge" ? ', or "codemonkey merge --now"' : ""
    }.`,
  noCheck: () => `There is no check to run. Put your project's command in the config, as in "check": "npm test".`,
  checkUntrusted: (file: string) =>
    `The check is in ${file}, which is not trusted. Read it, then run "codemonkey trust" there.`,
  runCheckFailed: (command: string, lastLine: string, id: string) =>
    `The check "${command}" did not pass${lastLine && `: ${lastLine}`}. The work is kept in ${id}.`,
  mergeCheckFailed: (id: string, command: string, lastLine: string, log: string) =>
    `Not merged: the check "${command}" fails on the merged result${
      lastLine && ` (${lastLine})`
    }. Its output is in ${log}. "codemonkey sync ${id}" gives the agent that result to fix.`,
  mergeConflict: (files: string[], id: string, into: string | null) =>
    `Not merged, and your checkout is as it was: conflicts in ${
      nameList(files)
    }. To have the agent resolve them: codemonkey sync ${id}${into ? ` --with ${into}` : ""}`,
  conflictsUnresolved: (files: string[]) =>
    `Nothing was changed, because conflict markers are still in ${
      nameList(files)
    }. Ask the agent to resolve them, or edit the files.`,
  foreignCommits: (into: string, count: number, commits: string[], from: string | null) =>
    `Not merged: ${into} would also get ${count === 1 ? "a commit" : `${count} commits`} that the diff does not show: ${
      commits.join("; ")
    }${count > commits.length ? "; …" : ""}. ${
      from && from !== into ? `Check out ${from}` : "Merge those"
    } first, or use --squash to take only what the diff shows.`,
  changedSinceDiff: (id: string) => `Not merged: the work of ${id} has changed since that diff. Look at it again.`,
  mergedButKept: (id: string, branch: string) =>
    `${id} was merged and has ended, but ${branch} stays: it has more work, or is checked out. See "codemonkey status ${id}".`,
  landingKilled: (name: string) =>
    `The ${name} was killed before it ended, and what it had begun was rolled back. Try again.`,
  worktreeBusy: (dir: string, operation: string) =>
    `A git operation (${operation}) is in progress in ${dir}. Have the agent finish or abort that first.`,
  offItsBranch: (branch: string) => `The agent has left its branch. Have it switch back to ${branch} first.`,
  nothingInCommon: (branch: string, other: string) => `${branch} shares no history with ${other}.`,
  treeRemoved: (id: string) =>
    `${id} has ended, and its worktree is removed. "codemonkey run ${id} -- CMD" and "codemonkey resume ${id}" bring it back.`,
  wasDiscarded: (id: string) => `${id} was discarded. "codemonkey resume ${id}" brings its work back.`,
  nothingToDiscard: (id: string) =>
    `${id} has no worktree: its changes are in your checkout. "codemonkey undo ${id} --to 1" takes them back.`,
  treeInUse: (id: string, others: string) => `Other sessions work in the worktree of ${id}: ${others}. End them first.`,
  branchMovedOn: (branch: string) => `${branch} has commits that the session did not make, so it is left as it is.`,
  notDiscarded: (id: string, dir: string) =>
    `${id} has ended, but is not discarded, because ${dir} has work that could not be saved. See "codemonkey status ${id}".`,
  noRemote: (dir: string) => `The repository at ${dir} has no remote to push to. Add one named origin.`,
  noBaseBranch: (branch: string) =>
    `There is no other branch for ${branch} to be merged into. Check out the one that the pull request is for.`,
  nothingToPublish: (id: string) => `${id} has changed nothing, so there is nothing for a pull request.`,
  secretsNotPushed: (files: string[]) =>
    `Not pushed: the agent committed files that may hold secrets: ${
      nameList(files)
    }. Have it take them out of its commits.`,
  needsForgeProgram: (name: string) =>
    `A pull request needs ${name}, which is not on your PATH. Install it, and log in.`,
  programFailed: (command: string, words: string) => `${command} failed: ${words || "it printed nothing"}`,
};

export const landingNotices = {
  baseNotPushed: (count: number, base: string) =>
    `The pull request also has commits of your own that ${base} lacks (${count}), because the session started from them.`,
};

export const landing = {
  checks: { running: "running", passed: "passed", failed: "failed", cancelled: "cancelled", pending: "pending" },
  stale: (status: string) => `${status} (stale)`,
  checking: (command: string) => `Checking: ${command}`,
  checked: (status: string, seconds: string, command: string) => `Check ${status} after ${seconds}: ${command}`,
  timedOut: "ran out of time",
  undone: (turn: number | null, count: number) =>
    turn === null
      ? `Took back the last undo. Files changed: ${count}.`
      : `The files are back as they were before turn ${turn}. Files changed: ${count}.`,
  nothingToUndo: (turn: number | null) =>
    turn === null
      ? "The files are already as they were before the last undo."
      : `The files are already as they were before turn ${turn}.`,
  undoAgain: (id: string) => `The agent is told with its next message. To take this back: codemonkey undo ${id}`,
  notInCheckpoints: (files: string) => `Left as they are, because no checkpoint has them: ${files}`,
  upToDate: (branch: string) => `It already has all of ${branch}.`,
  synced: (branch: string) => `Brought in ${branch}.`,
  conflictsIn: (branch: string, files: string) => `Bringing in ${branch} has left conflicts in ${files}.`,
  agentResolves: "The agent has been asked to resolve them.",
  youResolve: "Edit those files in the worktree, and then merge.",
  squashed: (branch: string, into: string, commit: string) =>
    `Merged ${branch} into ${into} as one commit (${commit}).`,
  mergedTo: (into: string, commit: string) => `Merged into ${into} (${commit}).`,
  mergedInto: (into: string, commit: string) => `${into} (${commit})`,
  finished: (id: string) => `${id} has ended.`,
  opened: (url: string) => `Opened ${url}`,
  updated: (url: string) => `Updated ${url}`,
  discarded: (id: string) => `Discarded ${id}. Until it is pruned, "codemonkey resume ${id}" brings its work back.`,
  isDiscarded: "discarded",
  turnNumber: (turn: number) => `turn ${turn}`,
};
