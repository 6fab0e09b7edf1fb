import type { Adapter } from "../contract.ts";
import type { Profile } from "../screen/profile.ts";
import { claudeProfile } from "../screen/profiles/claude.ts";
import { codexProfile } from "../screen/profiles/codex.ts";
import { cursorProfile } from "../screen/profiles/cursor.ts";
import { geminiProfile } from "../screen/profiles/gemini.ts";
import { kiroProfile } from "../screen/profiles/kiro.ts";
import { qwenProfile } from "../screen/profiles/qwen.ts";
import { terminalAdapter } from "./adapter.ts";
import { overridden, type OwnProfile } from "./own_profile.ts";

export const PROFILES: ReadonlyMap<string, Profile> = new Map(Object.entries({
  claude: claudeProfile,
  codex: codexProfile,
  qwen: qwenProfile,
  gemini: geminiProfile,
  "kiro-cli": kiroProfile,
  "cursor-agent": cursorProfile,
}));

const VERIFIED = ["claude", "codex", "qwen", "gemini"];

export function profileOf(name: string, own?: OwnProfile): Profile {
  return overridden(PROFILES.get(name), own);
}

/** The agent's pty mode: from its built-in profile, the user's, or the one laid over the other. */
export function ptyAdapter(name: string, own?: OwnProfile): Adapter | undefined {
  if (!own && !PROFILES.has(name)) return undefined;
  return terminalAdapter(name, profileOf(name, own), { verified: !own && VERIFIED.includes(name) });
}
