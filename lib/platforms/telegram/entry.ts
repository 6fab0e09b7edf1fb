// The Telegram platform, which receives updates by long polling. This file is the registry entry, and mod.ts starts the
// bot.
import { text } from "../../core/schema_parts.ts";
import type { PlatformEntry } from "../platform.ts";

export const telegram: PlatformEntry = {
  keys: { botToken: text },
  secretKeys: ["botToken"],
  load: () => import("./mod.ts"),
};
