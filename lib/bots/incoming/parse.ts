// Decides whether a chat message is a command or a message for the agent, and splits a command's arguments.
import type { MethodName } from "../../protocol/mod.ts";

export interface CommandEntry {
  aliases: string[];
  /**
   * The protocol methods that the command calls. `chat` means a change to the chat's own state, such as its selected
   * session.
   */
  uses: (MethodName | "chat")[];
}

export const CHAT_COMMANDS = {
  new: { aliases: ["新建"], uses: ["start"] },
  use: { aliases: ["switch", "attach", "切换"], uses: ["chat"] },
  close: { aliases: ["detach", "断开"], uses: ["chat"] },
  exit: { aliases: ["stop", "kill", "quit", "退出"], uses: ["kill"] },
  resume: { aliases: ["恢复"], uses: ["resume"] },
  list: { aliases: ["列表"], uses: ["list"] },
  history: { aliases: ["历史"], uses: ["history"] },
  status: { aliases: ["状态"], uses: ["status"] },
  summary: { aliases: ["摘要"], uses: ["summary"] },
  progress: { aliases: ["进展"], uses: ["events"] },
  jobs: { aliases: ["任务"], uses: ["jobs", "stopJob"] },
  screen: { aliases: ["屏幕"], uses: ["screen"] },
  diff: { aliases: ["差异"], uses: ["diff"] },
  reply: { aliases: ["回复"], uses: ["events"] },
  perms: { aliases: ["审批"], uses: ["perms"] },
  show: { aliases: ["查看"], uses: ["perms"] },
  more: { aliases: ["更多"], uses: [] },
  say: { aliases: ["发送"], uses: ["say"] },
  now: { aliases: ["立即"], uses: ["say"] },
  keys: { aliases: ["按键"], uses: ["keys"] },
  abort: { aliases: ["中断"], uses: ["abort"] },
  compare: { aliases: ["比较"], uses: ["compare"] },
  check: { aliases: ["检查"], uses: ["check"] },
  undo: { aliases: ["撤销"], uses: ["undo"] },
  sync: { aliases: ["同步"], uses: ["sync"] },
  merge: { aliases: ["合并"], uses: ["merge"] },
  pr: { aliases: ["拉取请求"], uses: ["pr"] },
  discard: { aliases: ["丢弃"], uses: ["discard"] },
  "set-mode": { aliases: ["set_mode", "模式"], uses: ["configure"] },
  set: { aliases: ["设置"], uses: ["configure"] },
  allow: { aliases: ["批准"], uses: ["decide"] },
  always: { aliases: ["总是"], uses: ["decide"] },
  deny: { aliases: ["拒绝"], uses: ["decide"] },
  whoami: { aliases: ["我是谁"], uses: [] },
  ok: { aliases: ["yes", "y", "确认"], uses: ["chat"] },
  help: { aliases: ["帮助"], uses: [] },
} satisfies Record<string, CommandEntry>;

export type CommandName = keyof typeof CHAT_COMMANDS;

export type ParsedMessage =
  | { kind: "command"; name: CommandName; rest: string }
  /** The message starts with a slash and looks like a command, but there is no such command. */
  | { kind: "unknown"; word: string }
  | { kind: "message" };

const COMMAND_BY_ALIAS = new Map(
  Object.entries(CHAT_COMMANDS).flatMap(([name, { aliases }]) =>
    [name, ...aliases].map((word) => [word, name as CommandName])
  ),
);
/** Matches the start of a command. A path such as /etc/hosts does not match, so a sentence can begin with one. */
const COMMAND_START = /^\s*(?:@\S+\s+){0,8}([/／]?)([\p{L}\p{N}_:-]+)(?:\s+|$)/u;

/** Parses a chat message. While a session is `selected`, a command must start with a slash. */
export function parseChatMessage(text: string, selected: boolean): ParsedMessage {
  const [start, slash, word] = COMMAND_START.exec(text) ?? [];
  if (!word || (selected && !slash)) return { kind: "message" };
  const name = COMMAND_BY_ALIAS.get(word.normalize("NFKC").toLowerCase());
  if (name) return { kind: "command", name, rest: text.slice(start!.length).trimEnd() };
  return slash ? { kind: "unknown", word } : { kind: "message" };
}

/** Returns the first word, and the rest of the text as it was typed. */
export function splitFirstWord(text: string): [word: string, rest: string] {
  const [start, word] = /^\s*(\S*)\s*/.exec(text)!;
  return [word!, text.slice(start.length)];
}

/**
 * Splits text into words. A quoted word can contain spaces. Phone keyboards curl quotes and turn -- into a dash, so
 * those forms are accepted too.
 */
export function splitWords(text: string): string[] {
  return Array.from(
    text.matchAll(/["“]([^"“”]*)["”]|['‘]([^'‘’]*)['’]|\S+/g),
    ([word, double, single]) => double ?? single ?? word.replace(/^[—–](?=[a-z])/, "--"),
  );
}
