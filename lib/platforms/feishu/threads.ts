// Decides which Feishu chats get a thread for each session. Groups do, and a direct chat stays one conversation.
import { BoundedMap } from "../transport/bounded_map.ts";
import { PlatformError } from "../transport/http.ts";
import { describeError } from "../transport/problems.ts";
import type { Api } from "./api.ts";

export class Threads {
  #isGroup = new BoundedMap<boolean>();
  /** The groups in which Feishu has refused a reply in a thread. */
  #refused = new BoundedMap<true>();

  constructor(private readonly api: Api, private readonly log: (message: string) => void) {}

  noteChat(chat: string, isGroup: boolean): void {
    this.#isGroup.set(chat, isGroup);
  }

  noteRefusal(chat: string): void {
    this.#refused.set(chat, true);
  }

  async areUsedIn(chat: string): Promise<boolean> {
    if (!this.#isGroup.has(chat)) {
      try {
        this.noteChat(chat, await this.api.isGroup(chat));
      } catch (error) {
        // The app may lack the scope for this. The chat's next message then tells us what it is.
        this.log(`cannot tell whether ${chat} is a group: ${describeError(error)}`);
        if (error instanceof PlatformError && !error.isTransient && !this.#isGroup.has(chat)) {
          this.noteChat(chat, false);
        }
      }
    }
    return this.#isGroup.get(chat) === true && !this.#refused.has(chat);
  }
}
