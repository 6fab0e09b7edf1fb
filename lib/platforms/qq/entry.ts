// The QQ platform, which receives events over QQ's WebSocket gateway or a webhook. This file is the registry entry, and
// mod.ts starts the bot.
import type { PlatformEntry } from "../platform.ts";

export const qq: PlatformEntry = {
  isApp: true,
  keys: {},
  secretKeys: [],
  load: () => import("./mod.ts"),
};
