// The service worker. It shows push notifications while the app is closed, and keeps a copy of the app's files, so that
// the app can open and say that it is reconnecting while the daemon cannot be reached. It stores nothing of a session.
import type { PushMessage } from "../lib/protocol/web.ts";

/** The paths of this build's scripts and styles, which `lib/web/build.ts` fills in. */
declare const ASSETS: string[];

// TypeScript's own types for workers cannot be loaded beside those for pages.
interface WorkerEvent {
  request: Request;
  data: { json(): PushMessage };
  notification: { data: string; close(): void };
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

interface WorkerScope {
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  registration: { showNotification(title: string, options: object): Promise<void> };
  clients: {
    claim(): Promise<void>;
    matchAll(): Promise<{ focus(): Promise<unknown>; postMessage(message: object): void }[]>;
    openWindow(path: string): Promise<unknown>;
  };
}

const worker = globalThis as unknown as WorkerScope;
const CACHE = ASSETS.join();

async function fromCache(path: string): Promise<Response | undefined> {
  return await (await caches.open(CACHE)).match(path, { ignoreVary: true });
}

async function page(request: Request): Promise<Response> {
  // A proxy answers with an error of its own while the daemon is down.
  const fresh = await fetch(request).catch(() => Response.error());
  return fresh.type === "error" || fresh.status >= 500 ? await fromCache("/") ?? fresh : fresh;
}

async function removeOldCaches(): Promise<void> {
  for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
}

async function show(path: string): Promise<void> {
  const [open] = await worker.clients.matchAll();
  open?.postMessage({ path });
  await (open ? open.focus() : worker.clients.openWindow(path));
}

worker.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(["/", ...ASSETS])).then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => event.waitUntil(removeOldCaches().then(() => worker.clients.claim())));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.mode === "navigate") event.respondWith(page(request));
  else if (ASSETS.includes(pathname)) event.respondWith(fromCache(pathname).then((found) => found ?? fetch(request)));
});

worker.addEventListener("push", (event) => {
  const { title, body, path } = event.data.json();
  const options = { body, data: path, tag: path, renotify: true, icon: "/icon-192.png" };
  event.waitUntil(worker.registration.showNotification(title, options));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  // Only the path counts, so that no message can open another site.
  event.waitUntil(show(new URL(event.notification.data, location.origin).pathname.replace(/^\/+/, "/")));
});
