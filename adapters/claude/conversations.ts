// Finds and lists the conversations that Claude Code keeps on disk.
import { basename, join } from "node:path";
import { messageOf } from "../../lib/core/async.ts";
import { ifPresent, pathExists } from "../../lib/os/files.ts";
import type { Conversation } from "../../lib/protocol/agents.ts";
import type { LaunchContext, ProgramContext } from "../contract.ts";
import { askConfigFolder, configFolder, pathsIn } from "./folders.ts";

/** Claude Code truncates a longer folder name to this length, and appends a hash. */
const MAX_FOLDER_NAME = 200;
const MAX_LISTED = 100;
/** Claude Code writes titles repeatedly, so the latest one is near the end of the transcript. */
const TAIL_BYTES = 256 * 1024;
const TITLE_FIELDS = ["customTitle", "aiTitle", "lastPrompt"];
const NOT_FOUND = /No conversation found/;

function projectFolders(config: string): string[] {
  return pathsIn(join(config, "projects")).filter((path) => ifPresent(() => Deno.statSync(path))?.isDirectory);
}

/**
 * Returns the ids of the conversations that are worth trying to resume. The terminal program reports a missing
 * conversation only after its trust dialog, which is too late to try the next id. A conversation that has had no turn
 * was never saved.
 */
export async function savedConversations(context: LaunchContext, ids = context.resume): Promise<string[]> {
  const config = ids.length ? await askConfigFolder(context) : null;
  // If the program is a wrapper, the config folder may be on another machine.
  if (config === null || !pathExists(config)) return ids;
  const folders = projectFolders(config);
  return ids.filter((id) =>
    folders.some((folder) => ifPresent(() => Deno.statSync(join(folder, `${id}.jsonl`)))?.size)
  );
}

/** Calls `start` with each id until Claude Code finds that conversation. If it finds none, calls `start` with null. */
export async function startWithFirstFound<T>(ids: string[], start: (id: string | null) => Promise<T>): Promise<T> {
  for (const id of ids) {
    try {
      return await start(id);
    } catch (error) {
      if (!NOT_FOUND.test(messageOf(error))) throw error;
    }
  }
  return await start(null);
}

export async function transcriptOf(context: ProgramContext, id: string): Promise<string | undefined> {
  return projectFolders(await configFolder(context)).map((folder) => join(folder, `${id}.jsonl`)).find(pathExists);
}

function titleOf(path: string, size: number): string | null {
  using file = Deno.openSync(path);
  file.seekSync(Math.max(0, size - TAIL_BYTES), Deno.SeekMode.Start);
  const bytes = new Uint8Array(TAIL_BYTES);
  const tail = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  for (const field of TITLE_FIELDS) {
    const last = [...tail.matchAll(new RegExp(`"${field}":("(?:[^"\\\\\\n]|\\\\.)*")`, "g"))].at(-1);
    if (last) return JSON.parse(last[1]!);
  }
  return null;
}

export async function conversations(context: ProgramContext): Promise<Conversation[]> {
  const { dir } = context;
  const name = Deno.realPathSync(dir).replace(/[^a-zA-Z0-9]/g, "-");
  const isProjectFolder = (folder: string): boolean =>
    name.length > MAX_FOLDER_NAME ? folder.startsWith(`${name.slice(0, MAX_FOLDER_NAME)}-`) : folder === name;
  return projectFolders(await configFolder(context)).filter((folder) => isProjectFolder(basename(folder))).flatMap(
    pathsIn,
  )
    .filter((path) => path.endsWith(".jsonl"))
    .map((path) => ({ path, info: Deno.statSync(path) }))
    .sort((a, b) => Number(b.info.mtime) - Number(a.info.mtime))
    .slice(0, MAX_LISTED)
    .map(({ path, info }) => ({
      id: basename(path, ".jsonl"),
      title: titleOf(path, info.size),
      dir,
      updatedAt: info.mtime?.toISOString() ?? null,
    }));
}
