import type { Action } from "./session.ts";

/** The fields of an action that most kinds leave empty. */
export const NOTHING = { command: null, cwd: null, paths: [], diff: null } satisfies Partial<Action>;
