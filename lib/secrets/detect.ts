// This folder recognises secrets and keeps them out of what is shown or stored. This file detects secrets in text.
// `maskSecret` and `redact` mask anything suspicious, and are for text that nobody asked to see. `findDefiniteSecrets`
// is strict, and is for text that must stay readable.

const SECRET_NAME =
  /key|token|secret|pass|pwd|auth(?!or(?!i[sz]))|credential|cookie|private|dsn|outgoingUrl|(^|_)pat($|_)/i;
const URL_CREDENTIALS = /(?<=:\/\/)[^/\s]+(?=@)/g;
const TOKEN = /(?<![\w/.-])(?=[\w-]*\d)[\w-]{24,}(?![\w/-])/g;
const GIT_HASH = /^[\da-f]{40}$/;
export const MASK = "********";

/** Returns a setting's value for display. It is masked where its name or its form suggests a secret. */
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

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY( BLOCK)?-----[^]*?(-----END [A-Z ]{0,30}-----|$)/g;
const ASSIGNMENT = /([\w.-]{1,64})(["']?\s{0,3}[=:]\s{0,3}| (?=[^\s-]))/g;
const VALUE = /(?:(?:Bearer|Basic) )?(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)/y;
/** The maximum length of a name together with its separator. */
const MAX_NAME_LENGTH = 72;
const KNOWN_PREFIX = /\b(sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w./+=-]{8,}/g;

/** Masks everything in free text that looks like a secret, and every occurrence of the `known` secrets. */
export function redact(text: string, known: string[] = [], { keepsGitHashes = false } = {}): string {
  let result = known.filter((secret) => secret.length >= 4).sort((a, b) => b.length - a.length).reduce(
    (rest, secret) => rest.replaceAll(secret, MASK),
    text,
  );
  result = result.replace(PRIVATE_KEY, MASK).replace(URL_CREDENTIALS, MASK).replace(KNOWN_PREFIX, MASK).replace(
    TOKEN,
    (token) => keepsGitHashes && GIT_HASH.test(token) ? token : MASK,
  );
  let masked = "";
  let copied = 0;
  const scan = new RegExp(ASSIGNMENT);
  for (let match; (match = scan.exec(result));) {
    const [, name, separator] = match as unknown as [string, string, string];
    const valueAt = VALUE.lastIndex = scan.lastIndex;
    // In prose, a word such as "key" is followed by other words. Only a flag takes its value after a space.
    const secret = name === "Bearer" || (SECRET_NAME.test(name) && (separator !== " " || name.startsWith("-")));
    if (!secret || !VALUE.test(result)) continue;
    if (valueAt >= copied) masked += result.slice(copied, valueAt) + MASK;
    copied = Math.max(copied, VALUE.lastIndex);
    // If a setting is empty, the text taken as its value can end with the name of the next setting, so that part is
    // scanned again.
    scan.lastIndex = Math.max(valueAt, copied - MAX_NAME_LENGTH);
  }
  return masked + result.slice(copied);
}

/** The offsets at which a secret starts and ends in a text. */
export type Span = [start: number, end: number];

const KEY_BOUNDARY = /-----(BEGIN|END) [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
/**
 * Matches a run of base64. It excludes a leading plus, which belongs to a diff, and a letter after a backslash, which
 * is an escape.
 */
const BASE64 = /(?<!\\)[A-Za-z0-9/][A-Za-z0-9+/=]{15,}/g;
/** The longest gap allowed within a key. An encrypted key has a few header lines before its body. */
const MAX_KEY_GAP = 400;

function looksRandom(word: string): boolean {
  return /\d/.test(word) && /[a-z]/.test(word) && /[A-Z]/.test(word);
}

/**
 * Finds the bodies of private keys next to a BEGIN line or an END line. A screen or a diff hunk may contain only one of
 * the two.
 */
function* privateKeys(text: string): Iterable<Span> {
  const edges = [null, ...text.matchAll(KEY_BOUNDARY), null];
  for (let index = 1; index < edges.length; index++) {
    const [before, after] = [edges[index - 1], edges[index]];
    const opened = before?.[1] === "BEGIN";
    if (!opened && after?.[1] !== "END") continue;
    const [from, to] = [before ? before.index + before[0].length : 0, after?.index ?? text.length];
    const runs = [...text.slice(from, to).matchAll(BASE64)];
    let [reached, inBody] = [opened ? from : to, opened && after?.[1] === "END" && looksRandom(runs[0]?.[0] ?? "")];
    for (const { 0: run, index: at } of opened ? runs : runs.reverse()) {
      const [start, end] = [from + at, from + at + run.length];
      if ((opened ? start - reached : reached - end) > MAX_KEY_GAP) break;
      if (!(inBody ||= looksRandom(run))) continue;
      yield [start, end];
      reached = opened ? end : start;
    }
  }
}

const PREFIXES = "sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|pypi-|AIza|GOCSPX-";
const WORD_START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))`;
const ISSUED_TOKEN = new RegExp(
  String.raw`${WORD_START}(?:(?:${PREFIXES})([\w-]{16,})|(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|` +
    String.raw`(?:bot)?\d{6,12}:AA[\w-]{30,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}|(?:ya29|SG)\.[\w.-]{60,}|(eyJ[\w.-]{30,}))`,
  "g",
);

function* issuedTokens(text: string): Iterable<Span> {
  for (const { 0: token, 1: rest, 2: jwt, index } of text.matchAll(ISSUED_TOKEN)) {
    // These checks avoid false matches: "sk-fading-circle-wrapper" is a CSS class, and any JSON object in base64 starts
    // like a JWT.
    if (rest && !/[A-Za-z0-9]{16}/.test(rest) && !looksRandom(rest)) continue;
    if (!jwt || jwt.includes(".eyJ")) yield [index, index + token.length];
  }
}

/**
 * Matches a value that is not a secret: a variable, a template slot, a path, a URL, or a placeholder from
 * documentation.
 */
const PLACEHOLDER = /^(?:\$[({]|\$\w+$|[{<[(]|%[\w(]{1,32}[%)]|%s$|~?\/[a-z]+\/|\.{1,2}\/|your[ _-]|[*xX.…]+$)|:\/\//;
const USER_INFO = /:\/\/([^\s/:"'`]*:)?([^\s/"'`]+)@/g;

function* urlCredentials(text: string): Iterable<Span> {
  for (const { 0: whole, 1: user, 2: secret, index } of text.matchAll(USER_INFO)) {
    const end = index + whole.length - 1;
    // Without a password, the text is either a user name such as "git" or a token.
    if (user ? !PLACEHOLDER.test(secret!) : isLongToken(secret!)) yield [end - secret!.length, end];
  }
}

function isLongToken(value: string): boolean {
  return /^[\w.+/=-]{20,}$/.test(value) && /\d/.test(value) && /[A-Za-z0-9]{16}/.test(value);
}

function wordsOfName(name: string): string[] {
  return name.replace(/([a-z0-9])([A-Z])/g, "$1_$2").toLowerCase().split(/[^a-z0-9]+/).filter(Boolean);
}

const PASSWORD = /(?:password|passwd|passphrase|secret|(?:^|_)pass|_pwd)$/;
const CREDENTIAL =
  /(?:(?:api|secret|private|access|signing|encrypt|encryption|master|auth|app)_?key|key_base|token|credentials?|_pat)$/;

/**
 * Returns the kind of value that a name suggests. A plain `key` is a separate kind, because it is just as often the key
 * of a map.
 */
function kindOfName(words: string[]): "password" | "credential" | "key" | null {
  const name = words.join("_");
  if (PASSWORD.test(name)) return "password";
  if (CREDENTIAL.test(name)) return "credential";
  return words.at(-1) === "key" && !/(?:^|_)pub/.test(name) ? "key" : null;
}

/** A name that ends in one of these words, such as TOKEN_URL, describes a secret and does not contain it. */
const METADATA_SUFFIX =
  /^(?:id|url|uri|endpoint|host|name|user|username|file|path|dir|type|header|prefix|cmd|command|ttl|env)$/;

/** Returns whether the name of a variable or header indicates a secret, as GITHUB_TOKEN_WORK does. */
export function isSecretName(name: string): boolean {
  const words = wordsOfName(name);
  if (/(?:^|_)(?:authorization|cookie|dsn|webhook|webhook_url)$/.test(words.join("_"))) return true;
  return !METADATA_SUFFIX.test(words.at(-1) ?? "") && words.some((_, index) => kindOfName(words.slice(0, index + 1)));
}

const NAME_AND_SEPARATOR = new RegExp(
  String.raw`(?:(?<![\w\\-])|(?<=\\[nrt]))([\w-]{1,64})` +
    String.raw`(\\?["']?\]?(?:: ?&?[Ss]tr(?:ing)?(?= ?=))?[ \t]{0,40}(?:=>|:=|={1,3}|:)[ \t]{0,40}| )`,
  "g",
);
/** Matches a value. An unquoted value ends before the next setting of a query string, a connection string or a list. */
const LITERAL = /\\?(["'`])((?:(?!\\?\1).){0,8192})|(?:(?![&;,][\w-]{1,64}=)[^\s"'`\\│┃]){1,8192}/y;
const EXPRESSION =
  /[([]|^[A-Za-z_$][\w$]*(?:[?!]?\.|->|::)[A-Za-z_$]|^[*&@!]?[A-Za-z_]+[!?]?$|^[A-Z]\w*(?:[<|]|Array$)/;
const SHORTEST_LITERAL = 6;

function isSecretLiteral(name: string, separator: string, value: string, quoted: boolean): boolean {
  const words = wordsOfName(name);
  const kind = kindOfName(words);
  if (value.length < SHORTEST_LITERAL || /[^ -~]/.test(value) || PLACEHOLDER.test(value)) return false;
  // This is the style of an environment, a Compose file or a command line, where an unquoted word is never a variable.
  const isSetting = name.startsWith("--") || (name === name.toUpperCase() && (quoted || /^(=|: ?)$/.test(separator)));
  if (kind === "key") return isSetting && isLongToken(value);
  // The value is not a secret if it repeats the name, or names the variable that contains the secret.
  const valueWords = wordsOfName(value).join("");
  if (words.join("").includes(valueWords) || /^[A-Z]+(?:_[A-Z]+)+$/.test(value) || value.includes("${")) return false;
  if (value.includes(" ")) return kind === "password" && separator.includes("=") && !/pass|secret/.test(valueWords);
  if (!quoted && (isSetting ? /^[A-Za-z_.]+[([]|^process\.env\./ : EXPRESSION).test(value)) return false;
  // A value with no digits, or only digits, needs more evidence. A lexer also has "tokens", and they are plain words.
  const isPlain = !/\d/.test(value) || /^\d+$/.test(value);
  if (!isPlain) return quoted || isSetting || !/token|key|pass|secret/.test(valueWords);
  return separator !== " " && (kind === "password" ? quoted || isSetting : isSetting && value.length >= 12);
}

function* assignedLiterals(text: string): Iterable<Span> {
  const scan = new RegExp(NAME_AND_SEPARATOR);
  for (let match; (match = scan.exec(text));) {
    const [, name, separator] = match as unknown as [string, string, string];
    const isScheme = separator === " " && /^(?:Bearer|Basic)$/.test(name);
    if (!isScheme && ((separator === " " && !name.startsWith("--")) || !kindOfName(wordsOfName(name)))) continue;
    LITERAL.lastIndex = scan.lastIndex;
    const [whole, quote, inner] = LITERAL.exec(text) ?? [];
    if (!whole) continue;
    const value = inner ?? whole.replace(/[;,)}]{1,4}$/, "");
    const start = scan.lastIndex + (quote ? whole.length - value.length : 0);
    // An identifier that is followed by a comma, a semicolon or a closing bracket is a variable or a type.
    if (!quote && value !== whole && /. $/.test(separator) && /^[\w$]+$/.test(value)) continue;
    const found = isScheme
      ? /^[\w.+/=-]{16,}$/.test(value) && /[\d=]/.test(value)
      : isSecretLiteral(name, separator, value, Boolean(quote));
    if (found) yield [start, start + value.length];
    if (found || !quote) scan.lastIndex = start + value.length;
  }
}

/** Finds text that can only be a secret. Code, hashes and ids are not reported. The spans can overlap. */
export function findDefiniteSecrets(text: string): Span[] {
  return [privateKeys, issuedTokens, urlCredentials, assignedLiterals].flatMap((find) => [...find(text)]);
}

/** A value shorter than this is more likely to be a word, such as "true", than a secret. */
const SHORTEST_SECRET = 8;

/**
 * Matches a path, such as the value of SSH_AUTH_SOCK, which is not a secret. It excludes base64 keys, of which one in
 * 64 also starts with a slash.
 */
const PATH = /^\/(?!(?=.*[A-Z])(?=.*[a-z])[A-Za-z0-9+/=]{31,}$)/;

/**
 * Given values that may be secrets, returns those of their lines that can be masked everywhere without garbling other
 * text.
 */
export function maskableLines(values: string[]): string[] {
  return values.filter((value) => !PATH.test(value)).flatMap((value) => value.split("\n")).map((line) => line.trim())
    .filter(({ length }) => length >= SHORTEST_SECRET);
}

/** PWD and OLDPWD hold folders, although their names look like that of a password. */
export function isFolderVariable(name: string): boolean {
  return name === "PWD" || name === "OLDPWD";
}

export function secretsInEnv(env: Record<string, string>): string[] {
  const suspect = Object.entries(env).filter(([name, value]) =>
    !isFolderVariable(name) && maskSecret(name, value) !== value
  );
  return maskableLines(suspect.map(([, value]) => value));
}
