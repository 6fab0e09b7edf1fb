// The words of `codemonkey bots setup`.
import { failureFactory } from "../../i18n/failure.ts";

export const setupEn = {
  ask: (label: string, hasOne: boolean) => `${label} (not shown${hasOne ? "; Enter keeps the present one" : ""}): `,
  checking: "Connecting…",
  connected: "Connected.",
  sendCode: (code: string) => `Send the bot this code from your own account, in a direct chat: ${code}`,
  codeReceived: "The code is right. Finish the setup in the terminal.",
  notReady: "This bot is being set up. Try again later.",
  sender: (who: string) => `The code came from ${who}.`,
  askAllow: "Let this account do everything that you can do on this machine? (y/n) ",
  askSubscribe: (chat: string) => `Send every session's approvals and results to that chat, ${chat}? (y/n) `,
  done: (file: string) => `Saved in ${file}. Send the bot "help" to begin.`,
};

export const setupZh: typeof setupEn = {
  ask: (label, hasOne) => `${label}（不回显${hasOne ? "；直接回车则保留现有的" : ""}）：`,
  checking: "正在连接…",
  connected: "已连接。",
  sendCode: (code) => `用你自己的账号私聊机器人，发送这个验证码：${code}`,
  codeReceived: "验证码正确。请回到终端完成设置。",
  notReady: "该机器人正在设置中，请稍后再试。",
  sender: (who) => `验证码来自 ${who}。`,
  askAllow: "允许该账号在本机做你能做的一切吗？(y/n) ",
  askSubscribe: (chat) => `把所有会话的审批和结果都发到该对话（${chat}）吗？(y/n) `,
  done: (file) => `已保存到 ${file}。向机器人发送“帮助”即可开始。`,
};

export const setupFailure = failureFactory({
  en: {
    unknownPlatform: (name: string, known: string) => `there is no setup for "${name}". The platforms are ${known}`,
    needsTerminal: () => "bots setup asks questions, so it needs a terminal and cannot print JSON",
    badSetting: (key: string) => `${key} is missing or not valid`,
    webhookMode: (name: string) =>
      `bots.${name}.mode is "webhook". Put its keys in the config and switch it on, then run this again`,
    notConnected: (reason: string) => `nothing was saved, as the bot could not connect: ${reason}`,
    noCode: (minutes: number) => `nothing was saved, as the code did not arrive in ${minutes} minutes`,
    declined: () => "nothing was saved",
  },
  zh: {
    unknownPlatform: (name, known) => `没有“${name}”的设置向导。可用的平台有 ${known}`,
    needsTerminal: () => "bots setup 需要提问，因此必须在终端中运行，也不能输出 JSON",
    badSetting: (key) => `${key} 缺失或无效`,
    webhookMode: (name) => `bots.${name}.mode 是“webhook”。请先把它的各项密钥写入配置并启用，再重新运行`,
    notConnected: (reason) => `机器人无法连接，未保存任何内容：${reason}`,
    noCode: (minutes) => `${minutes} 分钟内没有收到验证码，未保存任何内容`,
    declined: () => "未保存任何内容",
  },
});
