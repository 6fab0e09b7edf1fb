// The app's one client, and the state that every view shares: this device, and the running sessions.
import { Client } from "../../lib/client/client.ts";
import type { Params, Result } from "../../lib/protocol/method.ts";
import type { DaemonApi, MethodName } from "../../lib/protocol/mod.ts";
import type { OverviewUpdate } from "../../lib/protocol/results.ts";
import type { DeviceApi } from "../../lib/protocol/web.ts";
import { useValue, Value } from "../parts/value.ts";
import { configuredLanguage } from "../words/mod.ts";
import { SocketTransport } from "./transport.ts";

const OVERVIEW_PAUSE_MS = 50;
const OVERVIEW_RETRY_MS = 2000;

/** A method's parameters without those that the server supplies, and with the others left to its checks. */
type BrowserParams<M extends MethodName> = Partial<Omit<Params<DaemonApi, M>, "env" | "umask" | "actor">>;

const transport = new SocketTransport();

export const client = new Client(transport);
export const status = transport.status;
export const device = new Value<Result<DeviceApi, "device"> | null>(null);
export const overview = new Value<{ data?: OverviewUpdate; error?: unknown }>({});

export function call<M extends MethodName>(
  method: M,
  params: BrowserParams<M>,
  signal?: AbortSignal,
): Promise<Result<DaemonApi, M>> {
  return client.call(method, params as Params<DaemonApi, M>, signal);
}

export function callDevice<M extends keyof DeviceApi>(
  method: M,
  params: Params<DeviceApi, M>,
): Promise<Result<DeviceApi, M>> {
  return transport.request(method, params, {}) as Promise<Result<DeviceApi, M>>;
}

/** Whether to offer anything but looking. The server enforces it. */
export function useCanAct(): boolean {
  return useValue(device)?.readOnly === false;
}

export async function refreshDevice(): Promise<void> {
  device.set(await callDevice("device", {}));
  configuredLanguage.set(device.get()!.language);
}

function watchOverview(): void {
  client.stream("changes", { pauseMs: OVERVIEW_PAUSE_MS }, { onItem: (data) => overview.set({ data }) })
    .catch((error) => {
      overview.set({ error });
      setTimeout(watchOverview, OVERVIEW_RETRY_MS);
    });
}

status.listen(() => status.get() === "online" && refreshDevice());
watchOverview();
