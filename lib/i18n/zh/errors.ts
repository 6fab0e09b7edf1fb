import type { Catalogue } from "../en/mod.ts";
import { agentErrorsZh } from "./agent_errors.ts";
import { budgetErrors } from "./budget.ts";
import { confinementErrors } from "./confinement.ts";
import { gitErrors } from "./git.ts";
import { jobErrors } from "./jobs.ts";
import { landingErrors } from "./landing.ts";
import { permissionErrors } from "./permissions.ts";
import { runErrors } from "./runs.ts";
import { terminalErrors } from "./terminal.ts";
import { usageErrors } from "./usage.ts";
import { webErrors } from "./web.ts";
import { machineErrors } from "./machines.ts";
import { worktreeErrors } from "./worktree.ts";

export const errors: Catalogue["errors"] = {
  ...agentErrorsZh,
  ...budgetErrors,
  ...confinementErrors,
  ...gitErrors,
  ...jobErrors,
  ...landingErrors,
  ...permissionErrors,
  ...runErrors,
  ...usageErrors,
  ...worktreeErrors,
  ...machineErrors,
  ...webErrors,
  ...terminalErrors,
  unexpected: (message) => message,
  interrupted: () => "已中断。",
  badCall: (problem) => `调用无效：${problem}。`,

  homeUnusable: (dir, reason) => `无法使用 ${dir}：${reason}。请把 CODEMONKEY_HOME 设为可写的目录。`,
  homeNotOurs: (dir) => `${dir} 不是只属于你的目录。请删除它，或把 CODEMONKEY_HOME 设为你自己的目录。`,
  loginShellFailed: (shell) => `登录 shell 没有给出环境变量。请确认“${shell} -i -l -c env”无需输入即可结束。`,
  newerFormat: (file, format) => `${file} 的格式版本是 ${format}，来自更新的 CodeMonkey。请升级后再读取。`,
  cannotRecord: (file, reason) => `无法写入 ${file}：${reason}。请腾出磁盘空间后重试。`,
  endWaitsForRoom: (id) =>
    `${id} 的智能体已结束，但磁盘已满。请腾出磁盘空间：会话随后会保存它的工作和最后的事件，并自行结束。`,
  stopWaitsForDisk: (ids) =>
    `守护进程已停止，所有智能体都已结束，但磁盘已满。请腾出磁盘空间：这些会话随后会保存工作和最后的事件，并自行结束：${ids}`,

  configSyntax: (file, line, problem) => `${file}:${line}: 不是有效的 JSON（${problem}）。请修改这一行。`,
  configUnknownKey: (file, line, key, nearest) => `${file}:${line}: 未知的配置项“${key}”。最接近的是“${nearest}”。`,
  configKeyTaken: (file, line, command, key, other) =>
    `${file}:${line}: “keys.${command}”不能是 ${key}，该键已用于“keys.${other}”。请修改其中一个。`,
  configKeyFixed: (file, line, command, key) =>
    `${file}:${line}: “keys.${command}”不能是 ${key}，该键的功能是固定的。请换一个键。`,
  configBadValue: (file, line, key, expected, received) =>
    `${file}:${line}: “${key}”应为 ${expected}，而不是 ${received}。`,
  configDottedKey: (file, line, key, nested) => `${file}:${line}: 未知的配置项“${key}”。请写成 ${nested}。`,
  configEmptyValue: (file, line, key) => `${file}:${line}: “${key}”为空。请填写或删除它。`,
  configMissingKey: (file, line, key) => `${file}:${line}: 缺少“${key}”。请补上。`,
  configRepeatedKey: (file, line, key) => `${file}:${line}: “${key}”设置了两次。请删除其中一处。`,
  configTooDeep: (file, line, limit) => `${file}:${line}: 嵌套超过 ${limit} 层。请检查括号。`,
  configUnknownAgent: (file, line, name, nearest) =>
    `${file}:${line}: 未知的智能体“${name}”。最接近的内置智能体是“${nearest}”；自定义的需要“command”。`,
  configUnreadable: (file, reason) => `无法读取 ${file}：${reason}。请修复或删除它。`,
  initChanged: (key) => `${key} 的建议已经变化，因此未写入任何内容。请重新运行 init。`,
  configNotAFile: (file) => `${file} 必须是不超过 1 MiB 的普通文件。请替换或删除它。`,
  noProjectFile: (name, dir) =>
    `${dir} 及其仓库根目录下都没有 ${name}，也没有会运行程序或含允许规则的智能体配置，无需信任。`,
  tooMuchToTrust: (path, files, mebibytes) =>
    `此项目中的智能体配置超过 ${files} 个文件或 ${mebibytes} MiB（在 ${path}）。请把不属于配置的内容移走。`,
  badVariable: (name) => `环境变量 ${name} 不是有效的 JSON。请修改或取消它。`,

  daemonRunning: (pid) => `守护进程已在运行（pid ${pid}）。可用“kill ${pid}”结束它，会话不受影响。`,
  daemonNotStarting: (log) => `守护进程未能启动。请查看 ${log}，或运行“codemonkey daemon”。`,
  daemonKeepsDying: (log) => `执行此命令时守护进程反复退出。请查看 ${log}。`,
  daemonSilent: (pidFile) => `守护进程没有响应。请结束 ${pidFile} 中的进程，会话不受影响。`,
  otherProtocol: (peer, version) => `${peer} 运行的是 CodeMonkey ${version}，与当前版本无法通信。请使用那个版本。`,
  hostDied: (log) => `智能体就绪之前，会话的宿主进程已退出。请查看 ${log}。`,
  callBeforeResume: (id) =>
    `这个操作在 ${id} 恢复之前已经送达，因此没有再次执行。重试前请先查看“codemonkey logs ${id}”。`,
  hostSilent: (id, pid) => `${id} 的宿主进程（pid ${pid}）没有响应。运行“codemonkey kill ${id}”可结束该会话。`,

  agentTooOld: (agent, version, mode, needed, install) =>
    `${agent} ${version} 版本过旧，${mode} 模式需要 ${needed} 或更新的版本。请升级${install && `（${install}）`}。`,
  configNeedsTrust: (agent, files) =>
    `无法阻止 ${agent} 运行此项目的配置所指定的程序：${files}。请先阅读，再在项目中运行 "codemonkey trust"。`,
  loginLeftOut: (problem, files) =>
    `${problem} 如果登录信息在未加载的 ${files} 中，请先阅读，再在项目中运行 "codemonkey trust"。`,
  commandChangesConversation: (agent, name) =>
    `/${name} 会让 ${agent} 切换到另一段对话，却不告知是哪一段。请新建会话，或使用“codemonkey start ${agent} --mode pty”。`,
  noAgentHasConversation: (id, dir) =>
    `没有会话“${id}”，也没有智能体在 ${dir} 中列出这段对话。请在对话开始的目录中运行，或指明智能体：codemonkey resume ${id} --agent NAME`,
  conversationNotLoaded: (agent, id) =>
    `${agent} 无法在这里载入对话 ${id}。请在对话开始的目录中查看“codemonkey history --agent ${agent}”。`,
  conversationHasNoWorktree: () => "来自外部的对话会在它原来的目录中继续，而 auto 模式需要工作树。请选择其他权限模式。",
  noSuchAgent: (name, known) => `未知的智能体“${name}”。可用的有：${known}。`,
  noSuchMode: (agent, mode, known) => `${agent} 没有 ${mode} 模式。可用的有：${known}。`,
  noSuchDir: (dir) => `目录 ${dir} 不存在。请创建它，或改用其他目录。`,
  cwdGone: () => "当前目录已被删除。请切换到别的目录，或给出完整路径。",
  dirUnusable: (dir, reason) => `无法在 ${dir} 工作：${reason}。请检查它的权限。`,
  workspaceGone: (id, dir) => `${id} 的工作目录 ${dir} 已不存在。请把它恢复，或启动新会话。`,
  notExecutable: (program) => `${program} 无法运行。如果它是脚本：chmod +x ${program}`,
  stillStarting: (id) => `已中断，${id} 仍在启动。可用“codemonkey kill ${id}”结束它。`,
  noSuchModel: (agent, model, known) => `${agent} 没有模型“${model}”。请写成 provider/model，例如：${known}。`,
  noSuchSubagent: (agent, name, known) => `${agent} 没有名为“${name}”的智能体。可用的有：${known}。`,
  noAgentGiven: () => "请指定一个智能体。“codemonkey adapters”会列出它们。",
  onlyOneOf: (choices) => `请只给出其中一个：${choices}。`,
  takesNoModel: (agent, mode) => `${agent} 在 ${mode} 模式下没有模型可选。请去掉 --model。`,
  programMissing: (program, agent, install) =>
    `找不到程序“${program}”。请安装它${
      install && `（${install}）`
    }、把它加入 PATH，或在配置中设置 agents.${agent}.command。`,
  notLoggedIn: (agent, words, fix) => `${agent} 尚未登录：${words}${fix && `（解决办法：${fix}）`}`,
  noCredential: (agent, variables) => `${agent} 提供了认证方式，但没有任何对应的凭据。请设置其中之一：${variables}。`,
  agentRefused: (agent, what, reason) => `${agent} 拒绝了 ${what}：${reason}`,
  modeStopsAsking: (agent, mode) =>
    `在“${mode}”下，${agent} 会不经询问就行动。想少被询问，请运行“codemonkey policy mode ID approve-edits”。`,
  noSuchAgentMode: (agent, mode, known) => `${agent} 没有“${mode}”模式。可用的有：${known}。`,
  noSuchSetting: (agent, key, known) => `${agent} 没有设置项“${key}”。可用的有：${known}。`,
  noSuchValue: (key, value, known) => `${key} 不能设为“${value}”。可用的有：${known}。`,
  hasNoModes: (agent, mode) => `${agent} 在 ${mode} 模式下没有可设置的模式。有终端时请用“codemonkey keys”。`,
  hasNoSettings: (agent, mode) => `${agent} 在 ${mode} 模式下没有可修改的设置。有终端时请用“codemonkey keys”。`,
  commandNeedsTerminal: (agent, name, mode, known) =>
    `${agent} 即使支持 /${name}，也只能在终端里使用：请使用“codemonkey start ${agent} --mode ${mode}”。${
      known && `当前可用：${known}。`
    }`,
  badName: (name) => `“${name}”不能用作名称。最多 64 个文字、数字、空格或 _ . @ + / -，且不能以“cm_”或标点开头。`,
  nameTaken: (name) => `已有运行中的会话名为“${name}”。请换一个名称，或先结束那个会话。`,
  argStopsAsking: (agent, flag) => `${flag} 会让 ${agent} 不经询问就行动。请去掉它。`,
  argOpensServer: (agent, flag) => `不允许使用 ${flag}：${agent} 的服务只供所在会话使用。请去掉它。`,
  argTakesOver: (agent, flag) => `${flag} 会让 ${agent} 脱离会话的控制。请去掉它。`,
  hooksOff: (agent) =>
    `${agent} 没有运行让它先询问的钩子。请从它的设置中删除“disableAllHooks”或“allowManagedHooksOnly”，或换一种模式启动。`,
  argIsOurs: (flag) => `${flag} 是“codemonkey start”的选项。请把它放在“--”之前。`,
  argNeedsValue: (flag) => `${flag} 需要一个值。`,
  agentDied: (agent, exit, words) => `${agent} 在启动时退出（${exit}）：${words || "没有任何输出"}`,
  startTimedOut: (agent, seconds, words) => `${agent} 在 ${seconds} 秒后仍未就绪，已被停止：${words || "没有任何输出"}`,
  cannotForceAsking: (agent, parts) => `${agent} 自己的配置使这些部分不再询问：${parts}。请从中删除相应设置。`,
  killedWhileStarting: (id) => `${id} 在就绪之前被结束。`,

  noSuchSession: (selector) => `没有会话“${selector}”。请查看“codemonkey list”和“codemonkey history”。`,
  ambiguousSession: (selector, count, ids) => `“${selector}”匹配 ${count} 个会话（${ids}）。请多输入几位。`,
  noSuchRequest: (request) => `没有请求“${request}”。请查看“codemonkey perms”。`,
  sessionEnded: (id) => `${id} 已结束。可用“codemonkey resume ${id}”恢复它。`,
  wouldRunAgain: (id) => `${id} 已结束，恢复它会再次运行它的命令。如确需如此：codemonkey resume ${id}`,
  noTerminal: (id, agent, others) =>
    `${id} 以 native 模式运行，没有终端。${
      others ? `请用“codemonkey start ${agent} --mode ${others}”启动会话。` : `${agent} 没有带终端的模式。`
    }`,
  unknownCaller: () => "无法确认调用方的身份，已拒绝此调用。请在守护进程所在的机器上运行，不要从其他容器里运行。",
  fromInsideSession: (what) => `会话内部不能使用“${what}”：智能体不得扩大权限。请在你自己的终端里运行。`,
  noSuchGrant: (name) => `“${name}”没有对应到唯一的授权。请查看“codemonkey policy list”。`,
  takesNoAttachment: (agent, mode, kind) =>
    `${agent} 在 ${mode} 模式下不接受 ${kind} 附件。请查看“codemonkey adapters”。`,
  answerTakesNoFiles: () => "智能体正在等待回答，而回答不能带附件。请先回答。",
  attachmentUnreadable: (path, reason) => `无法附加 ${path}：${reason}。`,
  attachmentNotAFile: (path) => `无法附加 ${path}：它不是普通文件。`,
  attachmentFormat: (path, known) => `${path} 的内容不是这些格式之一：${known}。请先转换。`,
  attachmentsTooLarge: () => "附件总大小超过 20 MiB。请减少或缩小附件。",
  demoNeedsGit: () => "演示需要一个 git 项目，但尚未安装 git。",
  needsTerminal: (command) => `“${command}”的输入和输出都必须是终端。在脚本里请用 screen、keys 或 logs。`,
  terminalNotRunning: (id) => `${id} 的终端里没有程序在运行。请查看“codemonkey logs”。`,
  keysUnread: (seconds) => `程序已有 ${seconds} 秒没有读取输入。按键仍在排队等它读取。`,
  tooManyMentions: (limit) => `消息中用 @ 提到的文件超过 ${limit} 个，智能体会读取它们。请减少数量，或去掉 @。`,
  mentionStays: () => "消息中提到的一个文件已被拒绝读取，但智能体仍会读取它。请去掉它前面的 @。",
  mentionInKeys: () => "这些按键用 @ 提到了智能体未经询问不得读取的文件。请用“codemonkey say”发送这段文字。",
  actedUnasked: (agent, action) => `已停止 ${agent}：它未经询问就执行了此会话不允许的操作：${action}`,
  stdinNotUtf8: () => "标准输入中的文本不是 UTF-8。请先转换，例如使用 iconv。",
  sayToWider: (id, mode, from) =>
    `${id} 的权限（${mode}）比 ${from} 更宽，因此不能从该会话内部向它发消息。请在你自己的终端里发送。`,
  emptyMessage: () => "消息为空。请给出文本，或用 - 从标准输入读取。",
  messageTooLong: () => "消息超过 1 MiB。请把内容存入文件，再把路径告诉智能体。",
  notQueued: (id) => id ? `“${id}”不是某一条排队消息的 id。请查看“codemonkey queued”。` : "没有排队中的消息。",
  withdrawn: () => "该消息在轮到它之前已被撤回。",
  queueFull: (limit) => `已有 ${limit} 条消息在排队。请等智能体处理完再发。`,
  abortIgnored: (id, seconds) => `${seconds} 秒后本轮仍在运行。可用“codemonkey kill ${id}”结束会话。`,
  answerNotDelivered: (request, reason) => `对 ${request} 的答复没有送达智能体：${reason}。请中断本轮。`,
  turnFailed: (message) => `本轮失败：${message}`,
  turnAborted: () => "本轮已被中断。",

  waitTimedOut: (seconds) => `等待 ${seconds} 秒后超时。`,
  endedBefore: (id, condition) => `${id} 已结束，不会再等到“${condition}”。请查看“codemonkey status”。`,
  endedBeforeText: (id) => `${id} 已结束，没有出现该文本。请查看“codemonkey screen”或“codemonkey logs”。`,
  badPattern: (reason) => `无法使用该正则表达式：${reason}。语法为 RE2，不支持环视和反向引用。`,
  patternTooLong: (limit) => `正则表达式超过 ${limit} 个字符。请缩短它。`,
};
