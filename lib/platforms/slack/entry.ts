// The Slack platform, which receives events in Socket Mode. This file is the registry entry, and mod.ts starts the bot.
import { text } from "../../core/schema_parts.ts";
import type { PlatformEntry } from "../platform.ts";

export const slack: PlatformEntry = {
  keys: { botToken: text, appToken: text },
  secretKeys: ["botToken", "appToken"],
  load: () => import("./mod.ts"),
};
