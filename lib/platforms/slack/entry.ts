// The Slack platform, which receives events in Socket Mode. This file is the registry entry, and mod.ts starts the bot.
import * as v from "valibot";
import { text } from "../../core/schema_parts.ts";
import type { PlatformEntry } from "../platform.ts";

export const slack: PlatformEntry = {
  keys: {
    botToken: v.pipe(text, v.description("The bot's token, which begins with `xoxb-`.")),
    appToken: v.pipe(text, v.description("The app-level token, which begins with `xapp-`.")),
  },
  secretKeys: ["botToken", "appToken"],
  load: () => import("./mod.ts"),
};
