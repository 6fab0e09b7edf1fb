export const telegramEn = {
  setup: {
    steps: [
      "In Telegram, send /newbot to @BotFather, and choose the bot's name. BotFather answers with its token.",
      "If you want a topic for each session in your direct chat, switch on Threaded Mode in the bot's settings there.",
    ],
    credentials: { botToken: "Bot token" },
    stepsWhenConnected: ["Open a chat with the bot, and press Start."],
  },
  /** How to fix each kind of error. */
  fixes: {
    network: "Check the network, and bots.telegram.domain if it is set. The bot keeps trying.",
    token: "Send /token to @BotFather, and copy the token to botToken.",
    conflict: "Another program is polling with this token. Stop it, or make a bot for each machine.",
    webhook: "This bot has a webhook, so it cannot poll. Remove it with the API's deleteWebhook, or make a new bot.",
    tooFast: "Telegram is limiting the rate. Messages are held, and sent later.",
    blocked: "Open the chat with the bot and press Start, or add the bot to the group and let it send messages.",
    chat:
      "Send /whoami in the chat, and copy its id to subscribers. A group's id changes when it becomes a supergroup.",
    tooLong: "Nothing to do: the message is split and sent again.",
    buttons: "Nothing to do: the card is sent again as text.",
    messageGone: "Nothing to do: the card was deleted, so its outcome is sent as a message.",
    topicGone: "Nothing to do: the topic is gone, so the message is sent to its chat.",
    topicRights: "Make the bot an administrator of the group, with the right to manage topics.",
    tooBig: "Telegram gives bots no file over 20 MB. Send a smaller one.",
  },
};

export type TelegramWords = typeof telegramEn;

export const telegramZh: TelegramWords = {
  setup: {
    steps: [
      "在 Telegram 中向 @BotFather 发送 /newbot，并为机器人取名。BotFather 会回复它的令牌。",
      "如果希望私聊中每个会话各有一个话题，请在那里的机器人设置中打开 Threaded Mode。",
    ],
    credentials: { botToken: "机器人令牌" },
    stepsWhenConnected: ["打开与机器人的对话，点击 Start。"],
  },
  fixes: {
    network: "请检查网络；如果设置了 bots.telegram.domain，也请检查它。机器人会继续重试。",
    token: "向 @BotFather 发送 /token，把令牌填入 botToken。",
    conflict: "另一个程序正在用这个令牌轮询。请停止它，或为每台机器各建一个机器人。",
    webhook: "该机器人设置了 webhook，因此无法轮询。请用 API 的 deleteWebhook 删除它，或新建一个机器人。",
    tooFast: "Telegram 正在限流。消息已暂存，稍后发送。",
    blocked: "打开与机器人的对话并点击 Start，或把机器人加入群组并允许它发言。",
    chat: "在该对话中发送 /whoami，把对话 ID 填入 subscribers。群组升级为超级群组后，ID 会改变。",
    tooLong: "无需处理：消息会拆分后重发。",
    buttons: "无需处理：卡片会改为文字重发。",
    messageGone: "无需处理：卡片已被删除，结果会另发一条消息。",
    topicGone: "无需处理：话题已不存在，消息会改发到所在的对话。",
    topicRights: "把机器人设为群组管理员，并授予管理话题的权限。",
    tooBig: "Telegram 不向机器人提供超过 20 MB 的文件。请发送小一些的。",
  },
};
