import type { Stall } from "../../core/session/stall.ts";
import type * as en from "../en/runs.ts";

export function stalled({ limit, seconds, tools }: Stall): string {
  const stuck = tools.map(({ tool, title }) => `${tool} ${title}`.trim()).join("；");
  if (limit === "idle") return `${seconds} 秒没有任何动静，也没有进行中的工作（空闲时限）`;
  if (limit === "tool") return `${stuck} 在 ${seconds} 秒后仍无结果（工具时限）`;
  return `${seconds} 秒后仍未完成（运行时限），当时在等待${stuck ? ` ${stuck}` : "智能体"}`;
}

export const runErrors: typeof en.runErrors = {
  cannotRun: (agent) => `${agent} 是普通程序，没有回答也没有状态。请直接运行命令，或使用“start ${agent}”。`,
  noPrompt: () => "请给出提示词，或用 - 从标准输入读取。",
  promptIsAgent: (agent) => `“${agent}”是智能体的名字。请再给出提示词，或用 - 从标准输入读取。`,
  outputUnwritable: (file, reason) => `无法把回答写入 ${file}：${reason}。`,
  outputIsFolder: (file) => `无法把回答写入 ${file}：它是目录。请指定一个文件。`,
  outputUnread: (file) => `无法把回答写入 ${file}：没有程序在读取它。`,
  schemaUnreadable: (file, reason) => `无法从 ${file} 读取 JSON Schema：${reason}。`,
  schemaNotObject: (file) => `${file} 的内容必须是 JSON Schema，即一个 JSON 对象。`,
  badSchema: (problem) => `输出所用的 schema 无效：${problem}。`,
  answerInvalid: (problem, id) => `智能体没有给出符合 schema 的回答：${problem}。查看它的回答：codemonkey logs ${id}`,
  runStalled: (agent, stall, retry) => `已停止 ${agent}：${stalled(stall)}。${retry && `当时正在重试：${retry}`}`,
  runSilent: (id) => `时限已到，而 ${id} 的宿主进程没有响应。`,
  programFilesGone: (dir, file) =>
    `${dir} 中缺少此版本的文件，且无法从 ${file} 恢复。请运行“codemonkey restart-daemon”。`,
  hostKilled: () => "它的宿主进程不再响应，已被强制结束。",
  runRefused: (count, first) =>
    `无人应答，已拒绝 ${count} 个请求：${first}。可用规则或更宽的权限模式放行，或用“codemonkey exec --hold”等人处理。`,
  runUnanswered: (question) => `无人回答：${question}。请在提示词中写明，或用“codemonkey exec --hold”等人处理。`,
  stdinStalled: (seconds) => `${seconds} 秒后标准输入上的提示词仍未结束（--timeout）。`,
  noTimeZone: () => "时区没有名称。请把 TZ 设为“Asia/Shanghai”这样的名称。",
  runLimited: (agent, message, resetsAt) => `${agent} 已达到用量上限${resetsAt && `，${resetsAt} 恢复`}：${message}`,
  noAgentLeft: (attempts) => `已达到用量上限，也没有其他智能体可试。${attempts}`,
  noSuchFallback: (name, known) =>
    `配置中的“fallback”包含未知的智能体“${name}”。请使用“auto”，或以下任意几个：${known}。`,
  runEnded: (id, reason) => `${id} 在本轮完成前就结束了${reason ? `：${reason}` : "。"}`,

  reviewNeedsGit: (dir) => `${dir} 不在 git 仓库中，或未安装 git，因此没有差异可审查。`,
  noSuchRef: (ref) => `这里没有名为“${ref}”的提交。在 CI 中请先拉取它。`,
  noForkPoint: (ref) => `HEAD 与 ${ref} 没有共同历史。如果是浅克隆，请拉取完整历史。`,
  cannotReview: (agent, mode) => `${agent} 在 ${mode} 模式下无法保证只读。请换一个智能体或模式。`,
  settingsWouldRun: (agent, path) => `${agent} 会执行项目自带的 ${path}，在这里无法保证只读。请换一个智能体。`,
  emptyReview: (agent) => `${agent} 没有写出审查意见就结束了本轮。进展见该会话的日志。`,
  nothingToReview: (base) => base ? `无需审查：自 ${base} 以来此分支没有改动。` : "无需审查：没有未提交的改动。",

  noSuchRun: (id) => `没有运行“${id}”。请查看“codemonkey queue list”。`,
  noSuchSchedule: (id) => `没有定时任务“${id}”。请查看“codemonkey schedule list”。`,
  badCron: (cron) =>
    `“${cron}”不是形如“30 2 * * 1-5”的时间表。请依次给出分（0-59）、时（0-23）、日（1-31）、月（1-12）和星期（0-6，0 为周日）。`,
  cronNeverComes: (cron) => `“${cron}”所指的时间永远不会到来。请检查其中的日和月。`,
  noSuchTimeZone: (name) => `没有时区“${name}”。请使用“Asia/Shanghai”这样的名称。`,
  notOnRunPath: (program, path) => `找不到程序“${program}”。当前的 PATH 是 ${path}。`,
  noInterpreter: (script, program) => `${script} 需要“${program}”，但 PATH 中没有它。`,
  notOnLoginPath: (program, path) =>
    `定时运行使用登录 shell 的环境，其中找不到程序“${program}”。` +
    `请在 shell 的启动文件中把它所在的目录加入 PATH，或在配置中设置 env.PATH。该 PATH 现在是 ${path}。`,
  runQueueFull: (limit) => `队列中已有 ${limit} 个运行。请等待，或取消一些。`,
  scheduleStillRuns: (id, run) => `${id} 的上一次运行尚未结束。请等它结束，或运行“codemonkey queue cancel ${run}”。`,
  tooManySchedules: (limit) => `已有 ${limit} 个定时任务。请先删除一个。`,
  runLost: () => "它的进程已终止，或机器曾停机。不会再次运行。",
  runPaused: (id) =>
    `${id} 已暂停：添加它时的环境变量已丢失，而你当前的与之不同。如要用当前的运行：codemonkey queue resume ${id}`,
  runCancelled: () => "它在开始前已被取消。",
  runStopped: () => "它在运行中被取消。",
  stoppedBeforeRun: (id) => `守护进程在 ${id} 开始之前已被停止。它仍在队列中。`,
  cancelWaitsForDisk: (id) => `正在停止 ${id}，但磁盘已满。请腾出磁盘空间：它随后会写下记录，并自行结束。`,
  earlierRunFailed: (id) => `由于 ${id} 未完成，已跳过。`,

  httpOff: (config) => `HTTP API 未开启。请在 ${config} 中设置“httpPort”。`,
  httpCannotListen: (port, reason) => `无法监听端口 ${port}：${reason}。请换一个“httpPort”。`,
  foreignRequest: () => "Host 头以及 Origin 头（如果有）必须是本服务自己的地址。",
  noToken: () => "请发送“Authorization: Bearer”，令牌在主目录的 http.token 中。",
  noSuchOperation: (name) => `没有操作“${name}”。GET /v1 可列出全部操作。`,
  bodyTooLarge: (mebibytes) => `请求体超过了 ${mebibytes} MiB。`,
  noSuchShell: (shell, known) => `没有“${shell}”的补全脚本。可用的有：${known}。`,
};

