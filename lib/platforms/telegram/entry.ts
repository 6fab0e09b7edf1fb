// The Telegram platform, which receives updates by long polling. This file is the registry entry, and mod.ts starts the
// bot.
import * as v from "valibot";
import { text } from "../../core/schema_parts.ts";
import type { PlatformEntry } from "../platform.ts";

export const telegram: PlatformEntry = {
  keys: { botToken: v.pipe(text, v.description("The token from BotFather.")) },
  secretKeys: ["botToken"],
  load: () => import("./mod.ts"),
};
