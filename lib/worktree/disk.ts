import { ifPresent, removeIfPresent } from "../store/files.ts";

/** Does not follow a link. */
export function infoOf(path: string): Deno.FileInfo | null {
  return ifPresent(() => Deno.lstatSync(path));
}

export function realPathOf(path: string): string | null {
  return ifPresent(() => Deno.realPathSync(path));
}

export function linesIn(path: string): string[] {
  return (ifPresent(() => Deno.readTextFileSync(path)) ?? "").split("\n").filter(Boolean);
}

export async function withScratch<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const dir = Deno.makeTempDirSync({ prefix: "codemonkey-git-" });
  try {
    return await use(dir);
  } finally {
    removeIfPresent(dir, { recursive: true });
  }
}
