import type { AppSettings } from "../platform.ts";

export interface DingtalkSettings extends AppSettings {
  outgoingUrl: string;
}
