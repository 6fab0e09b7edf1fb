import { failure } from "../i18n/failure.ts";
import { makePrivateDir, namesIn, readStoredJson, removeIfPresent, replaceFile } from "../os/files.ts";

const FORMAT = 1;

/** A folder with one JSON file for each record. Writes are atomic, and are on disk when they return. */
export class RecordStore<T extends { id: string }> {
  constructor(readonly dir: string) {}

  path(id: string): string {
    return `${this.dir}/${id}.json`;
  }

  ids(): string[] {
    return namesIn(this.dir).flatMap((name) => name.endsWith(".json") ? [name.slice(0, -5)] : []);
  }

  read(id: string): T | null {
    const stored = readStoredJson<T & { format: number }>(this.path(id));
    if (!stored) return null;
    const { format, ...record } = stored;
    if (format > FORMAT) throw failure("failed", "newerFormat", this.path(id), format);
    return record as unknown as T;
  }

  *all(): Generator<T> {
    for (const id of this.ids()) {
      const record = this.read(id);
      if (record) yield record;
    }
  }

  write(record: T): void {
    makePrivateDir(this.dir);
    replaceFile(this.path(record.id), `${JSON.stringify({ format: FORMAT, ...record }, null, 2)}\n`, { durable: true });
  }

  remove(id: string): void {
    removeIfPresent(this.path(id));
  }
}
