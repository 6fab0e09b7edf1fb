export const feishuEn = {
  /** The step that mends each kind of error, in the developer console at open.feishu.cn/app. */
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
    quota: "The month's API calls are spent. Wait for the next month, or upgrade the plan.",
    chat: "Add the bot to the group, in the group's settings under Bots.",
    chatId: "Send /whoami in the chat, and copy its id, which begins with oc_, to subscribers.",
    botAbility: "Add the Bot feature under Add Features, then publish a new version.",
    availability: "Under Version Management & Release, publish a version whose availability includes that person.",
    tooLong: "Nothing to do: the message is split and sent again.",
    tooRich: "Nothing to do: the card is sent again as text.",
    content: "Feishu's content filter or data-loss check refused a message. Read it with the command line.",
    signature: "Copy Encrypt Key from Events & Callbacks, Encryption Strategy to encryptKey.",
    verification: "Copy Verification Token from Events & Callbacks, Encryption Strategy to secret.",
    clock: "Set this machine's clock.",
  },
};

export type FeishuWords = typeof feishuEn;
