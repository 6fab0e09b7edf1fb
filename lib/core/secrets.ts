const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|cookie|private|dsn|(^|_)pat($|_)/i;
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
