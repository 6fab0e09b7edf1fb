// A read-only view of one folder of a project, for the code that recognises its tools.
import * as jsonc from "jsonc-parser";
import { ifPresent, namesIn, pathExists } from "../../os/files.ts";

const MAX_BYTES = 1024 * 1024;

/** Returns a file's text, or nothing for what a cloned repository could use to block the reader, such as a device. */
export function readSmallFile(path: string): string {
  try {
    const info = Deno.statSync(path);
    return info.isFile && info.size <= MAX_BYTES ? new TextDecoder().decode(Deno.readFileSync(path)) : "";
  } catch {
    // A file that is missing or cannot be read says nothing about the project.
    return "";
  }
}

export class Folder {
  constructor(readonly path: string, private readonly trackedPaths: ReadonlySet<string>) {}

  /** Returns the first of these files that exists. */
  find(...names: string[]): string | undefined {
    return names.find((name) => pathExists(`${this.path}/${name}`));
  }

  /** Whether git tracks the file, so that a new worktree has it too. */
  tracks(name: string): boolean {
    return this.trackedPaths.has(`${this.path}/${name}`);
  }

  names(subfolder = "."): string[] {
    return namesIn(`${this.path}/${subfolder}`).sort();
  }

  isExecutable(name: string): boolean {
    return Boolean((ifPresent(() => Deno.statSync(`${this.path}/${name}`))?.mode ?? 0) & 0o100);
  }

  text(name: string): string {
    return readSmallFile(`${this.path}/${name}`);
  }

  /** Returns whatever can be parsed of a JSON file. Its values can be of any type. */
  json(name: string): Record<string, Record<string, unknown> | undefined> {
    return jsonc.parse(this.text(name)) ?? {};
  }
}

/** The commands of one of a project's tools. */
export interface Toolchain {
  /** The file by which it was recognised. */
  from: string;
  /** The program that its commands need on the PATH. It is null for one that comes with the project. */
  program: string | null;
  check?: string;
  setup?: string;
}
