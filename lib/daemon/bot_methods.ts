// The handlers of the methods about the chat bots.
import type { Handlers } from "../protocol/method.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import type { Home } from "../store/home.ts";
import type { Services } from "./services.ts";

export function botHandlers(
  home: Home,
  services: Services,
): Pick<Handlers<DaemonApi>, "bots" | "checkBot" | "pairBot"> {
  const loadSetup = async () => {
    await services.refresh();
    return { bots: await services.ensureLoaded("bots"), ...await import("../bots/setup/trial.ts") };
  };
  return {
    async bots() {
      await services.refresh();
      return (await import("../bots/report.ts")).reportBots(home, services.loaded.bots);
    },
    async checkBot(candidate, { signal }) {
      const { bots, checkBot } = await loadSetup();
      return await checkBot(bots, candidate, signal);
    },
    async pairBot({ code, ...candidate }, { signal }) {
      const { bots, pairBot } = await loadSetup();
      return await pairBot(bots, candidate, code, signal);
    },
  };
}
