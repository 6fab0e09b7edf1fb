// Messages about what follows an agent's work: checks, undo, sync, merges, pull requests and discarding.
import { nameList } from "../../core/text/name_list.ts";
import type * as en from "../en/landing.ts";

export const landingErrors: typeof en.landingErrors = {
  needsRepository: (what, dir) => `${what} 需要一个已有提交的 git 仓库，而 ${dir} 不在这样的仓库中。`,
  badBranchName: (name) => `“${name}”不能用作会话的分支名。请换一个，例如 fix-login。`,
  branchInUse: (branch, dir) => `${branch} 正在 ${dir} 中被检出。请先在那里切换到别的分支。`,
  branchExists: (branch) => `分支 ${branch} 已存在，不能再从另一个会话的工作开始。请换一个新名字。`,
  attemptsNeedCheck: () => "--attempts 是 --check 允许的轮数。请加上 --check CMD，或去掉它。",
  cannotAutoCheck: (agent) => `${agent} 不是智能体，无法把失败的检查交给它。请使用“codemonkey check”。`,
  noSuchTurn: (turn, last) => last ? `没有第 ${turn} 轮。该会话的轮次是 1 到 ${last}。` : "该会话还没有任何一轮对话。",
  noCheckpoint: (turn) => `第 ${turn} 轮没有检查点：它不在 git 仓库中运行、git 失败，或由旧版本托管。`,
  changedSinceTurn: (files) =>
    `没有撤销任何内容，因为这些文件在那一轮之后又被改动过：${nameList(files)}。请查看“codemonkey diff --turn N”。`,
  undoAcrossSync: (files) =>
    `没有撤销任何内容，因为那一轮之后的合并改动了 ${nameList(files)} 中相同的行。请让智能体自己回退。`,
  filesInTheWay: (files) => `没有做任何改动，因为会覆盖 git 中没有的文件：${nameList(files)}。请先把它们移走。`,
  otherRepository: (first, second) => `${first} 和 ${second} 在不同的仓库中工作。`,
  midTurn: (id, command) =>
    `${id} 正处在一轮对话之中。请先使用“codemonkey wait”或“codemonkey abort”${
      command === "merge" ? "，或使用“codemonkey merge --now”" : ""
    }。`,
  noCheck: () => `没有可运行的检查。请把项目的命令写进配置，例如 "check": "npm test"。`,
  checkUntrusted: (file) => `检查命令写在 ${file} 中，而该文件未被信任。请先阅读它，再在那里运行“codemonkey trust”。`,
  runCheckFailed: (command, lastLine, id) =>
    `检查“${command}”未通过${lastLine && `：${lastLine}`}。工作保留在 ${id} 中。`,
  mergeCheckFailed: (id, command, lastLine, log) =>
    `未合并：检查“${command}”在合并结果上失败${
      lastLine && `（${lastLine}）`
    }。输出在 ${log}。“codemonkey sync ${id}”可以把该结果交给智能体修复。`,
  mergeConflict: (files, id, into) =>
    `未合并，你的检出保持原样：${nameList(files)} 有冲突。如需让智能体解决：codemonkey sync ${id}${
      into ? ` --with ${into}` : ""
    }`,
  conflictsUnresolved: (files) =>
    `没有做任何改动，因为 ${nameList(files)} 中仍有冲突标记。请让智能体解决，或自己编辑这些文件。`,
  foreignCommits: (into, count, commits, from) =>
    `未合并：${into} 还会得到 ${count} 个差异中没有显示的提交：${commits.join("；")}${
      count > commits.length ? "；…" : ""
    }。请先${from && from !== into ? `检出 ${from}` : "合并这些提交"}，或用 --squash 只取差异中显示的内容。`,
  changedSinceDiff: (id) => `未合并：${id} 的工作在那次差异之后又有改动。请重新查看。`,
  mergedButKept: (id, branch) =>
    `${id} 已合并并结束，但 ${branch} 被保留：它还有别的工作，或正被检出。请查看“codemonkey status ${id}”。`,
  landingKilled: (name) => `${name} 在完成之前被终止，已经开始的部分已回滚。请重试。`,
  worktreeBusy: (dir, operation) => `${dir} 里有未完成的 git 操作（${operation}）。请先让智能体完成或中止它。`,
  offItsBranch: (branch) => `智能体已离开它的分支。请先让它切换回 ${branch}。`,
  nothingInCommon: (branch, other) => `${branch} 与 ${other} 没有共同历史。`,
  treeRemoved: (id) =>
    `${id} 已结束，工作树已移除。“codemonkey run ${id} -- CMD”和“codemonkey resume ${id}”可以把它恢复。`,
  wasDiscarded: (id) => `${id} 已被丢弃。“codemonkey resume ${id}”可以恢复它的工作。`,
  nothingToDiscard: (id) => `${id} 没有工作树：它的改动就在你的检出里。“codemonkey undo ${id} --to 1”可以撤销它们。`,
  treeInUse: (id, others) => `其他会话正在 ${id} 的工作树中工作：${others}。请先结束它们。`,
  branchMovedOn: (branch) => `${branch} 上有不是该会话做的提交，因此保持原样。`,
  notDiscarded: (id, dir) =>
    `${id} 已结束，但没有丢弃，因为 ${dir} 里有无法保存的工作。请查看“codemonkey status ${id}”。`,
  noRemote: (dir) => `${dir} 处的仓库没有可推送的远程仓库。请添加一个名为 origin 的。`,
  noBaseBranch: (branch) => `没有可供 ${branch} 合入的其他分支。请先检出拉取请求的目标分支。`,
  nothingToPublish: (id) => `${id} 没有任何改动，无法创建拉取请求。`,
  secretsNotPushed: (files) =>
    `未推送：智能体提交了可能含有机密的文件：${nameList(files)}。请让它把这些文件从提交中移除。`,
  needsForgeProgram: (name) => `拉取请求需要 ${name}，但它不在你的 PATH 中。请安装并登录。`,
  programFailed: (command, words) => `${command} 失败：${words || "没有任何输出"}`,
};

