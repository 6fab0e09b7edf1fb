import { MANIFEST } from "./manifest.ts";

export const slackEn = {
  setup: {
    steps: [
      "At api.slack.com/apps, choose Create New App, From a manifest, and paste the YAML below.",
      "Under Install App, install it to your workspace. That gives the Bot User OAuth Token.",
      "Under Basic Information, App-Level Tokens, generate a token with the scope connections:write.",
    ],
    manifest: MANIFEST,
    credentials: { botToken: "Bot User OAuth Token (xoxb-)", appToken: "App-Level Token (xapp-)" },
    stepsWhenConnected: ["In Slack, open the app's Messages tab."],
  },
  /** How to fix each kind of error, in the app's settings at api.slack.com/apps. */
  fixes: {
    network: "Check the network, and bots.slack.domain if it is set. The bot keeps trying.",
    token: "Copy the xoxb- token from Install App to botToken, and the xapp- token from Basic Information to appToken.",
    scope:
      "Add the scope that the message names under OAuth & Permissions, then reinstall the app. appToken needs connections:write.",
    socketMode: "Switch on Socket Mode in the app's settings.",
    connections:
      "Slack gives each event to only one connection. Stop the other program that uses this app, then run codemonkey restart-daemon.",
    tooFast: "Slack is limiting the rate. Messages are held, and sent later.",
    busy: "Slack is busy. Messages are held, and sent later.",
    invite: "Invite the bot to the channel with /invite, and let it post there.",
    messagesTab: "Under App Home, switch on the Messages tab, and let users send messages from it.",
    chat: "Send !whoami in the chat, and copy its id to subscribers.",
    tooLong: "Nothing to do: the message is split and sent again.",
    blocks: "Nothing to do: the card is sent again as text.",
    messageGone: "Nothing to do: the card cannot be edited, so its outcome is sent as a message.",
    threadGone: "Nothing to do: the thread is gone, so the message is sent to its chat.",
  },
};

export type SlackWords = typeof slackEn;

export const slackZh: SlackWords = {
  setup: {
    steps: [
      "在 api.slack.com/apps 选择 Create New App、From a manifest，粘贴下面的 YAML。",
      "在 Install App 中把它安装到工作区，得到 Bot User OAuth Token。",
      "在 Basic Information 的 App-Level Tokens 中生成一个带 connections:write 权限的令牌。",
    ],
    manifest: MANIFEST,
    credentials: { botToken: "Bot User OAuth Token (xoxb-)", appToken: "App-Level Token (xapp-)" },
    stepsWhenConnected: ["在 Slack 中打开该应用的“消息”页签。"],
  },
  fixes: {
    network: "请检查网络；如果设置了 bots.slack.domain，也请检查它。机器人会继续重试。",
    token: "把 Install App 中的 xoxb- 令牌填入 botToken，把 Basic Information 中的 xapp- 令牌填入 appToken。",
    scope: "在 OAuth & Permissions 中添加错误信息提到的权限，然后重新安装应用。appToken 需要 connections:write。",
    socketMode: "在应用设置中打开 Socket Mode。",
    connections: "Slack 只把每个事件交给一个连接。请停止使用该应用的其他程序，然后运行 codemonkey restart-daemon。",
    tooFast: "Slack 正在限流。消息已暂存，稍后发送。",
    busy: "Slack 系统繁忙。消息已暂存，稍后发送。",
    invite: "用 /invite 把机器人邀请进频道，并允许它发言。",
    messagesTab: "在 App Home 中打开 Messages 页签，并允许用户从那里发消息。",
    chat: "在该对话中发送 !whoami，把对话 ID 填入 subscribers。",
    tooLong: "无需处理：消息会拆分后重发。",
    blocks: "无需处理：卡片会改为文字重发。",
    messageGone: "无需处理：卡片无法编辑，结果会另发一条消息。",
    threadGone: "无需处理：消息列已不存在，消息会改发到所在的对话。",
  },
};
