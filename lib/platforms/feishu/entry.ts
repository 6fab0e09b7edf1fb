// The Feishu and Lark platform, which receives events over a long connection or a webhook. This file is the registry
// entry, and mod.ts starts the bot.
import { text } from "../../core/schema_parts.ts";
import type { PlatformEntry } from "../platform.ts";

export const feishu: PlatformEntry = {
  isApp: true,
  keys: { encryptKey: text },
  secretKeys: ["encryptKey"],
  load: () => import("./mod.ts"),
};
