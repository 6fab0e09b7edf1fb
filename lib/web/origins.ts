// Decides which requests are meant for the web app, and what a browser lets its pages do.

/** Returns the origins under which the app is reached: the loopback ones, and the proxy's if there is one. */
export function ownOrigins(port: number, proxy: string | null): URL[] {
  return [`http://127.0.0.1:${port}`, `http://localhost:${port}`, ...proxy ? [proxy] : []].map((url) => new URL(url));
}

/**
 * Whether the request's Host and Origin are the app's own. Any web page can reach the loopback address, even under its
 * own host name. A browser sends no Origin when it loads a page, but always does when it posts or opens a socket.
 */
export function isOwnRequest({ headers, method }: Request, origins: URL[]): boolean {
  const [host, origin] = [headers.get("host")?.toLowerCase(), headers.get("origin")];
  if (!origins.some((own) => own.host === host)) return false;
  // The proxy says that it has served this request without TLS.
  if (headers.get("x-forwarded-proto") === "http") return false;
  if (origin === null) return ["GET", "HEAD"].includes(method) && !headers.has("upgrade");
  return origins.some((own) => own.origin === origin);
}

export function securityHeaders(origins: URL[]): Record<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    // xterm.js writes its colours into style elements. A style can load nothing from elsewhere under this policy.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self'",
    "manifest-src 'self'",
    // Older browsers do not count a WebSocket as 'self'.
    `connect-src 'self' ${origins.map(({ origin }) => origin.replace("http", "ws")).join(" ")}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With these two, the browser refuses to turn any string into HTML.
    "require-trusted-types-for 'script'",
    "trusted-types service-worker",
  ];
  return {
    "content-security-policy": policy.join("; "),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  };
}
