// The handlers of the methods about the web app.
import { userConfig } from "../config/resolve.ts";
import type { Handlers } from "../protocol/method.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import type { Sessions } from "./hosts/sessions.ts";
import type { Services } from "./services.ts";

export function webHandlers(
  { home }: Sessions,
  services: Services,
): Pick<Handlers<DaemonApi>, "webLink" | "webDevices" | "webRevoke"> {
  return {
    webLink: async (params) => (await services.ensureLoaded("web")).link(userConfig(home), params),
    webDevices: async () => (await services.ensureLoaded("web")).devices.list(),
    webRevoke: async ({ device }) => (await services.ensureLoaded("web")).revoke(device),
  };
}
