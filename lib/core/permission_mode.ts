/** From the one that approves least to the one that approves most. */
export const PERMISSION_MODES = ["deny-all", "ask", "approve-reads", "approve-edits", "approve-all"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export function isWider(mode: PermissionMode, than: PermissionMode): boolean {
  return PERMISSION_MODES.indexOf(mode) > PERMISSION_MODES.indexOf(than);
}
