import type { ChatWords } from "./en.ts";

export const chatZhWith = (slash: string): ChatWords => ({
  slash,
  commands: {
    new: [
      `${slash}new <智能体> <目录> [--name 名称] [--model 模型] [--mode native|hybrid|pty] [--sandbox none|worktree] [--base REF] [--branch B] [--from ID] [--check "…"] [--prompt "…"] [--deny-all|--ask|--approve-reads|--approve-edits|--auto|--approve-all]`,
      `（${slash}新建）启动会话并选中`,
    ],
    use: [`${slash}use <id>`, `（${slash}切换）选中会话`],
    close: [`${slash}close`, `（${slash}断开）离开会话，会话继续运行`],
    exit: [`${slash}exit [id]`, `（${slash}退出）结束会话`],
    resume: [`${slash}resume <id>`, `（${slash}恢复）恢复已结束的会话`],
    list: [`${slash}list`, `（${slash}列表）运行中的会话`],
    history: [`${slash}history`, `（${slash}历史）已结束的会话`],
    status: [`${slash}status [id] [raw]`, `（${slash}状态）会话状态`],
    summary: [`${slash}summary [id] [分钟] [raw]`, `（${slash}摘要）已完成、进行中、受阻、下一步`],
    progress: [`${slash}progress [id] [raw]`, `（${slash}进展）最近的工具调用`],
    jobs: [`${slash}jobs [id] [raw], ${slash}jobs stop [id] <job>`, `（${slash}任务）列出作业，或停止其中一个`],
    screen: [`${slash}screen [id] [raw]`, `（${slash}屏幕）当前屏幕`],
    diff: [`${slash}diff [id] [--turn N] [raw]`, `（${slash}差异）所做的改动`],
    reply: [`${slash}reply [id] [raw]`, `（${slash}回复）智能体的上一条回答`],
    more: [`${slash}more`, `（${slash}更多）长回答的下一部分`],
    say: [`${slash}say <id> <消息>`, `（${slash}发送）给任一会话发消息`],
    now: [`${slash}now [id] <消息>`, `（${slash}立即）把消息插入当前轮次，不支持时则中断该轮次`],
    keys: [`${slash}keys [id] <命令或按键…>`, `（${slash}按键）在终端里输入`],
    abort: [`${slash}abort [id]`, `（${slash}中断）中断当前轮次`],
    compare: [`${slash}compare <id> <id>…`, `（${slash}比较）各会话的文件、行数、检查、用时和词元`],
    check: [`${slash}check [id]`, `（${slash}检查）对它的工作运行项目的检查`],
    undo: [`${slash}undo [id] [--to N]`, `（${slash}撤销）把它的文件恢复到某一轮之前`],
    sync: [`${slash}sync [id] [--with REF]`, `（${slash}同步）把目标分支并入它的工作树`],
    merge: [
      `${slash}merge [id] [--squash] [--done] [-m "…"] [--now] [--skip-check]`,
      `（${slash}合并）把 ${slash}diff 显示的内容合并到你的检出`,
    ],
    pr: [`${slash}pr [id] [--draft] [--title "…"]`, `（${slash}拉取请求）推送，并创建或更新拉取请求`],
    discard: [`${slash}discard [id]`, `（${slash}丢弃）结束它，并移除它的工作树和分支`],
    "set-mode": [`${slash}set-mode [id] <模式>`, `（${slash}模式）切换智能体自身的模式`],
    set: [`${slash}set [id] <键> <值>`, `（${slash}设置）修改智能体的设置`],
    perms: [`${slash}perms [id]`, `（${slash}审批）待审批的请求`],
    show: [`${slash}show <请求> [raw]`, `（${slash}查看）请求全文`],
    allow: [`${slash}allow <请求>`, `（${slash}批准）批准这一次`],
    always: [`${slash}always <请求>`, `（${slash}总是）批准，今后同类请求也批准`],
    deny: [`${slash}deny <请求> [理由]`, `（${slash}拒绝）拒绝`],
    ok: [`${slash}ok`, `（${slash}确认）执行语音转写或迟到的消息`],
    whoami: [`${slash}whoami`, `（${slash}我是谁）配置所需的 id`],
    help: [`${slash}help`, `（${slash}帮助）本列表`],
  },
  helpEnd: `选中会话后，不以 ${slash} 开头的消息都会发给它的智能体。加 raw 则不遮盖密钥。`,
  usage: (form) => `用法：${form}`,
  unknownCommand: (word, selected) =>
    `没有 ${slash}${word} 这个命令，请查看 ${slash}help。${
      selected ? `若是智能体自己的命令，请发送 ${slash}keys /${word}；它没有终端时发送 ${slash}say /${word}。` : ""
    }`,
  noSelection:
    `尚未选中会话。请发送 ${slash}new <智能体> <目录>，或先 ${slash}list 再 ${slash}use <id>。更多见 ${slash}help。`,
  noSessions: `没有运行中的会话。用 ${slash}new <智能体> <目录> 启动一个。`,
  messagesGo: "之后的消息都会发给它。",
  messageResumes: "下一条消息会恢复它。",
  receipt: (status, id) => `→ ${id}：${status}`,
  empty: `这条消息没有文字。请查看 ${slash}help。`,
  unsupported: (kind) => `无法转交“${kind}”类型的消息。请发送文字、图片、文件或语音。`,
  quoteUnread: (reason) => `无法读取被引用的消息${reason ? `（${reason}）` : ""}，智能体没有收到它。请直接粘贴其文字。`,
  quoteNotTyped: "被引用的消息没有发送，因为 shell 会把它当作命令执行。",
  filesTooLarge: (megabytes) => `该消息的图片和文件超过 ${megabytes} MB，未发送任何内容。`,
  notFetched: (reason) => `无法获取图片或文件，未发送任何内容：${reason}`,
  fileSaved: (path) => `已保存为 ${path}`,
  attachmentsUnused: `该命令不接收引用、图片或文件。要交给智能体，请随普通消息或 ${slash}say 发送。`,
  threadOpened: "此话题中的消息会发给这个会话。",
  threadKeeps: (id) => `已在此话题之外选中它。这里的消息仍会发给 ${id}。`,
  tooMany: (limit) => `已有 ${limit} 条消息在等待，这一条未被接收。请稍后重发。`,
  unfinished: (start) =>
    `守护进程在处理你的消息“${start}”时停止了。请用 ${slash}list 或 ${slash}summary 查看，若未执行请重发。`,
  stranger: `你不在此机器人的允许名单中。发送 ${slash}whoami 可获得需要管理员添加的配置。`,
  strangerTapped: `未做任何决定：你不在此机器人的允许名单中。请向机器人发送 ${slash}whoami。`,
  pasteInto: (section) => `请粘贴到 CodeMonkey 的 config.json 的“${section}”中：`,
  tapTaken: "正在处理你的答复。",

  stale: (age) => `这条消息迟到了 ${age}，因此没有执行：`,
  misdirected: "前一条命令失败了，因此这条消息没有执行：",
  confirmHeld: (count) =>
    count > 1 ? `发送 ${slash}ok 可按顺序执行全部 ${count} 条暂缓的消息。` : `发送 ${slash}ok 即可执行。`,
  staleOk: `这条 ${slash}ok 迟到了，因此不确认任何内容。如仍需确认，请重发。`,
  nothingToConfirm: "没有需要确认的内容。",
  heard: (text) => `识别结果：\n${text}\n发送 ${slash}ok 执行，或重新录音。`,
  heardNothing: "这段录音中没有识别出文字。",
  voiceTooLong: (seconds) => `录音超过 ${seconds} 秒，请发送更短的录音。`,
  noTranscriber: "这段录音没有附带转写。请在配置中设置 bots.transcriber，或改为打字。",
  notTranscribed: (reason, suggest) =>
    `无法转写这段录音：${reason}${suggest ? "\n可在配置的 bots.transcriber 中指定其他服务。" : ""}`,

  more: (characters) => `… 还有 ${characters} 个字符：请发送 ${slash}more`,
  masked: (original) => `上一条回答中的密钥已隐藏。${original ? `若要让此聊天中的所有人看到原文：${original}` : ""}`,
  rawNotKept: "原始内容的回复尚未送达，守护进程就停止了；此类回复不会保存。请重新索取。",
  secretsLost: (original) => `该会话的密钥已无从得知，因此无法隐藏。若要让此聊天中的所有人看到原文：${original}`,
  secretFile: "（未显示：从文件名看，它存有密钥。）",
  noMore: "没有更多内容了。",
  morePending: (count) => `另有 ${count} 个请求待审批。处理完这些后再发送 ${slash}perms。`,
  notPending: (request) => `${request} 不在待审批之列。请查看 ${slash}perms。`,
  earlierCalls: (count) => `… 之前还有 ${count} 次调用`,
  blankScreen: "（屏幕为空。）",
  noReply: (id) => `没有记录到回答。可试试 ${slash}screen ${id}`,

  asks: (who) => `${who} 提问：`,
  answerHint: (id) => `用编号或文字回答：${slash}say ${id} <回答>`,
  keysHint: (id) => `只能用按键回答：先 ${slash}screen ${id}，再 ${slash}keys ${id} <按键…>`,
  failed: (who) => `${who} 出错了：`,
  crashed: (exit) => `智能体自行退出了（${exit}）。发消息即可恢复。`,
  turnDone: "本轮已完成。",
  turnHint: (id, terminal, changed) =>
    `${slash}${terminal ? "屏幕" : "回复"} ${id}${changed ? `\n${slash}差异 ${id}` : ""}`,
  dropped: (count) => `有 ${count} 条较早的消息长时间未能发出，已被丢弃。请查看 ${slash}list。`,
  notSent: (reason, request) =>
    request
      ? `请求 ${request} 正在等待，但卡片未能发出（${reason}）。请用“codemonkey perms”查看。`
      : `有一条消息未能发出（${reason}）。`,

  progress: {
    working: (who, age) => `${who}：已工作 ${age}`,
    ended: (who) => `${who}：已不再工作`,
    noTools: "没有工具调用。",
  },

  card: {
    risks: { normal: "风险：普通", unknown: "风险：无法判定", danger: "风险：危险" },
    buttons: { allow: "批准", always: "总是批准", deny: "拒绝" },
    cut: (characters, id) => `⚠ 已截断：有 ${characters} 个字符未显示。批准前请先阅读：${slash}show ${id}`,
    cutHere: "… [已截断]",
    masked: (id) => `疑似密钥的内容已用 ******** 遮盖。查看原文：${slash}show ${id} raw`,
    maskedCode: (id) =>
      `⚠ 用 ******** 遮盖的部分含有 shell 语法，可能会执行命令。批准前请先阅读：${slash}show ${id} raw`,
    secretFile: (id) => `⚠ 从文件名看，该文件存有密钥，因此未显示改动。查看原文：${slash}show ${id} raw`,
    handled: (by, decision) => `已由 ${by} 处理：${decision}`,
    lapsed: "已取消：无人答复即失效，未执行任何操作",
  },

  check: {
    states: {
      off: "未启用",
      incomplete: "未启动",
      connecting: "未连接，正在尝试",
      connected: "已连接",
      listening: "监听中",
      sending: "仅发送",
      failed: "失败",
    },
    people: (users, subscribers) => `允许的用户：${users} · 订阅者：${subscribers}`,
    switchOn: "它已启用，但机器人总开关未打开。请把“bots.enabled”设为 true。",
    missing: (keys) => `配置中缺少：${keys}`,
    port: (reason) => `无法监听：${reason}。请修改 bots.host 或 bots.port。`,
    noAnswer: "平台尚未响应。请检查网络和代理。",
    nobodyAllowed: (platform) =>
      `bots.${platform}.allowedUsers 为空，所有人都会被拒绝。请运行 codemonkey bots setup ${platform}，或向机器人发送 /whoami。`,
    held: (count) => `等待发送的消息：${count}`,
    seeLog: (file) => `每次收发都记录在 ${file} 中。`,
    noneOn: (file) => `没有启用任何机器人。请运行 codemonkey bots setup，或在 ${file} 的“bots”下配置。`,
  },
});

export const chatZh = chatZhWith("/");
