// The exchange with which a browser's WebSocket begins. The credential travels here, and never in a cookie: a browser
// sends a cookie to every port of a host, and so to an agent's dev server.
import { tryParseJson } from "../os/files.ts";
import type { Channel, Message } from "../protocol/messages.ts";
import { serverProof } from "../protocol/web.ts";
import type { Devices, StoredDevice } from "./devices.ts";

async function readParams(channel: Channel): Promise<Record<string, unknown>> {
  return Object(tryParseJson<Message>(await channel.readLine())?.params);
}

/** Returns the device at the other end, or null if it is not paired. */
export async function signIn(channel: Channel, devices: Devices): Promise<StoredDevice | null> {
  const { id, nonce } = await readParams(channel);
  const device = devices.get(id);
  if (!device || typeof nonce !== "string") return null;
  await channel.write({ method: "proof", params: { proof: await serverProof(device.secretHash, nonce) } });
  const { secret } = await readParams(channel);
  return devices.verify({ id, secret });
}
