import type { GitCause, gitErrors as english } from "../en/git.ts";

const causes: Record<GitCause, (subject: string) => string> = {
  missing: () => "git 没有安装，或不在 PATH 中",
  hung: () => "git 没有按时完成",
  killed: () => "git 在完成之前被终止",
  locked: (file) => `另一个 git 进程占用着 ${file}；如果没有 git 在运行，请删除该文件`,
  diskFull: () => "磁盘已满",
  owner: (dir) => `仓库 ${dir} 属于其他用户；如果信任它，请把它加入 git 的 safe.directory`,
  notRepository: () => "仓库已不存在，或其 .git 已损坏",
  config: (file) => `git 无法读取 ${file} 中的设置`,
  index: () => "仓库的索引已损坏；删除 .git/index 并运行“git reset”即可重建",
  damaged: () => "仓库已损坏或不完整；“git fsck”可以查看缺少什么",
  filter: (file) => `.gitattributes 指定的过滤器（如 Git LFS）处理 ${file} 时失败`,
  identity: () => "git 不知道你的身份；请设置 user.name 和 user.email",
  login: () => "远程仓库不接受你的登录凭据",
  unreachable: () => "远程仓库无法连接，或不存在",
  behind: () => "远程分支上有会话分支所没有的提交",
  declined: (words) => `钩子或远程仓库拒绝了推送${words && `（${words}）`}`,
  denied: (file) => `git 无权读写${file ? ` ${file}` : "仓库"}`,
  other: (words) => `git 未能完成${words && `（${words}）`}`,
};

export const gitErrors: typeof english = {
  gitFailed: (cause, subject) => `无法使用仓库：${causes[cause](subject)}。`,
  pushFailed: (cause, subject) => `未推送：${causes[cause](subject)}。`,
  gitStopsWorktree: (cause, subject) => `无法准备工作树：${causes[cause](subject)}。`,
};
