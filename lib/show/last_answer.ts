import type { Client } from "../client/client.ts";

/** How far back it is looked for. Subagents' messages can stand between. */
const MESSAGES_READ = 200;

/** The agent's last message that says anything, or nothing. */
export async function lastAnswer(client: Client, id: string, signal?: AbortSignal): Promise<string> {
  let answer = "";
  for await (const events of client.events(id, { types: ["message.assistant.done"], tail: MESSAGES_READ, signal })) {
    for (const event of events) if ("messageId" in event && !event.subagent) answer = event.text.trim() || answer;
  }
  return answer;
}
