import type * as en from "../en/machines.ts";

export const machineErrors: typeof en.machineErrors = {
  badMachineName: (name) => `“${name}”不能用作机器名。请使用不超过 32 个字母、数字、点、连字符或下划线。`,
  badMachineTarget: (target) => `“${target}”不是 ssh 的目标地址。请写成 me@build-box 的形式。`,
  machineNeedsTarget: () => "请给出 ssh 的目标地址（ssh 选项写在 -- 之后）或 --command，二者取其一。",
  hostKeysStayChecked: () => "主机密钥始终会被校验。请先用 ssh 连接一次并接受密钥，并去掉 StrictHostKeyChecking。",
  machineExists: (name) => `已有名为 ${name} 的机器。如要替换：codemonkey machine remove ${name}`,
  machineIsThisOne: (name) => `${name} 指向的就是本机的当前用户，其会话已经在列表中。`,
  noSuchMachine: (name, names) =>
    `没有名为 ${name} 的机器。${names.length ? `现有：${names.join("、")}` : "添加机器：codemonkey machine add"}`,
  machineRemoved: (name) => `机器 ${name} 已被移除，其上的会话继续运行。`,
  sshMissing: () => "PATH 中没有 ssh。请安装 OpenSSH 客户端。",
  hostKeyUnknown: (name, byHand) => `还不认识 ${name} 的主机密钥。请连接一次，核对并接受它：${byHand}`,
  hostKeyChanged: (name, byHand) => `${name} 的主机密钥变了，可能遭到了攻击。ssh 会说明如何处理：${byHand}`,
  loginRefused: (name, byHand) =>
    `${name} 拒绝了登录。如果密钥设有口令，请用 ssh-add 加载。此命令须无需提问即可登录：${byHand}`,
  machineUnreachable: (name, why, byHand) => `无法连接 ${name}（${why}）。请尝试：${byHand}`,
  machineSilent: (name) => `无法连接 ${name}：它没有响应。连接会自动恢复。`,
  linkLostInCall: (name) => `与 ${name} 的连接已中断，无法确定命令是否生效。请在连接恢复后查看。`,
  notInstalledThere: (name, platform) =>
    `${name}（${platform}）上没有安装 CodeMonkey。要复制过去，请使用“codemonkey machine add --yes”或“codemonkey machine upgrade”。`,
  otherPlatform: (name, platform) =>
    `${name} 是另一种平台（${platform}）。请用 --file 指定该平台的版本，或在那里安装为 ~/.local/bin/codemonkey。`,
  nothingToInstall: (path) =>
    `${path === null ? "当前程序不是打包的可执行文件" : `${path} 不是文件`}。请用 --file 指定要安装的可执行文件。`,
  installFailed: (name, why) => `无法在 ${name} 上安装，那里没有任何改动。${why}`,
  bridgeFailed: (name, why) =>
    `CodeMonkey 在 ${name} 上无法启动（${why}）。重新安装：codemonkey machine upgrade ${name}`,
  machineOlder: (name) => `${name} 上的 CodeMonkey 版本太旧。请运行：codemonkey machine upgrade ${name}`,
  machineNewer: (name, version) => `${name} 运行的是更新的 CodeMonkey ${version}。请升级本机。`,
  daemonOlderThere: (version) => `那里的守护进程（${version}）比其程序旧。替换它：codemonkey machine upgrade`,
  daemonNotReplaced: (name) => `新版本已安装到 ${name}，但其守护进程没有启动。请在那里运行 codemonkey doctor。`,
  badAnswer: (name) => `${name} 发来的应答无效，已忽略。`,
  packFailed: (why) => `Git 无法传送这些提交：${why}`,
  onNeedsGit: (dir) =>
    `--on 需要发送一个提交，而 ${dir} 不在有提交的 git 仓库中。也可以用 --dir 指定那台机器上的目录。`,
  folderElsewhere: (id, name, dir) => `${id} 在机器 ${name} 上工作，目录是 ${dir}`,
  checkoutKeepsMoving: (root) => `每次准备好合并时 ${root} 都已变动。请重试。`,
  mergedNotRecorded: (commit, name, why) =>
    `已在本机合并为 ${commit}，但 ${name} 尚未记录。请稍后再运行一次 merge。${why}`,
};

export const machines: typeof en.machines = {
  labels: { machine: "机器", version: "版本", roundTrip: "往返", load: "负载", sessions: "会话", target: "目标" },
  states: { up: "在线", connecting: "连接中", unreachable: "无法连接" },
  lastSeen: (state) => `无法连接，此前${state}`,
  none: "没有其他机器。添加机器：codemonkey machine add NAME me@host",
  confirmInstall: (name) => `${name} 上没有安装 CodeMonkey。要复制到那里的 ~/.local/bin 吗？[y/N] `,
  installing: (name) => `正在安装到 ${name}…`,
  added: (name) => `已添加 ${name}。用 --on ${name} 在那里启动会话。`,
  removed: (name, sessions) =>
    `已移除 ${name}。那里的内容均未删除${sessions ? `，其运行中的会话（${sessions} 个）继续运行` : ""}。`,
  upgraded: (name, version) => `${name} 现在运行 CodeMonkey ${version}。`,
};
