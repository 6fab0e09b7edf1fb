const SECRET_NAME =
  /key|token|secret|pass|pwd|auth(?!or(?!i[sz]))|credential|cookie|private|dsn|outgoingUrl|(^|_)pat($|_)/i;
const URL_CREDENTIALS = /(?<=:\/\/)[^/\s]+(?=@)/g;
const TOKEN = /(?<![\w/.-])(?=[\w-]*\d)[\w-]{24,}(?![\w/-])/g;
const MASK = "********";

/** A setting as it may be shown: whole when it is harmless, masked where its name or its shape says secret. */
export function maskSecret(name: string, value: unknown): unknown {
  if (Array.isArray(value)) {
    return value.map((item, index) => {
      const before = String(value[index - 1] ?? "");
      const [, flag, rest] = /^(-[\w-]+=)(.*)$/s.exec(String(item)) ?? [];
      return flag ? flag + maskSecret(flag, rest) : maskSecret(/^-[\w-]+$/.test(before) ? before : name, item);
    });
  }
  if (typeof value !== "string") return value;
  return SECRET_NAME.test(name) ? MASK : value.replace(URL_CREDENTIALS, MASK).replace(TOKEN, MASK);
}

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^]*?(-----END [A-Z ]{0,30}-----|$)/g;
const ASSIGNMENT = /([\w.-]{1,64})(["']?\s{0,3}[=:]\s{0,3}| (?=[^\s-]))/g;
const VALUE = /(?:(?:Bearer|Basic) )?(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)/y;
/** A name and its separator are no longer than this. */
const NAME_REACH = 72;
const KNOWN_PREFIX = /\b(sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w./+=-]{8,}/g;

/** Free text with what looks like a secret masked, and each of the `known` ones wherever it stands. */
export function redact(text: string, known: string[] = []): string {
  let result = known.filter((secret) => secret.length >= 4).sort((a, b) => b.length - a.length).reduce(
    (rest, secret) => rest.replaceAll(secret, MASK),
    text,
  );
  result = result.replace(PRIVATE_KEY, MASK).replace(URL_CREDENTIALS, MASK).replace(KNOWN_PREFIX, MASK).replace(
    TOKEN,
    MASK,
  );
  let masked = "";
  let copied = 0;
  const scan = new RegExp(ASSIGNMENT);
  for (let match; (match = scan.exec(result));) {
    const [, name, separator] = match as unknown as [string, string, string];
    const valueAt = VALUE.lastIndex = scan.lastIndex;
    // In prose a word such as "key" is followed by other words. Only a flag takes its value after a space.
    const secret = name === "Bearer" || (SECRET_NAME.test(name) && (separator !== " " || name.startsWith("-")));
    if (!secret || !VALUE.test(result)) continue;
    if (valueAt >= copied) masked += result.slice(copied, valueAt) + MASK;
    copied = Math.max(copied, VALUE.lastIndex);
    // What passed for the value of an empty setting can end in the name of the next.
    scan.lastIndex = Math.max(valueAt, copied - NAME_REACH);
  }
  return masked + result.slice(copied);
}
