export const dingtalkEn = {
  withheld: (code: number, why: string) => `DingTalk delivered that message without its content (${code}). ${why}`,
  setup: {
    steps: [
      "At open-dev.dingtalk.com, create an internal app, and add the Robot capability in Stream mode.",
      "Under Permissions, add qyapi_robot_sendmsg.",
      "Publish a version, with yourself in its visible range. Your id changes when the robot is first published.",
      "Open the Credentials page.",
    ],
    credentials: { appId: "Client ID", appSecret: "Client Secret" },
    stepsWhenConnected: [] as string[],
  },
  /** How to fix each kind of error. "The console" is the developer console at open-dev.dingtalk.com. */
  fixes: {
    network: "Check the network, and bots.dingtalk.domain if it is set. The bot keeps trying.",
    credentials: "Copy Client ID and Client Secret from the console's Credentials page to appId and appSecret.",
    noApp: "Set appId and appSecret. Without them the bot can only reply, and cannot fetch images.",
    permission: "Under Permissions in the console, add qyapi_robot_sendmsg, then publish a version.",
    ipAllowlist: "Under Security Settings in the console, add this machine's public address, or empty the list.",
    allowance: "The organisation's API quota for this month is used up. See Resource Management in the console.",
    incomingQuota: "This month's quota of incoming messages is used up. Wait for the next month, or upgrade the plan.",
    tooFast: "DingTalk is limiting the rate. Messages are held, and sent later.",
    robot: "Switch the robot on under the app's capabilities, publish a version, and add the robot to the group.",
    chat: "Publish the app, with the user in its visible range. In subscribers, use the id that /whoami gives.",
    chatName: "Send /whoami in the chat, and copy its id to subscribers.",
    address: "Copy the custom robot's Webhook address from the group's settings to outgoingUrl.",
    security: "In the custom robot's security settings choose signing alone, and copy the SEC... value to secret.",
    content: "DingTalk's content filter refused the message. Read it with the command line.",
    tooLong: "Nothing to do: the message is split and sent again.",
    signature: "Copy the app's Client Secret to appSecret, or a custom robot's signing secret to secret.",
    clock: "Set this machine's clock.",
  },
};

export type DingtalkWords = typeof dingtalkEn;

export const dingtalkZh: DingtalkWords = {
  withheld: (code, why) => `钉钉送达的这条消息没有内容（${code}）。${why}`,
  setup: {
    steps: [
      "在 open-dev.dingtalk.com 创建企业内部应用，添加“机器人”能力，并选择 Stream 模式。",
      "在“权限管理”中添加 qyapi_robot_sendmsg。",
      "发布一个可见范围包含你自己的版本。机器人首次发布后，你的 ID 会改变。",
      "打开“凭证与基础信息”。",
    ],
    credentials: { appId: "Client ID", appSecret: "Client Secret" },
    stepsWhenConnected: [],
  },
  fixes: {
    network: "请检查网络；如果设置了 bots.dingtalk.domain，也请检查它。机器人会继续重试。",
    credentials: "把开发者后台“凭证与基础信息”中的 Client ID 和 Client Secret 填入 appId 和 appSecret。",
    noApp: "请设置 appId 和 appSecret。没有它们，机器人只能回复消息，也无法获取图片。",
    permission: "在开发者后台的“权限管理”中添加 qyapi_robot_sendmsg，然后发布版本。",
    ipAllowlist: "在开发者后台的“安全设置”中加入本机的公网地址，或清空该列表。",
    allowance: "组织本月的 API 调用量已用完。请查看开发者后台的“资源管理”。",
    incomingQuota: "本月的消息接收额度已用完。请等到下月，或升级版本。",
    tooFast: "钉钉正在限流。消息已暂存，稍后发送。",
    robot: "在“应用能力”中开启机器人，发布版本，并把机器人加入群聊。",
    chat: "请发布应用，并让该用户在可见范围内。subscribers 中请使用 /whoami 给出的 ID。",
    chatName: "在该会话中发送 /whoami，把会话 ID 填入 subscribers。",
    address: "把群设置中自定义机器人的 Webhook 地址填入 outgoingUrl。",
    security: "在自定义机器人的安全设置中只选择“加签”，并把 SEC 开头的密钥填入 secret。",
    content: "消息被钉钉的内容审核拒绝。请在命令行中查看。",
    tooLong: "无需处理：消息会拆分后重发。",
    signature: "把应用的 Client Secret 填入 appSecret，或把自定义机器人的签名密钥填入 secret。",
    clock: "请校准本机时钟。",
  },
};