export const run: typeof en.run = {
  choices: { y: "批准一次", a: "始终批准", n: "拒绝一次", r: "始终拒绝", c: "取消" },
  choose: (keys) => `输入 ${keys}，然后回车：`,
  answer: "输入回答，然后回车：",
  answeredElsewhere: (by) => `已由 ${by} 处理。`,
  movingOn: (reason, to) => `改用 ${to}。${reason}`,
  states: {
    waiting: "等待中",
    paused: "已暂停",
    running: "运行中",
    cancelled: "已取消",
    skipped: "已跳过",
    completed: "已完成",
    failed: "失败",
    timeout: "超时",
    check_failed: "检查未通过",
    refused: "被拒绝",
    limit: "用量上限",
    budget: "超出预算",
    unavailable: "智能体不可用",
    interrupted: "已中断",
  },
  labels: {
    session: "会话",
    after: "前置",
    prompt: "提示词",
    cron: "时间表",
    next: "下次",
    last: "上次运行",
    outcome: "结果",
  },
  noRuns: "队列是空的。用“codemonkey queue add”添加运行。",
  somePaused: "已暂停的运行丢失了添加时的环境变量，而你当前的与之不同。“codemonkey queue resume”会用当前的运行它。",
  nothingResumed: "没有需要恢复的已暂停运行。",
  noSchedules: "没有定时任务。用“codemonkey schedule add”添加一个。",
  nextAt: (time) => `首次运行时间为 ${time}，届时守护进程须在运行。`,
  httpAt: (url, tokenFile) => `API 地址为 ${url}，令牌在 ${tokenFile}。`,
  removed: (id) => `已删除 ${id}。`,
};
