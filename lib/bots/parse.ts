// Tells a command from a message for the agent.

/** Each command's other names. */
export const ALIASES = {
  new: ["新建"],
  use: ["switch", "attach", "切换"],
  close: ["detach", "断开"],
  exit: ["stop", "kill", "quit", "退出"],
  resume: ["恢复"],
  list: ["列表"],
  history: ["历史"],
  status: ["状态"],
  summary: ["摘要"],
  progress: ["进展"],
  jobs: ["任务"],
  screen: ["屏幕"],
  diff: ["差异"],
  reply: ["回复"],
  perms: ["审批"],
  show: ["查看"],
  more: ["更多"],
  say: ["发送"],
  keys: ["按键"],
  abort: ["中断"],
  merge: ["合并"],
  "set-mode": ["模式"],
  set: ["设置"],
  allow: ["批准"],
  always: ["总是"],
  deny: ["拒绝"],
  whoami: ["我是谁"],
  ok: ["yes", "y", "确认"],
  help: ["帮助"],
};

export type CommandName = keyof typeof ALIASES;

export type Parsed =
  | { kind: "command"; name: CommandName; rest: string }
  /** It has a slash and the shape of a command. */
  | { kind: "unknown"; word: string }
  | { kind: "message" };

const NAMES = new Map(
  Object.entries(ALIASES).flatMap(([name, others]) => [name, ...others].map((word) => [word, name as CommandName])),
);
/** A path such as /etc/hosts is no command, so a sentence can begin with one. */
const SHAPE = /^\s*(?:@\S+\s+){0,8}([/／]?)([\p{L}\p{N}_:-]+)(?:\s+|$)/u;

/** With a session `selected`, only a slash makes a command. */
export function parse(text: string, selected: boolean): Parsed {
  const [start, slash, word] = SHAPE.exec(text) ?? [];
  if (!word || (selected && !slash)) return { kind: "message" };
  const name = NAMES.get(word.normalize("NFKC").toLowerCase());
  if (name) return { kind: "command", name, rest: text.slice(start!.length).trimEnd() };
  return slash ? { kind: "unknown", word } : { kind: "message" };
}

/** The first word, and all after it as it was typed. */
export function firstWord(text: string): [word: string, rest: string] {
  const [start, word] = /^\s*(\S*)\s*/.exec(text)!;
  return [word!, text.slice(start.length)];
}

/** Words, of which one in quotes can hold spaces. A phone's keyboard curls the quotes, and turns -- into a dash. */
export function wordsOf(text: string): string[] {
  return Array.from(
    text.matchAll(/["“]([^"“”]*)["”]|['‘]([^'‘’]*)['’]|\S+/g),
    ([word, double, single]) => double ?? single ?? word.replace(/^[—–](?=[a-z])/, "--"),
  );
}
