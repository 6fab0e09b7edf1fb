import { readStoredJson, replaceFile } from "../os/files.ts";
import type { SessionPaths } from "../store/home.ts";
import type { Receipt } from "./spec.ts";

export function readReceipt(paths: SessionPaths): Receipt | null {
  return readStoredJson<Receipt>(paths.receipt);
}

export function writeReceipt(paths: SessionPaths, receipt: Receipt): void {
  replaceFile(paths.receipt, JSON.stringify(receipt));
}
