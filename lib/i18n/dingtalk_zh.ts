import type { DingtalkWords } from "./dingtalk_en.ts";

export const dingtalkZh: DingtalkWords = {
  fixes: {
    network: "请检查网络；如果设置了 bots.dingtalk.domain，也请检查它。机器人会继续重试。",
    credentials: "把开发者后台“凭证与基础信息”中的 Client ID 和 Client Secret 填入 appId 和 appSecret。",
    noApp: "请设置 appId 和 appSecret。没有它们，机器人只能回复消息，也无法获取图片。",
    permission: "在开发者后台的“权限管理”中添加 qyapi_robot_sendmsg，然后发布版本。",
    ipAllowlist: "在开发者后台的“安全设置”中加入本机的公网地址，或清空该列表。",
    allowance: "组织本月的 API 调用量已用完。请查看开发者后台的“资源管理”。",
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
