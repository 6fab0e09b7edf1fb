import { type Catalogue, en } from "./en.ts";

export const LANGUAGES = ["en", "zh"] as const;
export type Language = (typeof LANGUAGES)[number];

/** The catalogue for the configured language, else for this process's locale. */
export async function loadCatalogue(configured: Language | null): Promise<Catalogue> {
  const locale = Deno.env.get("LC_ALL") || Deno.env.get("LC_MESSAGES") || Deno.env.get("LANG") || "";
  return /^zh/i.test(configured ?? locale) ? (await import("./zh.ts")).zh : en;
}
