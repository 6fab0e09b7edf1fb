import type { Button } from "../platform.ts";
import { buttonData } from "../transport/buttons.ts";
import { defuseLinksAndTags, stripMarkdown } from "../transport/plain_text.ts";

const CALLBACK_ACTION = 1;
/** QQ lets anyone tap the buttons. Our allowlist then decides, so the bot can tell other users why nothing happened. */
const ANYONE_MAY_TAP = 2;

export function textMessage(text: string): object {
  return { msg_type: 0, content: defuseLinksAndTags(text) };
}

/**
 * Rewrites text so that QQ finds no links in it. QQ takes even `main.py` for a link. Removing such text would hide part
 * of a command, so its dots and colons are put in brackets instead.
 */
export function defangLinks(text: string): string {
  return text.replace(/(?<=[\p{L}\p{N}])\.(?=[\p{L}\p{N}])/gu, "[.]").replaceAll("://", "[:]//");
}

/**
 * Builds the message with a card's buttons. It is the only markdown that the bot sends, because buttons need a markdown
 * message. It repeats the request's id, like the text message before it.
 */
export function buttonsMessage(buttons: Button[]): object {
  const row = buttons.map((button) => ({
    id: button.choice,
    render_data: { label: button.label, visited_label: button.label, style: button.choice === "allow" ? 1 : 0 },
    action: {
      type: CALLBACK_ACTION,
      data: buttonData(button),
      permission: { type: ANYONE_MAY_TAP },
      unsupport_tips: button.command,
    },
  }));
  return {
    msg_type: 2,
    markdown: { content: stripMarkdown(buttons[0]!.request) },
    keyboard: { content: { rows: [{ buttons: row }] } },
  };
}
