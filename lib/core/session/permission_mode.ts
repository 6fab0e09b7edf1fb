/** The permission modes, ordered from the one that approves least to the one that approves most. */
export const PERMISSION_MODES = [
  "deny-all",
  "ask",
  "read-only",
  "approve-reads",
  "approve-edits",
  "auto",
  "approve-all",
] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export function isWider(mode: PermissionMode, than: PermissionMode): boolean {
  // These two modes are each wider than the other: `read-only` approves reads, and `ask` approves what rules and grants
  // cover.
  if (mode === "ask" && than === "read-only") return true;
  return PERMISSION_MODES.indexOf(mode) > PERMISSION_MODES.indexOf(than);
}

/** Returns the widest mode that approves nothing beyond either of the two. */
export function narrowerOf(a: PermissionMode, b: PermissionMode): PermissionMode {
  if (!isWider(a, b)) return a;
  return isWider(b, a) ? "deny-all" : b;
}
