// Builds the app when CodeMonkey runs from its source. `tools/bundle.ts` replaces this module with the finished files.
import { PROGRAM_DIR } from "../os/unpacked.ts";
import { type AppFiles, buildApp } from "./build.ts";

export function appFiles(): Promise<AppFiles> {
  return buildApp(PROGRAM_DIR);
}
