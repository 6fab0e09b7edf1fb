// The Feishu and Lark platform, which receives events over a long connection or a webhook. This file is the registry
// entry, and mod.ts starts the bot.
import * as v from "valibot";
import { text } from "../../core/schema_parts.ts";
import type { PlatformEntry } from "../platform.ts";

export const feishu: PlatformEntry = {
  isApp: true,
  keys: { encryptKey: v.pipe(text, v.description("The app's Encrypt Key, with which Feishu signs webhooks.")) },
  secretKeys: ["encryptKey"],
  load: () => import("./mod.ts"),
};
