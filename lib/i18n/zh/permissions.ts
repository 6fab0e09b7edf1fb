import type * as en from "../en/permissions.ts";

const PATTERN_PROBLEMS: Record<en.PatternProblem, string> = {
  empty: "它是空的",
  tooLong: "它太长",
  control: "它含有换行或其他控制字符",
  quote: "引号没有闭合",
  operator: "它只匹配一条命令的普通单词，引号之外不能有 ; & | < > ( ) $ 或 `。请为每条命令各写一个匹配式",
  noProgram: "它没有以程序名开头",
  notCommand: "它指的是 Claude Code 的工具，而不是命令",
};

export const permissionErrors: typeof en.permissionErrors = {
  badCommandPattern: (pattern, problem) =>
    `“${pattern}”不能用作匹配式：${PATTERN_PROBLEMS[problem]}。匹配式形如 'npm test *'。`,
  patternNotQuoted: (words) =>
    `这些单词会各自成为一个匹配式：${words}。请给匹配式加上引号，如 'npm test *'；只有一个单词的匹配式请逐个添加。`,
  importChanged: (pattern) =>
    `未导入任何内容：已没有受信任的规则给出“${pattern}”。请重新运行“codemonkey policy import”。`,
  severalRequests: (selector, list) => `“${selector}”有多个请求。请指定其中之一：${list}`,
  noRequestWaits: (selector) => `“${selector}”没有待审批的请求。请查看“codemonkey perms”。`,
  noSuchPermissionMode: (mode, known) => `没有权限模式“${mode}”。可用的有：${known}。`,
  hostKeepsMode: (id, mode) =>
    `${id} 由旧版 CodeMonkey 启动，无法更改模式。请先运行“codemonkey kill ${id}”，再运行“codemonkey resume ${id} --${mode}”。`,
  timeoutNeedsWait: () => "--timeout 限制的是 --wait。请同时给出两者，或都不给。",
  turnGoesOn: (seconds, id) =>
    `${seconds} 秒后超时。本轮仍在继续：“codemonkey wait ${id}”可等待它，“codemonkey abort ${id}”可中断它。`,
};

export const permissionNotices: typeof en.permissionNotices = {
  importable: (count) =>
    `智能体自己的设置中有 ${count} 条允许规则尚未导入。想减少询问，请查看“codemonkey policy import”。`,
  ruleNeedsRewrite: (list, rule, pattern) =>
    `permission.${list} 中的“${rule}”是 Claude Code 的语法，不起作用。请改写为“${pattern}”。`,
  allowRuleNotCommand: (rule) =>
    `permission.allow 中的“${rule}”不起作用，因为该列表只涵盖命令。请把它写进 Claude Code 的设置并运行“codemonkey policy import”，或用“codemonkey allow --always”答复这类请求。`,
  ruleOddCharacter: (list, rule, character) =>
    `permission.${list} 中的规则“${rule}”含有字符 ${character}，只会匹配同样含有它的命令。如果是粘贴带来的，请重新输入该规则。`,
  denyRuleForFiles: (rule) =>
    `permission.deny 中的“${rule}”保护不了任何文件，因为该列表只涵盖命令、工具和网址来源。请把它写进智能体自己设置中的拒绝规则。`,
  everyCommand: (pattern) => `警告：“${pattern}”会批准所有不危险的命令。`,
  grantForDanger: (pattern, rule) => `“${pattern}”指的是危险命令（${rule}）。无论有何授权，它仍需由人决定。`,
  allowUnused: (mode) => `--allow 在 --${mode} 下不起作用。`,
  modeChanged: (id, previous, mode) =>
    previous === mode ? `${id} 的模式已经是 ${mode}。` : `已把 ${id} 从 ${previous} 改为 ${mode}。`,
  childNarrowed: (id, mode) => `子会话 ${id} 已收紧为 ${mode}。`,
  jobsGoOn: (id, jobs) => `这些作业仍在运行：${jobs}。请查看“codemonkey jobs ${id}”。`,
  agentGrantsStay: (id, grants) => `在结束并恢复 ${id} 之前，智能体不会询问在它的终端中被始终允许的操作：${grants}。`,
  launchedReadOnly: (id) =>
    `${id} 以只读方式启动，因此智能体没有加载项目的钩子、MCP 服务器、插件和 CodeMonkey 的工具。要加载它们，请结束并恢复该会话。`,
  notLaunchedReadOnly: (id) =>
    `${id} 不是以只读方式启动的，因此智能体已从项目加载的钩子、MCP 服务器和插件仍会运行。要停止它们，请结束并恢复该会话。`,
};

export const permissionWords: typeof en.permissionWords = {
  noGrant: (coveredBy) =>
    coveredBy === undefined ? "仅此一次：没有授权可以涵盖它。" : `无需新的授权：“${coveredBy}”已涵盖它。`,
  grantExcept: (pattern, exceptions) => `${pattern}（${exceptions} 除外）`,
  alreadyGranted: "已有的授权：",
  everyProject: "所有项目",
  modeChanged: (previous, mode) => `权限：${previous} → ${mode}`,
  ruleImport: {
    noRules: "智能体的设置中没有允许规则。",
    nothingNew: "没有可导入的内容。",
    from: (agent, file, project) => `来自 ${file}（${agent}），适用于 ${project}：`,
    untrusted: (file, dir) => `已跳过，因为 ${file} 未被信任。请先阅读它，再在 ${dir} 运行“codemonkey trust”：`,
    untranslatable: (file) => `已跳过，因为 ${file} 中的这些规则无法转换，或已被其他规则覆盖：`,
    granted: (count) => `已有授权或重复的规则：${count} 条。`,
    unreadable: (agent, error) => `无法读取 ${agent} 的设置：${error}`,
    everyCommand: "会批准所有命令",
    confirm: (count) => `添加这 ${count} 项授权吗？[y/N] `,
    howToConfirm: "未添加任何授权。要添加它们，请加上 --yes 再运行一次。",
    declined: "未添加任何授权。",
    added: (count) => `已添加 ${count} 项授权。可用“codemonkey policy list”查看。`,
  },
};
