export const qqEn = {
  linksRewritten: "(QQ refused a link, so [.] stands for a dot and [:] for a colon.)",
  setup: {
    steps: [
      "At q.qq.com, create a bot, and enable direct and group chats for it.",
      "In its sandbox settings, add your own QQ account, and add the bot as a friend in QQ.",
      "Open Development Settings. If it has an IP allowlist, add this machine's public address.",
    ],
    credentials: { appId: "AppID", appSecret: "AppSecret" },
    stepsWhenConnected: [] as string[],
  },
  /** How to fix each kind of error. "The console" is the developer console at q.qq.com. */
  fixes: {
    network: "Check the network, and bots.qq.domain if it is set. The bot keeps trying.",
    credentials: "Copy AppID and AppSecret from the console's Development Settings to appId and appSecret.",
    token: "QQ refused the access token. If AppSecret was reset in the console, copy the new one to appSecret.",
    ipAllowlist: "Add this machine's public address to the IP allowlist in the console's Development Settings.",
    intents: "Enable direct and group chats for the bot in the console, then run codemonkey restart-daemon.",
    delisted: "The bot is offline. Put it online in the console, then run codemonkey restart-daemon.",
    banned: "The bot is banned. Appeal in the console, then run codemonkey restart-daemon.",
    spent: "The reply window has expired. Send the bot any message to receive the held messages.",
    repeated: "Stop any other program that replies as this bot.",
    proactive: "In QQ, allow proactive messages in the bot's settings for this chat. Until then, send it any message.",
    tooFast: "QQ is limiting the rate. Messages are held, and sent later.",
    chat: "Add the bot to the chat and unmute it. Send /whoami there, and copy the chat's id to subscribers.",
    link: "Register the link's domain under Message URLs in the console.",
    tooLong: "Nothing to do: the message is split and sent again.",
    content: "QQ's content filter refused the message. Read it with the command line.",
    buttons: "Apply for markdown and buttons in the console. Until then, copy the command from the approval.",
    signature: "Copy AppSecret from the console's Development Settings to appSecret.",
    clock: "Set this machine's clock.",
  },
};

export type QqWords = typeof qqEn;

export const qqZh: QqWords = {
  linksRewritten: "（QQ 拒绝了链接，因此用 [.] 表示点，用 [:] 表示冒号。）",
  setup: {
    steps: [
      "在 q.qq.com 创建机器人，并为它开通单聊和群聊。",
      "在沙箱配置中加入你自己的 QQ 号，并在 QQ 里添加该机器人。",
      "打开“开发设置”。如果有 IP 白名单，请加入本机的公网地址。",
    ],
    credentials: { appId: "AppID", appSecret: "AppSecret" },
    stepsWhenConnected: [],
  },
  fixes: {
    network: "请检查网络；如果设置了 bots.qq.domain，也请检查它。机器人会继续重试。",
    credentials: "把开放平台“开发设置”中的 AppID 和 AppSecret 填入 appId 和 appSecret。",
    token: "QQ 拒绝了访问凭证。如果在开放平台重置过 AppSecret，请把新的填入 appSecret。",
    ipAllowlist: "在开放平台“开发设置”的 IP 白名单中加入本机的公网地址。",
    intents: "在开放平台为机器人开通单聊和群聊，然后运行 codemonkey restart-daemon。",
    delisted: "机器人已下架。请在开放平台上线，然后运行 codemonkey restart-daemon。",
    banned: "机器人已被封禁。请在开放平台申诉，然后运行 codemonkey restart-daemon。",
    spent: "回复时限已过。给机器人发任意消息，暂存的消息就会送达。",
    repeated: "请停止其他以该机器人身份回复的程序。",
    proactive: "在 QQ 中该会话的机器人设置里允许主动消息。在此之前，给它发任意消息即可。",
    tooFast: "QQ 正在限流。消息已暂存，稍后发送。",
    chat: "把机器人加入该会话并解除禁言。在会话中发送 /whoami，把会话 ID 填入 subscribers。",
    link: "在开放平台的“消息 URL 配置”中登记该链接的域名。",
    tooLong: "无需处理：消息会拆分后重发。",
    content: "消息被 QQ 的内容审核拒绝。请在命令行中查看。",
    buttons: "在开放平台申请 Markdown 和按钮能力。在此之前，请复制审批消息中的命令。",
    signature: "把开放平台“开发设置”中的 AppSecret 填入 appSecret。",
    clock: "请校准本机时钟。",
  },
};
