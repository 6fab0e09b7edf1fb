// Worktrees, `diff`, `merge` and `prune`.
import { nameList } from "../../core/text/name_list.ts";
import type * as en from "../en/worktree.ts";

export const worktreeErrors: typeof en.worktreeErrors = {
  worktreeFailed: (reason) => `无法准备工作树：${reason}。`,
  worktreeInTheWay: (path) => `${path} 已不再是 git 工作树。请把该目录移走。`,
  setupFailed: (exit, words) => `worktree.setup 命令失败（${exit}）：${words || "没有任何输出"}`,
  nothingToCompare: (id, dir) =>
    `${id} 没有可供比较的基准：${dir} 当时不在 git 仓库中，或 git 无法读取。请查看“codemonkey logs --type file”。`,
  nothingToMerge: (id, dir) => `${id} 没有工作树：它的改动已经在 ${dir} 里。`,
  branchGone: (branch) => `分支 ${branch} 已被删除。“git reflog”或“git fsck”也许还能找到它的提交。`,
  repositoryGone: (dir) => `${dir} 处的仓库已不存在。请先把它移回来。`,
  mergedInPart: (branch, commit, names, tree) =>
    `只合并了部分工作：${branch} 已合入（${commit}），但不含 ${
      nameList(names)
    }。分支或 stash 请自行合并或删除；文件仍在 ${tree}。`,
  workNotOnBranch: (branch, names, tree) =>
    `没有合并任何内容，且 ${branch} 缺少部分工作：${
      nameList(names)
    }。分支或 stash 请自行合并或删除；文件仍在 ${tree}。`,
  secretsCommitted: (files, branch) =>
    `未合并：智能体提交了可能含有机密的文件：${
      nameList(files)
    }。如需一并合入：git merge ${branch}。如需排除：先 git merge --squash ${branch}，再在提交前对每个文件执行 git rm --cached。`,
  checkoutDirty: (files) => `未合并：会覆盖你未提交的文件：${nameList(files)}。请先提交或暂存（stash）。`,
  gitBusy: (dir, operation) => `未合并：${dir} 里有未完成的 git 操作（${operation}）。请先完成或中止它。`,
  unrelatedHistory: (branch, dir) => `未合并：${branch} 与 ${dir} 当前检出的分支没有共同历史。请先切换分支。`,
};

export const worktreeNotices: typeof en.worktreeNotices = {
  noWorktree: (reason, dir) =>
    `没有创建工作树，智能体将直接在 ${dir} 工作：${
      ({ "no-repository": "它不在 git 仓库中", "no-commits": "仓库还没有任何提交" })[reason]
    }。`,
  emptySubmodules: (paths) => `这些子模块在你的检出里尚未检出，因此在工作树里也是空的：${paths}`,
  uncommitted: (repo) => `${repo} 有未提交的改动，新的工作树里没有这些改动。`,
};

export const worktreeWords: typeof en.worktreeWords = {
  saved: {
    unchanged: "它没有任何改动，因此不留分支。",
    onBranch: (branch) => `它的工作在分支 ${branch} 上。`,
    notAllOnBranch: (branch) => `分支 ${branch} 上没有它的全部工作。`,
    treeWasGone: (branch) => `它的工作树此前已不存在。已提交的内容在分支 ${branch} 上。`,
    elsewhere: (names) => `智能体把一些工作放在了：${names}。`,
    committedSecrets: (files) => `智能体自己提交了可能含有机密的文件：${files}。`,
    withheld: (files, dir) => `以下文件可能含有机密，或来自工作树的准备步骤，因此未提交：${files}。它们在 ${dir}。`,
    unfiltered: (files, dir) => `git 只保存了这些文件经过滤或转换后的内容：${files}。完整文件在 ${dir}。`,
    deleted: (paths) => `以下内容可由工具或准备命令重新生成，已删除：${paths}。`,
    usedBy: (ids) => `这些会话结束后，会再次保存并移除它：${ids}。`,
    rescued: (branch) => `不接续该分支的工作保存在 ${branch} 上。`,
    switchedTo: (branch) => `智能体曾切换到 ${branch}，该分支保持原样。`,
    movedIgnored: (count, dir) => `被忽略的文件（${count} 个）已移到 ${dir}。`,
    leftInPlace: (path, reason, detail) => `工作树保留在 ${path}：${reason}${detail && `（${detail}）`}。`,
    reasons: {
      "not-our-worktree": "它不是为该会话创建的那棵树",
      "no-repository": "它的仓库已不存在",
      locked: "它已被锁定",
      "in-use": "另一个会话正在其中工作",
      "nested-repository": "其中的嵌套仓库有自己的改动",
      "unsaved-files": "有些文件无法保存",
      "git-refused": "git 拒绝了操作",
    },
  },
  keptBecause: {
    branch: (branch) => `保留：${branch} 尚未合并，或正被检出`,
    "tree-in-place": (path) => `保留：它的工作树还在 ${path}`,
    "ignored-files": (path) => `保留：${path} 里有别处没有的文件`,
    "no-repository": (path) => `保留：它的仓库已不在 ${path}`,
    running: (others) => others ? `保留：其他会话正在它的目录里工作：${others}` : "保留：它已重新运行",
    error: (message) => `保留：${message}`,
  },
  noChanges: "没有改动。",
  diffCut: "差异已在上限处截断。完整内容请用 git 查看。",
  diffSkipped: (paths) => `未比较：${paths}`,
  merged: (branch, into, commit) => `已把 ${branch} 合并到 ${into}（${commit}）。`,
  alreadyMerged: (branch) => `无需合并：你的检出已包含 ${branch} 的全部内容。`,
  leftOutOfMerge: (names) => `不在此次合并之内：${names}`,
  removed: (dryRun) => dryRun ? "将被删除" : "已删除",
  pruned: (count, megabytes, dryRun) => `${dryRun ? "将删除" : "已删除"} ${count} 个会话（${megabytes} MB）。`,
};
