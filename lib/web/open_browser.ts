import { makePrivateDir, replaceFile } from "../os/files.ts";
import { callerEnv } from "../os/self.ts";
import { which } from "../os/which.ts";
import type { Home } from "../store/home.ts";

/** Returns the program that opens a page on this machine's screen, or null if there is none, as over ssh. */
export function browserProgram(): string | null {
  const env = callerEnv();
  const hasScreen = Deno.build.os === "darwin" ? !env.SSH_CONNECTION : env.DISPLAY || env.WAYLAND_DISPLAY;
  const name = env.BROWSER || hasScreen && (Deno.build.os === "darwin" ? "open" : "xdg-open");
  return name ? which(name, env, "/") : null;
}

/** Opens a pairing link by way of a private file, because every user of the machine can read a program's arguments. */
export function openBrowser(program: string, home: Home, url: string): void {
  const page = `${home.dir}/web/open.html`;
  makePrivateDir(`${home.dir}/web`);
  replaceFile(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${url}">\n`);
  const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
  new Deno.Command(program, { args: [page], env: callerEnv(), clearEnv: true, detached: true, ...streams })
    .spawn().unref();
}
