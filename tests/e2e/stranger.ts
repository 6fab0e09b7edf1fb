// Another Unix user, who tries to access a sandbox's files, and the sockets and ports that its processes listen on.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { ifPresent } from "../../lib/os/files.ts";
import { processesOf } from "../faults/strike.ts";
import { IS_LINUX } from "../support/platform.ts";
import type { Sandbox } from "../support/sandbox.ts";

const NOBODY = 65534;
const LISTENING = { tcp: "0A", unix: "00010000" };

/** Needs real root, not the root of a user namespace with a single user. */
export const canBeStranger = IS_LINUX && Deno.uid() === 0 &&
  Number(readFileSync("/proc/self/uid_map", "utf8").trim().split(/\s+/)[2]) > NOBODY;

/** Perl, because Deno may be installed where only its owner can run it. Prints what it could access. */
const PROBE = String.raw`
  use IO::Socket;
  for (@ARGV) {
    my ($kind, $place, $request) = split /\|/;
    if ($kind eq "file") { print "$_\n" if open(my $r, "<", $place) or open(my $w, "+<", $place) }
    if ($kind eq "socket") { print "$_\n" if IO::Socket::UNIX->new(Peer => $place) }
    next if $kind ne "port";
    my $s = IO::Socket::INET->new("127.0.0.1:$place") or die "$place: $!";
    print $s "$request HTTP/1.1\r\nHost: 127.0.0.1:$place\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
    print "$_\n" if readline($s) !~ / 401 /;
  }`;

function rowsOf(table: string) {
  return (ifPresent(() => Deno.readTextFileSync(`/proc/net/${table}`)) ?? "").split("\n").map((row) =>
    row.trim().split(/\s+/)
  );
}

function listenersOf(cm: Sandbox) {
  const links = processesOf(cm).flatMap(({ pid }) =>
    (ifPresent(() => [...Deno.readDirSync(`/proc/${pid}/fd`)]) ?? []).map(({ name }) =>
      ifPresent(() => Deno.readLinkSync(`/proc/${pid}/fd/${name}`))
    )
  );
  const ours = (inode) => links.includes(`socket:[${inode}]`);
  const tcp = ["tcp", "tcp6"].flatMap(rowsOf).filter((row) => row[3] === LISTENING.tcp && ours(row[9]));
  for (const [, address] of tcp) assert.match(address, /^0100007F:/, "a port is open beyond the loopback address");
  return {
    ports: tcp.map(([, address]) => parseInt(address.split(":")[1], 16)),
    sockets: rowsOf("unix").filter((row) => row[3] === LISTENING.unix && ours(row[6])).map((row) => row[7]),
  };
}

async function probe(uid: number, targets: string[]) {
  const options = { args: ["-e", PROBE, ...targets], uid, gid: uid, cwd: "/", clearEnv: true };
  const { code, stdout, stderr } = await new Deno.Command("/usr/bin/perl", options).output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).split("\n").filter(Boolean);
}

/** Checks that the other user can access nothing, and returns what was tried. `requests` go to each port. */
export async function assertStrangerRefused(cm: Sandbox, requests: string[]) {
  // The home folder's parents are accessible, as on most machines.
  for (const dir of [cm.root, cm.userHome]) Deno.chmodSync(dir, 0o755);
  const control = `file|${cm.write(`${cm.userHome}/public`, "")}`;
  const { ports, sockets } = listenersOf(cm);
  assert.deepEqual(sockets.filter((path) => !path.startsWith("/")), [], "an abstract socket has no permissions");
  const files = ["", ...readdirSync(cm.home, { recursive: true })].map((name) => `file|${cm.home}/${name}`);
  const dialled = sockets.map((path) => `socket|${path}`);
  const asked = ports.flatMap((port) => requests.map((request) => `port|${port}|${request}`));
  assert.deepEqual(await probe(0, dialled), dialled, "the owner is let in");
  assert.deepEqual(await probe(NOBODY, [control, ...files, ...dialled, ...asked]), [control]);

  // Anyone can read a command line.
  const token = ifPresent(() => cm.read(`${cm.home}/http.token`).trim());
  for (const { args } of processesOf(cm)) {
    assert.ok(!args.some((arg) => (token && arg.includes(token)) || /\b[0-9a-f]{48}\b/.test(arg)), args.join(" "));
  }
  return { ports, sockets };
}
