// Messages about worktrees, `diff`, `merge` and `prune`.
import { nameList } from "../../core/text/name_list.ts";

export const worktreeErrors = {
  worktreeFailed: (reason: string) => `Cannot prepare the worktree: ${reason}.`,
  worktreeInTheWay: (path: string) => `${path} is no longer a git worktree. Move that folder away.`,
  setupFailed: (exit: string, words: string) =>
    `The worktree.setup command failed (${exit}): ${words || "it printed nothing"}`,
  nothingToCompare: (id: string, dir: string) =>
    `${id} has nothing to compare with: ${dir} was in no git repository, or git could not read it. See "codemonkey logs --type file".`,
  nothingToMerge: (id: string, dir: string) => `${id} has no worktree: its changes are in ${dir} already.`,
  branchGone: (branch: string) =>
    `The branch ${branch} has been deleted. "git reflog" or "git fsck" may still find its commits.`,
  repositoryGone: (dir: string) => `The repository at ${dir} is gone. Move it back first.`,
  mergedInPart: (branch: string, commit: string, names: string[], tree: string) =>
    `Only part of the work was merged: ${branch} was merged (${commit}), but not ${
      nameList(names)
    }. Merge or delete a branch or stash yourself; files are still in ${tree}.`,
  workNotOnBranch: (branch: string, names: string[], tree: string) =>
    `Nothing was merged, and ${branch} lacks some of the work: ${
      nameList(names)
    }. Merge or delete a branch or stash yourself; files are still in ${tree}.`,
  secretsCommitted: (files: string[], branch: string) =>
    `Not merged: the agent committed files that may hold secrets: ${
      nameList(files)
    }. To take them too: git merge ${branch}. To leave them out: git merge --squash ${branch}, then git rm --cached each of them before you commit.`,
  checkoutDirty: (files: string[]) =>
    `Not merged: your own uncommitted files are in the way: ${nameList(files)}. Commit or stash them first.`,
  gitBusy: (dir: string, operation: string) =>
    `Not merged: a git operation (${operation}) is in progress in ${dir}. Finish or abort that first.`,
  unrelatedHistory: (branch: string, dir: string) =>
    `Not merged: ${branch} shares no history with what is checked out in ${dir}. Switch branches first.`,
};

export const worktreeNotices = {
  noWorktree: (reason: "no-repository" | "no-commits", dir: string) =>
    `No worktree, so the agent works in ${dir} itself: ${
      ({
        "no-repository": "it is not in a git repository",
        "no-commits": "the repository has no commits",
      })[reason]
    }.`,
  emptySubmodules: (paths: string) =>
    `These submodules are not checked out in your checkout, so they are empty in the worktree too: ${paths}`,
  uncommitted: (repo: string) => `${repo} has uncommitted changes, which the new worktree lacks.`,
};

export const worktreeWords = {
  saved: {
    unchanged: "It changed nothing, so it leaves no branch.",
    onBranch: (branch: string) => `Its work is on the branch ${branch}.`,
    notAllOnBranch: (branch: string) => `The branch ${branch} does not have all of its work.`,
    treeWasGone: (branch: string) => `Its worktree was already gone. The branch ${branch} has what had been committed.`,
    elsewhere: (names: string) => `The agent put work in: ${names}.`,
    committedSecrets: (files: string) => `The agent itself committed files that may hold secrets: ${files}.`,
    withheld: (files: string, dir: string) =>
      `Not committed, because they may hold secrets or came with the worktree's setup: ${files}. They are in ${dir}.`,
    unfiltered: (files: string, dir: string) =>
      `Git stores only a filtered or converted form of: ${files}. The whole files are in ${dir}.`,
    deleted: (paths: string) => `Deleted, because a tool or the setup can recreate them: ${paths}.`,
    usedBy: (ids: string) => `It is saved again and removed once these sessions have ended: ${ids}.`,
    rescued: (branch: string) => `Work that is not based on that branch is on ${branch}.`,
    switchedTo: (branch: string) => `The agent had switched to ${branch}, which was left as it is.`,
    movedIgnored: (count: number, dir: string) => `Ignored files (${count}) were moved to ${dir}.`,
    leftInPlace: (path: string, reason: string, detail: string) =>
      `The worktree stays at ${path}: ${reason}${detail && ` (${detail})`}.`,
    reasons: {
      "not-our-worktree": "it is not the tree that was made for the session",
      "no-repository": "its repository is gone",
      locked: "it is locked",
      "in-use": "another session is working in it",
      "nested-repository": "a repository inside it has work of its own",
      "unsaved-files": "some files could not be saved",
      "git-refused": "git refused",
    },
  },
  keptBecause: {
    branch: (branch: string) => `kept: ${branch} is not merged, or is checked out`,
    "tree-in-place": (path: string) => `kept: its worktree is still at ${path}`,
    "ignored-files": (path: string) => `kept: ${path} holds files that are nowhere else`,
    "no-repository": (path: string) => `kept: its repository is no longer at ${path}`,
    running: (others: string) =>
      others ? `kept: other sessions are working in its folder: ${others}` : "kept: it is running again",
    error: (message: string) => `kept: ${message}`,
  },
  noChanges: "No changes.",
  diffCut: "The diff was truncated at its size limit. Use git to see all of it.",
  diffSkipped: (paths: string) => `Not compared: ${paths}`,
  merged: (branch: string, into: string, commit: string) => `Merged ${branch} into ${into} (${commit}).`,
  alreadyMerged: (branch: string) => `Nothing to merge: your checkout has all of ${branch}.`,
  leftOutOfMerge: (names: string) => `Not part of this merge: ${names}`,
  removed: (dryRun: boolean): string => dryRun ? "would be removed" : "removed",
  pruned: (count: number, megabytes: string, dryRun: boolean) =>
    `Sessions ${dryRun ? "that would be removed" : "removed"}: ${count} (${megabytes} MB).`,
};
