// A real sshd on loopback, with keys that it makes. It mounts over /etc/passwd and /run, and so runs only in a mount
// namespace of its own, where its users end with it.
import assert from "node:assert/strict";
import { freePort } from "../support/free_port.ts";
import { linesOf } from "../support/lines.ts";
import { IS_LINUX } from "../support/platform.ts";
import { type Sandbox } from "../support/sandbox.ts";

const FIRST_UID = 61_000;

export const canRunSshd = IS_LINUX && Deno.uid() === 0 &&
  /^\s*0\s+0\s+4294967295/.test(Deno.readTextFileSync("/proc/self/uid_map"));

async function must(cm: Sandbox, ...command: string[]) {
  const { code, stderr } = await cm.exec(command);
  assert.equal(code, 0, stderr);
}

/**
 * Serves a user for each of `homes`, named user0, user1 and so on, and hands each its home folder. `shared` names
 * folders that they must be able to read, by the paths at which they then find them.
 */
export async function startSshd(cm: Sandbox, homes: string[], { shared = {}, settings = [] } = {}) {
  const [dir, port] = [`${cm.root}/ssh`, freePort()];
  Deno.mkdirSync(dir);
  for (const key of ["host", "client"]) {
    await must(cm, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", `${dir}/${key}`);
  }
  const users = homes.map((home, index) => `user${index}:*:${FIRST_UID + index}:${FIRST_UID}::${home}:/bin/bash`);
  cm.write(
    `${dir}/passwd`,
    ["root:*:0:0::/:/bin/sh", "sshd:*:100:65534::/run/sshd:/bin/false", ...users, ""].join("\n"),
  );
  for (const [index, home] of homes.entries()) {
    cm.write(`${home}/.ssh/authorized_keys`, cm.read(`${dir}/client.pub`));
    await must(cm, "chown", "-R", `${FIRST_UID + index}:${FIRST_UID}`, home);
  }
  const config = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${dir}/host`,
    "PidFile none",
    "UsePAM no",
    "StrictModes no",
  ];
  cm.write(`${dir}/sshd_config`, [...config, "MaxStartups 100", ...settings, ""].join("\n"));
  const mounts = [
    `mount --bind ${dir}/passwd /etc/passwd`,
    "mount -t tmpfs -o mode=755 tmpfs /run",
    "mkdir /run/sshd",
    ...Object.entries(shared).map(([path, source]) => `mkdir -p ${path} && mount --bind ${source} ${path}`),
  ];
  // The namespace for processes ends the users' daemons and sessions along with sshd.
  const script = `${mounts.join(" && ")} && /usr/sbin/sshd -D -e -f ${dir}/sshd_config; exit`;
  const server = new Deno.Command("unshare", {
    args: ["--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", script],
    stdin: "null",
    stderr: "piped",
  }).spawn();
  const log = linesOf(server.stderr);
  assert.match((await log.next()).value, /Server listening/);
  const logged = Array.fromAsync(log);
  cm.defer(async () => {
    server.kill("SIGKILL");
    await Promise.all([server.status, logged]);
  });

  cm.write(`${dir}/known_hosts`, `[127.0.0.1]:${port} ${cm.read(`${dir}/host.pub`)}`);
  const options = ({ key = `${dir}/client`, knownHosts = `${dir}/known_hosts` } = {}) => [
    ...["-F", "/dev/null", "-p", `${port}`, "-i", key],
    ...["-o", "IdentitiesOnly=yes", "-o", `UserKnownHostsFile=${knownHosts}`],
  ];
  return { dir, port, options };
}
