import type { QqWords } from "./qq_en.ts";

export const qqZh: QqWords = {
  linksRewritten: "（QQ 拒绝了链接，因此用 [.] 表示点，用 [:] 表示冒号。）",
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
