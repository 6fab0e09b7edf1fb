import { escapeLine } from "../../core/escape.ts";
import type { Context } from "../cli.ts";

export default async function http(this: Context): Promise<void> {
  const { cli } = this;
  const address = await cli.client.call("http", {});
  cli.print(address, () => escapeLine(cli.t.run.httpAt(address.url, address.tokenFile)));
}
