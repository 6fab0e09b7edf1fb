import type * as en from "../en/web.ts";

export const webErrors: typeof en.webErrors = {
  webCannotListen: (port, reason) =>
    `网页应用无法监听端口 ${port}：${reason}。请释放该端口，或设置“web.port”后重新配对设备。`,
  foreignWebRequest: () => "这不是网页应用的地址。如果使用代理，请把“web.origin”设为代理的 HTTPS 地址。",
  wrongCode: () => "此链接有误、已被使用或已超过五分钟。请运行“codemonkey web”获取新链接。",
  tooManyCodes: () => "错误的配对码太多。请等一分钟，或运行“codemonkey web”获取新链接。",
  noSuchDevice: (device) => `没有设备“${device}”。请查看“codemonkey web devices”。`,
  severalDevices: (name) => `有多台设备名为“${name}”。请使用“codemonkey web devices”列出的 ID。`,
  badDeviceName: () => "--name 需要 1 到 60 个可见字符。",
  deviceOnlyLooks: () => "此设备以 --read-only 配对，只能查看。",
  notFromBrowser: (method) => `不能从浏览器调用“${method}”。`,
  unknownPushService: (origin) =>
    `${origin} 不是已知的推送服务。如果它属于你的浏览器，请把它加入配置的“web.pushServices”。`,
};

export const web: typeof en.web = {
  linkPairs: "此链接可在五分钟内配对一个浏览器。使用它的人能以你的身份运行命令。",
  linkOnlyLooks: "此链接可在五分钟内配对一个浏览器。该浏览器只能查看。",
  forPhone: (address) => `它只能在本机使用。要用手机，请在 ${address} 前放一个 HTTPS 代理，并设置“web.origin”。`,
  proxyTo: (address) => `你的代理需要转发到 ${address}。`,
  noDevices: "还没有配对的浏览器。用“codemonkey web”配对一个。",
  revoked: (name, id) => `已撤销 ${name}（${id}）。`,
  access: "权限",
  paired: "配对时间",
  lastSeen: "上次连接",
  readOnly: "只读",
  fullAccess: "完整",
  news: {
    request: "正在等待你批准",
    question: "有问题要问你",
    finished: "已完成本轮",
    failed: "本轮失败了",
  },
  demoRuns: "演示正在运行。按 Ctrl+C 结束。",
  demoLines: {
    edited: "修好了。打开**审阅**查看差异，或到**收件箱**处理下一个需要你的会话。",
    ran: "完成了，只改动了临时项目。可以在下面给我写消息。",
    refused: "明白，我没有改动任何东西。说“再来”，我就再问一次。",
  },
};
