// The data that a button carries, on the platforms where it is a string.
import type { ApprovalChoice, Button, Tap } from "../platform.ts";

export function buttonData({ choice, request }: Button): string {
  return `${choice} ${request}`;
}

export function readButtonData(data: string): Pick<Tap, "choice" | "request"> | null {
  const [, choice, request] = /^(allow|always|deny) (\S+)$/.exec(data) ?? [];
  return request ? { choice: choice as ApprovalChoice, request } : null;
}
