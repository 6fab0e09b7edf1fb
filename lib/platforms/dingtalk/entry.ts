// The DingTalk platform. An app's robot receives messages over a Stream connection or a webhook, and a group's custom
// robot can send pushes. This file is the registry entry, and mod.ts starts the bot.
import { optionalUrl } from "../../core/schema_parts.ts";
import type { PlatformEntry } from "../platform.ts";

export const dingtalk: PlatformEntry = {
  isApp: true,
  keys: { outgoingUrl: optionalUrl },
  secretKeys: ["outgoingUrl"],
  load: () => import("./mod.ts"),
};
