export const dingtalkEn = {
  /** The step that mends each kind of error. The console is the one at open-dev.dingtalk.com. */
  fixes: {
    network: "Check the network, and bots.dingtalk.domain if it is set. The bot keeps trying.",
    credentials: "Copy Client ID and Client Secret from the console's Credentials page to appId and appSecret.",
    noApp: "Set appId and appSecret. Without them the bot can only reply, and cannot fetch images.",
    permission: "Under Permissions in the console, add qyapi_robot_sendmsg, then publish a version.",
    ipAllowlist: "Under Security Settings in the console, add this machine's public address, or empty the list.",
    allowance: "The organisation's API calls for this month are spent. See Resource Management in the console.",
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
