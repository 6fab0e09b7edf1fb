export const feishuEn = {
  addressesRewritten: "(Feishu refused an e-mail address, so [at] stands for @.)",
  setup: {
    steps: [
      "At open.feishu.cn/app, create a custom app, and add the Bot feature. For Lark, use open.larksuite.com/app, and run this command with --domain https://open.larksuite.com.",
      "Under Permissions & Scopes, add im:message.p2p_msg:readonly, im:message.group_at_msg:readonly, im:message:send_as_bot, im:message:readonly, im:chat:readonly.",
      "Open Credentials & Basic Info.",
    ],
    credentials: { appId: "App ID", appSecret: "App Secret" },
    stepsWhenConnected: [
      "Under Events & Callbacks, choose the long connection on both tabs. Add the event im.message.receive_v1 and the callback card.action.trigger.",
      "Publish a version, with yourself in its availability range.",
    ],
  },
  /** How to fix each kind of error, in the developer console at open.feishu.cn/app. */
  fixes: {
    network: "Check the network, and bots.feishu.domain if it is set. The bot keeps trying.",
    appId: "Copy App ID from Credentials & Basic Info to appId. Only a custom app can use the long connection.",
    credentials: "Copy App ID and App Secret from Credentials & Basic Info to appId and appSecret.",
    appDisabled:
      "Check App ID and App Secret, and have an administrator enable the app under Workplace, App Management.",
    host: 'The app is on the other service. For Lark set domain to "https://open.larksuite.com"; for Feishu remove it.',
    connections: "The app has too many connections. Stop the other programs that use it.",
    busy: "Feishu is busy. The bot keeps trying.",
    token: "Feishu refused the access token. If App Secret was reset, copy the new one to appSecret.",
    scope: "Add the scope that the message names under Permissions & Scopes, then publish a new version.",
    tooFast: "Feishu is limiting the rate. Messages are held, and sent later.",
    ipAllowlist: "Add this machine's public address to the IP allowlist under Security Settings.",
    quota: "This month's API quota is used up. Wait for the next month, or upgrade the plan.",
    chat: "Add the bot to the group, in the group's settings under Bots.",
    chatId: "Send /whoami in the chat, and copy its id, which begins with oc_, to subscribers.",
    botAbility: "Add the Bot feature under Add Features, then publish a new version.",
    availability: "Under Version Management & Release, publish a version whose availability includes that person.",
    tooLong: "Nothing to do: the message is split and sent again.",
    tooRich: "Nothing to do: the card is sent again as text.",
    content: "Feishu's content filter refused a message. Read it with the command line.",
    dataLoss: "The tenant's data-loss check refused a message. Read it with the command line.",
    threadGone: "Nothing to do: the thread is gone, so the message is sent to its chat.",
    noThreads: "Nothing to do: this group has no threads, so the message is sent to the group.",
    signature: "Copy Encrypt Key from Events & Callbacks, Encryption Strategy to encryptKey.",
    verification: "Copy Verification Token from Events & Callbacks, Encryption Strategy to secret.",
    clock: "Set this machine's clock.",
  },
};

export type FeishuWords = typeof feishuEn;

export const feishuZh: FeishuWords = {
  addressesRewritten: "（飞书拒绝了邮箱地址，因此用 [at] 表示 @。）",
  setup: {
    steps: [
      "在 open.feishu.cn/app 创建企业自建应用，并添加“机器人”能力。Lark 请使用 open.larksuite.com/app，并在运行本命令时加上 --domain https://open.larksuite.com。",
      "在“权限管理”中添加 im:message.p2p_msg:readonly, im:message.group_at_msg:readonly, im:message:send_as_bot, im:message:readonly, im:chat:readonly。",
      "打开“凭证与基础信息”。",
    ],
    credentials: { appId: "App ID", appSecret: "App Secret" },
    stepsWhenConnected: [
      "在“事件与回调”的两个页签中都选择长连接，添加事件 im.message.receive_v1 和回调 card.action.trigger。",
      "发布一个可用范围包含你自己的版本。",
    ],
  },
  fixes: {
    network: "请检查网络；若设置了 bots.feishu.domain 也请核对。机器人会继续重试。",
    appId: "把“凭证与基础信息”中的 App ID 复制到 appId。只有企业自建应用能使用长连接。",
    credentials: "把“凭证与基础信息”中的 App ID 和 App Secret 复制到 appId 和 appSecret。",
    appDisabled: "请核对 App ID 和 App Secret，并请管理员在“工作台 - 应用管理”中启用该应用。",
    host: "应用属于另一个服务。Lark 请把 domain 设为“https://open.larksuite.com”，飞书请删除该项。",
    connections: "该应用的连接数过多。请停止其他使用它的程序。",
    busy: "飞书系统繁忙。机器人会继续重试。",
    token: "飞书拒绝了访问令牌。若重置过 App Secret，请把新值复制到 appSecret。",
    scope: "在“权限管理”中添加错误信息提到的权限，然后发布新版本。",
    tooFast: "飞书正在限流。消息会暂存，稍后发送。",
    ipAllowlist: "在“安全设置”的 IP 白名单中添加本机的公网地址。",
    quota: "本月的 API 调用额度已用完。请等到下月，或升级版本。",
    chat: "在群设置的“群机器人”中添加该机器人。",
    chatId: "在该会话中发送 /whoami，把以 oc_ 开头的 id 复制到 subscribers。",
    botAbility: "在“添加应用能力”中添加“机器人”，然后发布新版本。",
    availability: "在“版本管理与发布”中发布一个可用范围包含该用户的版本。",
    tooLong: "无需处理：消息会拆分后重发。",
    tooRich: "无需处理：卡片会改为文字重发。",
    content: "消息被飞书的内容审核拒绝。请用命令行查看。",
    dataLoss: "消息被企业的防泄漏检查拒绝。请用命令行查看。",
    threadGone: "无需处理：话题已不存在，消息会改发到所在的会话。",
    noThreads: "无需处理：该群不支持话题，消息会直接发到群里。",
    signature: "把“事件与回调 - 加密策略”中的 Encrypt Key 复制到 encryptKey。",
    verification: "把“事件与回调 - 加密策略”中的 Verification Token 复制到 secret。",
    clock: "请校准本机时钟。",
  },
};
