import type * as en from "../en/confinement.ts";

const OTHERWISE = "在此之前，请使用其他权限模式，如 approve-edits。";

export const confinementErrors: typeof en.confinementErrors = {
  confinementNeeds: (program, name) =>
    `auto 模式需要 ${program}，但它没有安装。请安装软件包“${name}”，例如运行“sudo apt install ${name}”。`,
  confinementAppArmor: (detail) =>
    `auto 模式无法隔离命令，因为这里的 AppArmor 限制了用户命名空间，Ubuntu 24.04 即是如此（${detail}）。请运行“sudo apt install apparmor-profiles && sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d && sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict”。`,
  confinementContainer: (detail) =>
    `auto 模式无法隔离命令，因为此容器不能创建命名空间，这是 Docker 的默认设置（${detail}）。请用“--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined”启动它。`,
  confinementNamespaces: (detail) =>
    `auto 模式无法隔离命令，因为这里不允许用户命名空间（${detail}）。请通过 sysctl 的 user.max_user_namespaces 和 kernel.unprivileged_userns_clone 开启。在 Ubuntu 24.04 上，请加载 AppArmor 配置 bwrap-userns-restrict。在 Docker 中，请加上“--security-opt seccomp=unconfined --security-opt systempaths=unconfined”。`,
  confinementFailed: (detail) => `auto 模式无法隔离命令（${detail}）。${OTHERWISE}`,
  confinementLeaks: (path) =>
    `已拒绝 auto 模式，因为被隔离的命令能够写入 ${path}。请确认 bubblewrap 是真正的程序，且 confine.write 不包含该路径。${OTHERWISE}`,
  confinementEnded: () => "会话已停止，因为隔离其命令的进程已经结束。",
  confinementBypassed: (agent) =>
    `会话已停止，因为 ${agent} 绕过 CodeMonkey 的启动器运行了命令，该命令未被隔离。请检查它的设置是否指定了别的 shell。${OTHERWISE}`,
  cannotConfineAgent: (agent, mode, others) =>
    `auto 模式没有经过验证的方法来隔离 ${agent} 在 ${mode} 模式下的命令。${
      others ? `请改用它的这些模式之一：${others}。` : "请使用其他权限模式，如 approve-edits。"
    }`,
  autoNeedsGit: (dir) =>
    `auto 模式需要工作树，所以 ${dir} 必须位于已有提交的 git 仓库中。请在那里运行“git init”并提交。`,
  autoHasNoWorktree: () => "auto 模式需要工作树，而此会话没有。请用“codemonkey start AGENT --auto”启动新会话。",
  notLaunchedConfined: (id) =>
    `${id} 启动时未被隔离。请运行“codemonkey kill ${id}”，再运行“codemonkey resume ${id} --auto”。`,
  hostsNeedAuto: () => "--allow-host 用于被隔离的命令。请加上 --auto，或去掉它。",
  badHost: (host) => `“${host}”不是主机。请去掉协议和路径，例如 example.org、*.example.org 或 localhost:5432。`,
  settingsMovedAway: (paths, folder) => `${paths} 未经批准就出现了，而隔离之外的程序会读取它。已将它移到 ${folder}。`,
  commitsNotCarried: (reason) => `无法同步被隔离命令的仓库与会话的分支：${reason}。文件不受影响。`,
  commitsLeftIn: (reason, folder) => `无法转移被隔离命令最后的提交（${reason}）。它们的仓库保留在 ${folder}。`,
};

export const confinementNotices: typeof en.confinementNotices = {
  leftOutConfined: (files) =>
    `此项目的智能体配置所指定的 MCP 服务器、钩子、插件等程序未被加载：${files}。它们会在隔离之外运行。`,
  staysConfined: (id, mode) => `${id} 的命令仍被隔离。若要解除，请结束它，再运行“codemonkey resume ${id} --${mode}”。`,
};

export const confinementWords: typeof en.confinementWords = {
  places: { confined: "隔离内", outside: "隔离外" },
  commandPlaces: (confined, outside) => `隔离内 ${confined} 条，隔离外 ${outside} 条`,
  runsOutside: "它将在隔离之外运行。",
  confinementFails: "不可用",
  confinementWorks: "--auto 可以隔离命令",
};
