import * as v from "valibot";
import { messageOf } from "../core/async.ts";
import { randomHex } from "../core/ids.ts";
import { failure } from "../i18n/failure.ts";
import { openOrCreate, readJsonFile, replaceFile } from "../os/files.ts";
import { EVERY_PROJECT, type Grant, type ProjectGrant, type StoredGrant } from "../protocol/approvals.ts";

const GRANTS = v.array(v.looseObject({
  id: v.string(),
  kind: v.picklist(["command", "edit", "read", "fetch", "tool"]),
  pattern: v.string(),
  project: v.string(),
  by: v.string(),
  createdAt: v.string(),
  asWritten: v.optional(v.literal(true)),
  except: v.optional(v.array(v.string())),
}));

export function readGrants(path: string): StoredGrant[] {
  try {
    const result = v.safeParse(GRANTS, readJsonFile(path) ?? [], { abortEarly: true });
    if (result.success) return result.output;
    throw new Error([v.getDotPath(result.issues[0]), result.issues[0].message].filter(Boolean).join(": "));
  } catch (error) {
    throw failure("config", "configUnreadable", path, messageOf(error));
  }
}

/** The hosts and the daemon all write the grants file, so each update holds a lock. */
function update(path: string, change: (grants: StoredGrant[]) => StoredGrant[]): void {
  using lock = openOrCreate(`${path}.lock`);
  lock.lockSync(true);
  replaceFile(path, `${JSON.stringify(change(readGrants(path)), null, 2)}\n`);
}

export function newGrant(grant: Grant, project: string, by: string): StoredGrant {
  return { id: `grant_${randomHex(8)}`, ...grant, project, by, createdAt: new Date().toISOString() };
}

export function addGrants(path: string, added: StoredGrant[]): void {
  update(path, (grants) => [...grants, ...added]);
}

/**
 * Returns the same grant from the list, either of the same project or a global one. A wildcard that was made from a request
 * covers less than one that a person wrote, so it does not count.
 */
export function findGrant<T extends ProjectGrant>(
  grants: T[],
  { kind, pattern, project }: ProjectGrant,
): T | undefined {
  return grants.find((other) =>
    other.kind === kind && other.pattern === pattern &&
    (other.project === project || other.project === EVERY_PROJECT) &&
    (other.asWritten || !pattern.endsWith(" *"))
  );
}

/** Stores those of the grants that do not exist yet, and returns them. */
export function addMissingGrants(path: string, wanted: ProjectGrant[], by: string): StoredGrant[] {
  const added: StoredGrant[] = [];
  update(path, (grants) => {
    for (const grant of wanted) {
      if (!findGrant(grants, grant) && !findGrant(added, grant)) added.push(newGrant(grant, grant.project, by));
    }
    return [...grants, ...added];
  });
  return added;
}

/** Returns the grants that were removed. */
export function removeGrants(path: string, isRevoked: (grant: StoredGrant) => boolean): StoredGrant[] {
  let removed: StoredGrant[] = [];
  update(path, (grants) => {
    removed = grants.filter(isRevoked);
    return grants.filter((grant) => !removed.includes(grant));
  });
  return removed;
}
