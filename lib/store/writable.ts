import { messageOf } from "../core/async.ts";
import { failure } from "../i18n/failure.ts";
import type { Home } from "./home.ts";

/** Refuses a home in which no daemon could run, such as one on a read-only disk. */
export function assertWritable(home: Home): void {
  try {
    Deno.openSync(home.daemon.log, { create: true, append: true, mode: 0o600 }).close();
  } catch (error) {
    throw failure("config", "homeUnusable", home.dir, messageOf(error));
  }
}
