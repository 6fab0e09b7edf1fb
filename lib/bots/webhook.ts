// The first of a webhook's three gates: the token, the signature, the allowlist.
import { messageOf } from "../core/async.ts";
import { readUpTo } from "../core/bounded.ts";
import { isSameSecret } from "../os/same_secret.ts";
import type { Bot } from "./bot.ts";

/** Files are fetched separately, so an event holds only text. */
const MAX_BODY_BYTES = 1024 * 1024;

export async function answerWebhook(bots: Bot[], request: Request): Promise<Response> {
  const url = URL.parse(request.url);
  const bot = bots.find(({ name }) => url?.pathname === `/${name}`);
  if (!bot?.platform || bot.settings.mode !== "webhook") return new Response(null, { status: 404 });
  const { platform } = bot;
  const refuse = (status: number, why: string): Response => {
    bot.log(`webhook refused: ${why}`);
    return new Response(null, { status });
  };
  if (!isSameSecret(url!.searchParams.get("token") ?? "", bot.settings.token)) return refuse(401, "wrong ?token=");
  if (request.method !== "POST") return refuse(405, "not a POST");
  try {
    const body = await readUpTo(request.body, MAX_BODY_BYTES);
    return body ? await platform.webhook(request.headers, body) : refuse(413, `larger than ${MAX_BODY_BYTES} bytes`);
  } catch (error) {
    return refuse(500, messageOf(error));
  }
}
