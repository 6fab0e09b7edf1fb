// All sandboxes use one cache folder, under one path. Deno finds compiled code by a module's path, so with a path of
// its own each sandbox would compile the program and the stand-in agents again.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT = dirname(dirname(import.meta.dirname!));
export const PACKED = join(ROOT, "dist/codemonkey");
const UNPACKED = join(ROOT, "dist/unpacked");
const DENO_CACHE = join(ROOT, "dist/deno-cache");

let launcher;

/** Returns the start of the packed file, which has its shell script. */
export function launcherText() {
  if (launcher) return launcher;
  using file = Deno.openSync(PACKED);
  const head = new Uint8Array(8192);
  file.readSync(head);
  return launcher = new TextDecoder().decode(head);
}

function buildHash() {
  return /\b[0-9a-f]{16}\b/.exec(launcherText())[0];
}

/** Returns the folder that the packed file runs from in a sandbox. */
export function unpackedFolder() {
  return join(sharedCache(), "codemonkey", buildHash());
}

/** Unpacks the program, and removes the copies of earlier builds. */
function unpack() {
  const hash = buildHash();
  for (const { name } of [...Deno.readDirSync(UNPACKED)]) {
    if (!name.startsWith(hash)) Deno.removeSync(join(UNPACKED, name), { recursive: true });
  }
  const dir = join(UNPACKED, hash);
  if (!existsSync(dir)) new Deno.Command(PACKED, { args: ["__unpack", dir] }).outputSync();
}

function createCache() {
  // In a namespace, this path is private to the test file. What a real agent caches there reaches no other file.
  const cache = join(Deno.env.get("CODEMONKEY_TEST_ROOT") ?? join(ROOT, "dist"), "cache");
  for (const dir of [UNPACKED, DENO_CACHE, cache]) Deno.mkdirSync(dir, { recursive: true });
  // Without the lock, every test file that starts at this moment would unpack a copy.
  using lock = Deno.openSync(UNPACKED);
  lock.lockSync(true);
  if (existsSync(PACKED)) unpack();
  for (const [name, target] of [["codemonkey", UNPACKED], ["deno", DENO_CACHE]]) {
    if (!existsSync(join(cache, name))) Deno.symlinkSync(target, join(cache, name));
  }
  return cache;
}

let cache;

/** Returns the folder to use as `XDG_CACHE_HOME`. */
export function sharedCache() {
  return cache ??= createCache();
}
