import { buildRouteMap } from "@stricli/core";
import { runCommand } from "./dispatch.ts";
import { quickRoutes } from "./quick_routes.ts";

await runCommand(buildRouteMap({ docs: { brief: "" }, routes: quickRoutes }), Deno.args);
