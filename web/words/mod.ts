// Chooses the language. `t` is the catalogue that all frontends share, and `w` has the web app's own words.
import type { Language } from "../../lib/core/language.ts";
import { type Catalogue, en } from "../../lib/i18n/en/mod.ts";
import { stored, Value } from "../parts/value.ts";
import { webEn, type WebWords } from "./en.ts";

export let t: Catalogue = en;
export let w: WebWords = webEn;

export const chosenLanguage = stored<Language | "auto">("language", "auto");
/** The config's language. It is remembered, so that the next start does not begin in another. */
export const configuredLanguage = stored<Language | null>("configured-language", null);
/** The language of `t` and `w`. */
export const language = new Value<Language>("en");

function wantedLanguage(): Language {
  const chosen = chosenLanguage.get();
  return chosen !== "auto" ? chosen : configuredLanguage.get() ?? (/^zh/i.test(navigator.language) ? "zh" : "en");
}

export async function loadWords(): Promise<void> {
  const chinese = wantedLanguage() === "zh" && await import("./zh.ts").catch(console.warn);
  [t, w] = chinese && wantedLanguage() === "zh" ? [chinese.zh, chinese.webZh] : [en, webEn];
  document.documentElement.lang = t.language === "zh" ? "zh-Hans" : "en";
  language.set(t.language);
}

chosenLanguage.listen(loadWords);
configuredLanguage.listen(loadWords);
