import type { PlatformName } from "../config/bots.ts";
import type { PlatformModule } from "./platform.ts";

const MODULES: Record<PlatformName, () => Promise<{ default: PlatformModule }>> = {
  feishu: () => import("./feishu/mod.ts"),
  dingtalk: () => import("./dingtalk/mod.ts"),
  qq: () => import("./qq/mod.ts"),
};

export async function loadPlatform(name: PlatformName): Promise<PlatformModule> {
  return (await MODULES[name]()).default;
}
