// The `web` command, with its subcommands.
import { renderUnicodeCompact } from "uqr";
import { escapeLine } from "../../../core/text/escape.ts";
import { failure } from "../../../i18n/failure.ts";
import { localTime } from "../../../show/session.ts";
import { browserProgram, openBrowser } from "../../../web/open_browser.ts";
import type { Cli, Context, NoFlags } from "../../cli.ts";
import { command, group } from "../../parsing/command.ts";
import { booleanFlag, option, positionalArg } from "../../parsing/parameters.ts";
import { table } from "../../show/table.ts";

interface PairFlags {
  readOnly?: boolean;
  name?: string;
  noOpen?: boolean;
}

/** The colours are fixed, because a camera needs dark on light whatever the terminal's theme is. */
function qrCode(url: string): string {
  const lines = renderUnicodeCompact(url, { border: 2 }).split("\n");
  const isPlain = Deno.env.get("NO_COLOR") || !Deno.stdout.isTerminal();
  return lines.map((line) => isPlain ? line : `\x1b[97;40m${line}\x1b[0m`).join("\n");
}

/** Prints a link that pairs a browser, and opens this machine's own browser if a person is at the terminal. */
export async function offerLink(cli: Cli, { readOnly, name, noOpen }: PairFlags): Promise<void> {
  if (name !== undefined && !/^[^\p{C}]{1,60}$/u.test(name)) throw failure("usage", "badDeviceName");
  const link = await cli.client.call("webLink", { readOnly, name });
  const { web: words } = cli.t;
  const isLocal = link.url.startsWith(`${link.listensOn}/`);
  cli.print(link, () => `${link.url}\n\n${qrCode(link.url)}\n`);
  cli.note(readOnly ? words.linkOnlyLooks : words.linkPairs);
  cli.note(isLocal ? words.forPhone(link.listensOn) : words.proxyTo(link.listensOn));

  // A link with options is meant for another device.
  const program = !noOpen && !readOnly && !name && !cli.json && Deno.stdout.isTerminal() && browserProgram();
  if (!program) return;
  // This browser gets a code of its own, so that the printed one still works on a phone.
  openBrowser(program, cli.home, (await cli.client.call("webLink", { local: true })).url);
}

async function pair(this: Context, flags: PairFlags): Promise<void> {
  await offerLink(this.cli, flags);
}

async function devices(this: Context): Promise<void> {
  const { cli } = this;
  const { web: words, labels } = cli.t;
  const paired = await cli.client.call("webDevices", {});
  const rows = paired.map((
    { id, name, readOnly, pairedAt, lastSeenAt },
  ) => [id, name, readOnly ? words.readOnly : words.fullAccess, localTime(pairedAt), localTime(lastSeenAt)]);
  const header = [labels.id, labels.name, words.access, words.paired, words.lastSeen];
  cli.print(paired, () => rows.length ? table(cli, rows, header) : words.noDevices);
}

async function revoke(this: Context, _: NoFlags, device: string): Promise<void> {
  const { cli } = this;
  const revoked = await cli.client.call("webRevoke", { device });
  cli.print(revoked, () => escapeLine(cli.t.web.revoked(revoked.name, revoked.id)));
}

export const commands = {
  web: group({
    docs: { brief: "Open the web app, and manage the browsers that are paired with it" },
    defaultCommand: "pair",
    routes: {
      pair: command({
        docs: { brief: "Print a link and a QR code that pair one browser, and open the browser (the default)" },
        parameters: {
          flags: {
            readOnly: booleanFlag("Pair a device that can only look"),
            name: option(String, "NAME", "The device's name in the list and in the audit log"),
            noOpen: booleanFlag("Do not open this machine's browser"),
          },
        },
        func: pair,
      }),
      devices: command({
        docs: { brief: "List the paired browsers" },
        parameters: {},
        allowsBrokenConfig: true,
        func: devices,
      }),
      revoke: command({
        docs: { brief: "Cut a paired browser off at once" },
        parameters: { positional: { kind: "tuple", parameters: [positionalArg("device", "A device's id or name")] } },
        allowsBrokenConfig: true,
        func: revoke,
      }),
    },
  }),
};
