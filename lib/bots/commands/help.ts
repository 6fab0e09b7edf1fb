// The `/whoami` and `/help` chat commands.
import type { Sender } from "../../platforms/platform.ts";
import { wholeChat } from "../../platforms/transport/chat.ts";
import type { Command } from "../incoming/exchange.ts";
import type { RunningBot } from "../running_bot.ts";

export function whoami({ name, words }: RunningBot, { user, chat }: Sender): string {
  const [users, chats] = [user, wholeChat(chat)].map((id) => JSON.stringify([id]));
  return `${words.pasteInto(`bots.${name}`)}\n"allowedUsers": ${users},\n"subscribers": ${chats}`;
}

export const helpCommands = {
  whoami: ({ bot, message }) => whoami(bot, message),
  help: ({ bot: { words } }) =>
    [...Object.values(words.commands).map(([form, purpose]) => `${form}  ${purpose}`), "", words.helpEnd].join("\n"),
} satisfies Record<string, Command>;
