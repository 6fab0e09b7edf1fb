// Slow: it unpacks the program several times.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { eventually, gone } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";

/** The compiled build has no launcher. */
const PACKED = { ignore: Deno.env.has("CODEMONKEY_TESTED") };
const [RUNNING, LOCKED, LINKED, UNUSED] = ["1", "2", "3", "4"].map((digit) => digit.repeat(16));

/** Returns the file under test as a build of another name, which unpacks into a folder of its own. */
function otherBuild(cm: Sandbox, name: string) {
  const bytes = Buffer.from(Deno.readFileSync(BINARY));
  const head = bytes.subarray(0, bytes.indexOf(0)).toString("latin1");
  bytes.write(head.replaceAll(/\b[0-9a-f]{16}\b/.exec(head)[0], name), "latin1");
  Deno.writeFileSync(`${cm.root}/${name}`, bytes, { mode: 0o755 });
  return `${cm.root}/${name}`;
}

Deno.test("another version's cache folder is removed once nothing runs from it, in any home", PACKED, async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  await using otherHome = new Sandbox();
  cm.env.XDG_CACHE_HOME = otherHome.env.XDG_CACHE_HOME = `${cm.root}/cache`;
  const cache = `${cm.root}/cache/codemonkey`;
  const left = () =>
    [RUNNING, LOCKED, LINKED, UNUSED].filter((build) =>
      [...Deno.readDirSync(cache)].some(({ name }) => name.startsWith(build))
    );
  const old = otherBuild(cm, RUNNING);
  const session = JSON.parse((await otherHome.exec([old, "start", "shell", "--json", "--", "cat"])).stdout);
  const oldDaemon = otherHome.daemonPid;
  Deno.kill(oldDaemon, "SIGTERM");
  await gone(oldDaemon);
  {
    using folder = Deno.openSync(`${cache}/${RUNNING}`);
    assert.ok(!folder.tryLockSync(true), "the host holds its folder, for a daemon that cannot see it");
  }

  for (const file of [`${LOCKED}/deno`, `${LINKED}.aB3dEf/deno`, `${UNUSED}/deno`, `${UNUSED}.runs`, "mine/notes"]) {
    cm.write(`${cache}/${file}`, "");
  }
  // Version 0.1.0 unpacks into a folder with a suffix, and takes no lock.
  Deno.symlinkSync(`${LINKED}.aB3dEf`, `${cache}/${LINKED}`);
  const unlocked = cm.spawn([
    "sh",
    "-c",
    "sleep 600 >/dev/null 2>&1 & trap 'kill $!' TERM; wait",
    `${cache}/${LINKED}/main.ts`,
  ]);
  using lock = Deno.openSync(`${cache}/${LOCKED}`);
  lock.lockSync(false);
  await cm.ok("list");
  await eventually(() => !left().includes(UNUSED), "the unused folder was removed");
  assert.deepEqual(left(), [RUNNING, LOCKED, LINKED]);

  lock.unlockSync();
  unlocked.kill("SIGTERM");
  await unlocked.output();
  Deno.kill(session.hostPid, "SIGTERM");
  await gone(session.hostPid);
  await cm.ok("restart-daemon");
  await eventually(() => !left().length, "the others were removed");
  assert.ok(cm.exists(`${cache}/mine/notes`));
  assert.equal(await cm.ok("list", "--json"), "[]\n");
});
