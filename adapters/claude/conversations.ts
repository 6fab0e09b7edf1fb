// The conversations that Claude Code keeps on disk.
import { basename, join } from "node:path";
import { ifPresent } from "../../lib/store/files.ts";
import type { Conversation, ProgramContext } from "../contract.ts";
import { configFolder, pathsIn } from "./folders.ts";

/** A longer folder name is cut here, and given a hash. */
const MAX_FOLDER_NAME = 200;
const MAX_LISTED = 100;
/** Titles are written again and again, so the end of a transcript has the latest. */
const TAIL_BYTES = 256 * 1024;
const TITLES = ["customTitle", "aiTitle", "lastPrompt"];

function projectFolders(env: Record<string, string>): string[] {
  const folders = pathsIn(join(configFolder(env), "projects"));
  return folders.filter((path) => ifPresent(() => Deno.statSync(path))?.isDirectory);
}

export function hasConversation(env: Record<string, string>, id: string): boolean {
  return projectFolders(env).some((folder) => ifPresent(() => Deno.statSync(join(folder, `${id}.jsonl`)))?.size);
}

function titleOf(path: string, size: number): string | null {
  using file = Deno.openSync(path);
  file.seekSync(Math.max(0, size - TAIL_BYTES), Deno.SeekMode.Start);
  const bytes = new Uint8Array(TAIL_BYTES);
  const tail = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  for (const field of TITLES) {
    const last = [...tail.matchAll(new RegExp(`"${field}":("(?:[^"\\\\\\n]|\\\\.)*")`, "g"))].at(-1);
    if (last) return JSON.parse(last[1]!);
  }
  return null;
}

export function conversations({ env, dir }: ProgramContext): Conversation[] {
  const name = Deno.realPathSync(dir).replace(/[^a-zA-Z0-9]/g, "-");
  const isOurs = (folder: string): boolean =>
    name.length > MAX_FOLDER_NAME ? folder.startsWith(`${name.slice(0, MAX_FOLDER_NAME)}-`) : folder === name;
  return projectFolders(env).filter((folder) => isOurs(basename(folder))).flatMap(pathsIn)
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
