// Serves the app's files. They are the same for everybody and hold nothing private, so they need no credential.
import { gunzipSync } from "node:zlib";
import type { AppFiles } from "./build.ts";

const TYPES: Record<string, string> = {
  html: "text/html; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  css: "text/css; charset=utf-8",
  svg: "image/svg+xml",
  png: "image/png",
  webmanifest: "application/manifest+json",
};

let loading: Promise<AppFiles> | undefined;

export async function fileResponse({ headers }: Request, pathname: string): Promise<Response> {
  const files = await (loading ??= import("./app_files.ts").then(({ appFiles }) => appFiles()));
  // Each of the app's views has a path of its own, and all of them are the same page.
  const path = /^\/(assets\/|[^/]*\.\w+$)/.test(pathname) ? pathname : "/index.html";
  if (!Object.hasOwn(files, path)) return new Response(null, { status: 404 });
  const compressed = Uint8Array.fromBase64(files[path]!);
  const takesGzip = /\bgzip\b/.test(headers.get("accept-encoding") ?? "");
  return new Response(takesGzip ? compressed : new Uint8Array(gunzipSync(compressed)), {
    headers: {
      "content-type": TYPES[path.split(".").at(-1)!]!,
      // An asset has the hash of its content in its name.
      "cache-control": path.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache",
      vary: "accept-encoding",
      ...takesGzip && { "content-encoding": "gzip" },
    },
  });
}
