// This folder holds the shortcuts that make the program start faster. The shortcuts that the build applies are in
// `tools/startup/`. docs/performance.md says how much each one saves. Delete any that saves less than 3 ms, or less
// than 5%.
export { EarlyStart } from "./early_start.ts";
export { every } from "./every.ts";
export { inOwnSession } from "./own_session.ts";
export { asSubreaper } from "./subreaper.ts";
