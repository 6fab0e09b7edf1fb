import type { AppSettings } from "../platform.ts";

export interface FeishuSettings extends AppSettings {
  encryptKey: string;
}
