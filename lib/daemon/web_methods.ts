import type { Sessions } from "./hosts/sessions.ts";
import type { Services } from "./services.ts";

export function webHandlers(_sessions: Sessions, _services: Services) {
  return {};
}
