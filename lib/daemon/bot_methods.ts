// The handlers of the methods about the chat bots.
import type { Handlers } from "../protocol/method.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import type { Home } from "../store/home.ts";
import type { Services } from "./services.ts";

export function botHandlers(home: Home, services: Services): Pick<Handlers<DaemonApi>, "bots"> {
  return {
    async bots() {
      await services.refresh();
      return (await import("../bots/report.ts")).reportBots(home, services.loaded.bots);
    },
  };
}
