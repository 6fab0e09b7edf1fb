import type { Judgement } from "../core/session/session.ts";
import type { Catalogue } from "../i18n/en/mod.ts";
import { policyEn, type Reason, wordReason } from "../i18n/en/policy.ts";
import { policyZh } from "../i18n/zh/policy.ts";

/**
 * Returns the reason for the policy's verdict in the user's language. A newer host can give a reason that this version
 * has no message for, and then the host's own text is used.
 */
export function reasonText(
  { language }: Catalogue,
  { why, reason, confined }: Pick<Judgement, "why" | "reason" | "confined">,
): string {
  return why.key in policyEn ? wordReason(language === "zh" ? policyZh : policyEn, why as Reason, confined) : reason;
}
