export const qqEn = {
  linksRewritten: "(QQ refused a link, so [.] stands for a dot and [:] for a colon.)",
  /** The step that mends each kind of error. The console is the one at q.qq.com. */
  fixes: {
    network: "Check the network, and bots.qq.domain if it is set. The bot keeps trying.",
    credentials: "Copy AppID and AppSecret from the console's Development Settings to appId and appSecret.",
    token: "QQ refused the access token. If AppSecret was reset in the console, copy the new one to appSecret.",
    ipAllowlist: "Add this machine's public address to the IP allowlist in the console's Development Settings.",
    intents: "Enable direct and group chats for the bot in the console, then run codemonkey restart-daemon.",
    delisted: "The bot is offline. Put it online in the console, then run codemonkey restart-daemon.",
    banned: "The bot is banned. Appeal in the console, then run codemonkey restart-daemon.",
    spent: "The time for replies is over. Send the bot any message, and what was held arrives.",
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
