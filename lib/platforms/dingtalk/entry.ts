// The DingTalk platform. An app's robot receives messages over a Stream connection or a webhook, and a group's custom
// robot can send pushes. This file is the registry entry, and mod.ts starts the bot.
import * as v from "valibot";
import { optionalUrl } from "../../core/schema_parts.ts";
import type { PlatformEntry } from "../platform.ts";

export const dingtalk: PlatformEntry = {
  isApp: true,
  keys: {
    outgoingUrl: v.pipe(optionalUrl, v.description("The webhook of a group's custom robot, which gets pushes.")),
  },
  secretKeys: ["outgoingUrl"],
  load: () => import("./mod.ts"),
};
