// The list of chat platforms. Everything specific to a platform is in its own folder, which is registered here.
import { dingtalk } from "./dingtalk/entry.ts";
import { feishu } from "./feishu/entry.ts";
import { qq } from "./qq/entry.ts";
import { slack } from "./slack/entry.ts";
import { telegram } from "./telegram/entry.ts";

export const PLATFORM_ENTRIES = { feishu, dingtalk, qq, telegram, slack };

export type PlatformName = keyof typeof PLATFORM_ENTRIES;
export const PLATFORMS = Object.keys(PLATFORM_ENTRIES) as PlatformName[];
