// A paired device without a browser: it speaks to the web app's server as the page does.
import assert from "node:assert/strict";
import { once } from "node:events";
import WebSocket from "ws";
import { Connection } from "../../lib/protocol/connection.ts";
import { WebSocketChannel } from "../../lib/protocol/web_socket.ts";
import { withModel } from "../agent/fixture.ts";

/** A sandbox whose built-in agent also finds the scripted model when it is started with the login environment. */
export async function withAgent(config = {}) {
  const cm = await withModel();
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = cm.env;
  const configure = (more) => cm.configure({ env: { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL }, ...config, ...more });
  configure({});
  const start = async (...args) => (await cm.json("start", "builtin", ...args)).id;
  return Object.assign(cm, { start, reconfigure: configure });
}

export async function newLink(cm, ...flags) {
  const { origin, hash, href } = new URL((await cm.json("web", ...flags)).url);
  return { origin, code: hash.slice(1), href };
}

export async function postCode({ origin, code, previous }, headers = { origin }) {
  const response = await fetch(`${origin}/pair`, { method: "POST", headers, body: JSON.stringify({ code, previous }) });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

export async function openChannel(origin: string, headers = { origin }) {
  const socket = new WebSocket(`${origin.replace("http", "ws")}/socket`, { headers });
  await once(socket, "open");
  return new WebSocketChannel(socket);
}

export async function signIn(channel, { id, secret }) {
  await channel.write({ method: "signIn", params: { id, nonce: "nonce" } });
  await channel.readLine();
  await channel.write({ method: "secret", params: { secret } });
  return await Connection.open(channel);
}

export async function pairDevice(cm, ...flags) {
  const link = await newLink(cm, ...flags);
  const { status, body: credential } = await postCode(link);
  assert.equal(status, 200);
  const channel = await openChannel(link.origin);
  const connection = await signIn(channel, credential);
  cm.defer(() => connection.close());
  const call = (method, params = {}) => connection.request(method, params, {});
  return { ...credential, origin: link.origin, channel, connection, call };
}
