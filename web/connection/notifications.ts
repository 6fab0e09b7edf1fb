// Registers the service worker, and turns push notifications on and off for this device.
import type { PushTarget } from "../../lib/protocol/web.ts";
import { navigate } from "../parts/router.tsx";
import { language, t, w } from "../words/mod.ts";
import { callDevice, device, refreshDevice } from "./daemon.ts";

const WORKER = "/service-worker.js";

interface TrustedTypes {
  createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string };
}

export function canNotify(): boolean {
  return "serviceWorker" in navigator && "PushManager" in globalThis;
}

async function sendTarget(subscription: PushSubscription | null): Promise<void> {
  const { endpoint, keys } = subscription?.toJSON() ?? {};
  await callDevice("setPush", { target: subscription && { endpoint, keys, language: t.language } as PushTarget });
  await refreshDevice();
}

export async function setNotifications(isWanted: boolean): Promise<void> {
  // Safari asks for permission only in direct answer to a tap, so this comes before anything is awaited.
  if (isWanted && await Notification.requestPermission() !== "granted") throw w.settings.pushDenied;
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe();
  if (!isWanted) return await sendTarget(null);
  const applicationServerKey = await callDevice("pushKey", {});
  await sendTarget(await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }));
}

/** A browser can replace its subscription, and the daemon has to know the reader's language. */
async function renewTarget(): Promise<void> {
  if (!canNotify() || !device.get()?.notified) return;
  const subscription = await (await navigator.serviceWorker.ready).pushManager.getSubscription();
  if (subscription) await sendTarget(subscription);
}

export function registerServiceWorker(): void {
  if (!("serviceWorker" in navigator)) return;
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
  const url = trustedTypes?.createPolicy("service-worker", { createScriptURL: () => WORKER }).createScriptURL(WORKER);
  navigator.serviceWorker.register(url ?? WORKER).catch(console.warn);
  navigator.serviceWorker.onmessage = ({ data }) => navigate(data.path);
  const renew = (): void => void renewTarget().catch(console.warn);
  const stop = device.listen(() => (stop(), renew()));
  language.listen(renew);
}
