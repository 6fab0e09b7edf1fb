// The relay of `relay_command.ts`, for a system that has no Perl.
import { messageOf } from "../../core/async.ts";
import { writeAll } from "../../os/files.ts";
import type { HostApi, RelayOutput } from "../../protocol/host_methods.ts";
import { ignoreDisconnect } from "../../protocol/messages.ts";
import type { Result } from "../../protocol/method.ts";
import { dial } from "../../rpc/wire.ts";

async function sendStdin(send: (input: unknown) => Promise<void>): Promise<void> {
  for await (const bytes of Deno.stdin.readable) await send({ stdin: bytes.toHex() });
  await send({ stdin: "" });
}

function print(output: RelayOutput): void {
  if ("stdout" in output) writeAll(Deno.stdout, Uint8Array.fromHex(output.stdout));
  else writeAll(Deno.stderr, Uint8Array.fromHex(output.stderr));
}

export async function runRelay([socket, program, ...words]: string[]): Promise<never> {
  try {
    const host = await dial<HostApi>(socket!);
    const args = words.map((word) => new TextEncoder().encode(word).toHex());
    const result = await host.request("relay", { program, args }, {
      onOpen: (send) => words[0] === "--stdin" && sendStdin(send).catch(ignoreDisconnect),
      onItem: (output) => print(output as RelayOutput),
    });
    Deno.exit((result as Result<HostApi, "relay">).exitCode);
  } catch (error) {
    writeAll(Deno.stderr, `codemonkey: ${messageOf(error)}\n`);
    Deno.exit(1);
  }
}