export const landingNotices: typeof en.landingNotices = {
  baseNotPushed: (count, base) =>
    `该拉取请求还包含 ${base} 上没有的、你自己的提交（${count} 个），因为会话是从它们开始的。`,
};

export const landing: typeof en.landing = {
  checks: { running: "运行中", passed: "通过", failed: "失败", cancelled: "已取消", pending: "等待中" },
  stale: (status) => `${status}（已过时）`,
  checking: (command) => `正在检查：${command}`,
  checked: (status, seconds, command) => `检查${status}，用时 ${seconds}：${command}`,
  timedOut: "超时",
  undone: (turn, count) =>
    turn === null
      ? `已取消上一次撤销。改动的文件：${count} 个。`
      : `文件已恢复到第 ${turn} 轮之前的状态。改动的文件：${count} 个。`,
  nothingToUndo: (turn) => turn === null ? "文件已经是上一次撤销之前的状态。" : `文件已经是第 ${turn} 轮之前的状态。`,
  undoAgain: (id) => `智能体会在下一条消息中得知此事。如需取消：codemonkey undo ${id}`,
  notInCheckpoints: (files) => `以下文件不在任何检查点中，保持原样：${files}`,
  upToDate: (branch) => `它已包含 ${branch} 的全部内容。`,
  synced: (branch) => `已并入 ${branch}。`,
  conflictsIn: (branch, files) => `并入 ${branch} 后，${files} 有冲突。`,
  agentResolves: "已请智能体解决。",
  youResolve: "请在工作树中编辑这些文件，然后合并。",
  squashed: (branch, into, commit) => `已把 ${branch} 作为一个提交合并到 ${into}（${commit}）。`,
  mergedTo: (into, commit) => `已合并到 ${into}（${commit}）。`,
  mergedInto: (into, commit) => `${into}（${commit}）`,
  finished: (id) => `${id} 已结束。`,
  opened: (url) => `已创建 ${url}`,
  updated: (url) => `已更新 ${url}`,
  discarded: (id) => `已丢弃 ${id}。在被清理之前，“codemonkey resume ${id}”可以恢复它的工作。`,
  isDiscarded: "已丢弃",
  turnNumber: (turn) => `第 ${turn} 轮`,
};
