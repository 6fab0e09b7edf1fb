// Decides which of the daemon's methods a paired browser may call, and with which parameters.
import type { Client } from "../client/client.ts";
import { OPERATIONS, paramsFromBody } from "../http/operations.ts";
import { failure } from "../i18n/failure.ts";
import type { AnyMethod } from "../protocol/mod.ts";
import type { AnyHandlers } from "../protocol/responder.ts";
import type { Home } from "../store/home.ts";
import type { StoredDevice } from "./devices.ts";

/** A device that could pair another would outlast its own revocation, and no browser can start a stopped daemon. */
const WITHHELD = ["webLink", "shutdown"];

/**
 * What a read-only device may call. The table's `reads` is not enough, because some methods that change nothing still
 * run a program that the caller names, as `doctor` does, or pay for a model, as `summary` does.
 */
const FOR_READ_ONLY = new Set(
  `list history status changes events screen view cast jobs jobTail perms audit diff grants queueList scheduleList
  queued usage`.split(/\s+/),
);

/** The parameters that only make sense from a process on this machine. The server supplies those that are needed. */
const LOCAL_PARAMS = ["env", "umask", "actor"];

function onlyLooks(name: string, { access }: AnyMethod, params: object): boolean {
  return FOR_READ_ONLY.has(name) && (typeof access === "function" ? access(params) : access) === "anyone";
}

/** Returns the handlers that pass a device's calls on to the daemon, in the device's name. */
export function forwardingHandlers(home: Home, client: Client, device: StoredDevice): AnyHandlers {
  const forward = (name: string, method: AnyMethod): AnyHandlers[string] => async (given: object, call) => {
    if (WITHHELD.includes(name)) throw failure("failed", "notFromBrowser", name);
    if (device.readOnly && !onlyLooks(name, method, Object(given))) throw failure("failed", "deviceOnlyLooks");
    const local = [...LOCAL_PARAMS, ...name === "view" ? ["device"] : []].find((key) => key in Object(given));
    if (local) throw failure("usage", "badCall", `${name}: a browser cannot give ${local}`);

    const params: Record<string, unknown> = { ...await paramsFromBody(home, name, given) };
    params.actor = { by: `${device.name} ${device.id}`, frontend: "web" };
    // An optional environment makes a call do more, such as resume paused runs.
    if (method.params.entries.env?.type === "optional") delete params.env;
    // The device may have been revoked while the login shell ran.
    call.signal.throwIfAborted();

    const relayInput = async (send: (input: unknown) => Promise<void>): Promise<void> => {
      for (let input; (input = await call.receive()) !== null;) await send(input);
    };
    return await client.transport.request(name, params, {
      signal: call.signal,
      onItem: call.send,
      onOpen: method.input && relayInput,
    });
  };
  return Object.fromEntries(OPERATIONS.entries().map(([name, method]) => [name, forward(name, method)]));
}
