// The packed executable unpacks itself into a cache folder and runs from there. The user or a cleanup tool can empty
// that folder while sessions run. So the files are checked before code is loaded or a role is started, and the
// executable's launcher restores whatever is missing.
import { shellQuote } from "../core/text/escape.ts";
import { failure } from "../i18n/failure.ts";
import { fileStamp, ifPresent, namesIn, tryParseJson } from "./files.ts";

/** The launcher sets this variable to the path of the packed executable. */
export const PACKED_VARIABLE = "CODEMONKEY_PACKED";
/**
 * The folder of the program's bundled code. It must be as deep as this file's folder, because `PROGRAM_DIR` is found
 * relative to the running file.
 */
export const BUNDLE_FOLDER = "lib/bundle";
export const CONTENTS_FILE = `${BUNDLE_FOLDER}/contents.json`;
/** This file holds the number of entries in the bundle's folder. */
export const COUNT_FILE = `${BUNDLE_FOLDER}/count`;
/** This file holds the licences of the program and of all that it bundles. */
export const LICENSES_FILE = `${BUNDLE_FOLDER}/licenses.txt`;

/** For each package, its folders and how many entries each has. */
export type Contents = Record<string, [folder: string, entries: number][]>;

export const PROGRAM_DIR: string = decodeURIComponent(new URL("../..", import.meta.url).pathname).slice(0, -1);

/** The longest time that may have passed between the launcher's check of the files and the start of this process. */
const LAUNCH_MS = 5000;

const packedFile = Deno.env.get(PACKED_VARIABLE);
/** The folders that were found complete, each with its stamp at that moment. */
const verified = new Map<string, string>();
let openCopyPath: string | null = null;

/**
 * Keeps the packed executable open, for a long-running process. An upgrade replaces that file, and on Linux the old
 * version can then still be read through the open descriptor.
 */
export function keepPackedFileOpen(): void {
  if (!packedFile || Deno.build.os !== "linux") return;
  const file = ifPresent(() => Deno.openSync(packedFile));
  const inode = file?.statSync().ino;
  const paths = namesIn("/proc/self/fd").map((fd) => `/proc/${Deno.pid}/fd/${fd}`);
  openCopyPath = file && (paths.find((path) => ifPresent(() => Deno.statSync(path))?.ino === inode) ?? null);
  // This listener keeps a reference to the file, because Deno closes a file that nothing refers to.
  addEventListener("unload", () => file?.close());
}

/** Takes a shared lock on the program's folder until this process ends, so that no other version removes the folder. */
export function holdProgramFolder(): void {
  if (!packedFile) return;
  try {
    const folder = Deno.openSync(PROGRAM_DIR);
    folder.tryLockSync(false);
    addEventListener("unload", () => folder.close());
  } catch {
    // The folder has been cleared, or its file system has no locks. This process's command line still protects it.
  }
}

/**
 * Returns a packed file that runs by itself on another machine of this platform, or null if it cannot be made. The npm
 * package's file has no Deno inside, so its launcher adds that.
 */
export async function selfContainedCopy(path: string): Promise<Blob | null> {
  const { success, stdout } = await new Deno.Command("/bin/sh", { args: [path, "__copy"], cwd: "/" }).output();
  return success ? new Blob([stdout]) : null;
}

/**
 * Returns shell code that restores the program's folder if needed, and sets `$dir` to a folder that the program can run
 * from.
 */
export function restoreScript(verb: "__unpack" | "__unpack-again" = "__unpack"): string {
  const dir = `dir=${shellQuote(PROGRAM_DIR)}`;
  if (!packedFile) return dir;
  const files = [...openCopyPath ? [openCopyPath] : [], packedFile].map(shellQuote).join(" ");
  // The launcher's second line ends with the name of its build, which is also the name of the folder.
  const isSameBuild = '[ -f "$file" ] && { read -r line; read -r line; } <"$file" && [ "${line##* }" = "${dir##*/}" ]';
  const restore = `found=$(/bin/sh "$file" ${verb} "$dir" </dev/null) && dir=$found && break`;
  return `${dir}; for file in ${files}; do ${isSameBuild} && ${restore}; done`;
}

function isFolderComplete(folder: string, entries: () => number): boolean {
  const path = `${PROGRAM_DIR}/${folder}`;
  const info = ifPresent(() => Deno.statSync(path));
  if (!info) return false;
  if (verified.get(folder) !== fileStamp(info) && !(namesIn(path).length >= entries())) return false;
  verified.set(folder, fileStamp(info));
  return true;
}

/** The launcher has just counted the bundle's files. Relying on that saves short commands from counting them again. */
function trustLauncherCheck(): void {
  const info = ifPresent(() => Deno.statSync(`${PROGRAM_DIR}/${BUNDLE_FOLDER}`));
  if (info?.ctime && info.ctime.getTime() < performance.timeOrigin - LAUNCH_MS) {
    verified.set(BUNDLE_FOLDER, fileStamp(info));
  }
}

function hasAllFiles(packages: string[]): boolean {
  const read = (file: string): string => ifPresent(() => Deno.readTextFileSync(`${PROGRAM_DIR}/${file}`)) ?? "";
  if (!["deno", "deno.json", "main.ts"].every((file) => ifPresent(() => Deno.statSync(`${PROGRAM_DIR}/${file}`)))) {
    return false;
  }
  if (!verified.has(BUNDLE_FOLDER)) trustLauncherCheck();
  if (!isFolderComplete(BUNDLE_FOLDER, () => parseInt(read(COUNT_FILE)))) return false;
  const contents = packages.length ? tryParseJson<Contents>(read(CONTENTS_FILE)) : null;
  return packages.every((name) =>
    contents?.[name]?.every(([folder, entries]) => isFolderComplete(folder, () => entries))
  );
}

/** Whether the program can be started again from its folder as it is, without restoring anything. */
export function isUnpacked(): boolean {
  return !packedFile || hasAllFiles([]);
}

/** Makes sure that the program's own files and those of the given packages exist, and restores them if they do not. */
export function ensureUnpacked(packages: string[] = []): void {
  if (!packedFile || hasAllFiles(packages)) return;
  new Deno.Command("/bin/sh", { args: ["-c", restoreScript("__unpack-again")], cwd: "/" }).outputSync();
  if (!hasAllFiles(packages)) throw failure("failed", "programFilesGone", PROGRAM_DIR, packedFile);
}
