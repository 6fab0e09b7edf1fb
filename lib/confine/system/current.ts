import type { System } from "../box.ts";

export async function currentSystem(): Promise<System> {
  return Deno.build.os === "darwin" ? await import("./macos.ts") : await import("./linux.ts");
}
