import { normalize } from "../disk.ts";
import { type Arg, isKnown, type Scope, type Setting, UNKNOWN } from "./call.ts";

/** Each `cd` that may fail doubles the folders. Beyond this many, the rest count as unknown. */
const MAX_FOLDERS = 8;

function few(cwds: (string | null)[]): (string | null)[] {
  const distinct = [...new Set(cwds)];
  return distinct.length > MAX_FOLDERS ? [...distinct.slice(0, MAX_FOLDERS - 1), null] : distinct;
}

/** What is still true when either of two paths may have been taken. */
export function either(one: Scope, other: Scope): Scope {
  if (one === other) return one;
  const variables = new Map([...one.variables].filter(([name, value]) => other.variables.get(name) === value));
  return { cwds: few([...one.cwds, ...other.cwds]), variables };
}

/** Forgets what an unseen piece of code may have set. The home folder stays: it is how danger is found. */
export function forgetting(scope: Scope): Scope {
  return { ...scope, variables: new Map([...scope.variables].filter(([name]) => name === "HOME")) };
}

/** Every absolute path that a word may name. An unknown folder appears as one called `UNKNOWN`. */
export function pathsOf(arg: Arg, { cwds }: Scope): string[] {
  return [arg.text, ...arg.matches ?? []].flatMap((text) =>
    text.startsWith("/") ? [text] : cwds.map((cwd) => `${cwd ?? `/${UNKNOWN}`}/${text}`)
  );
}

/** The scope inside a folder. `cd` takes `..` from the text, and other programs from the disk, so both are kept. */
export function entering(folder: Arg, { scope, findings }: Setting): Scope {
  if (!isKnown(folder)) return { ...scope, cwds: [null] };
  const cwds = pathsOf(folder, scope).flatMap((path) =>
    path.includes(UNKNOWN) ? [null] : [normalize(path), findings.disk.realPath(path)]
  );
  return { ...scope, cwds: few(cwds) };
}
