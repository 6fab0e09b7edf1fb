// Every command's arguments and help. A command's code is loaded only when it runs.
import { buildRouteMap } from "@stricli/core";
import { agentRoutes } from "./agent_routes.ts";
import { jobRoutes } from "./job_routes.ts";
import { quickRoutes } from "./quick_routes.ts";
import { runRoutes } from "./run_routes.ts";
import { sessionRoutes } from "./session_routes.ts";
import { setupRoutes } from "./setup_routes.ts";
import { watchRoutes } from "./watch_routes.ts";
import { workRoutes } from "./work_routes.ts";

const { start, ...lifeRoutes } = sessionRoutes;

export const routes = buildRouteMap({
  docs: {
    brief: "Run coding agents in the background, and answer them from anywhere",
    fullDescription: "Run coding agents in the background, and answer them from anywhere.\n" +
      "Every command takes --json. --version (-V) prints the version.",
  },
  routes: {
    start,
    ...quickRoutes,
    ...lifeRoutes,
    ...runRoutes,
    ...watchRoutes,
    ...workRoutes,
    ...jobRoutes,
    ...agentRoutes,
    ...setupRoutes,
  },
});
