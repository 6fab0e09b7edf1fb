// The colours of a person's terminal, which programs ask for to choose a theme.
// deno-lint-ignore-file no-control-regex

/** Colours such as "rgb:ffff/8080/0000", by the OSC code that asks for them: "10" is text, "11" background, "4;1" red. */
export type Colours = Record<string, string>;

const CODES = ["10", "11", "12", ...Array.from({ length: 16 }, (_, index) => `4;${index}`)];
const COLOUR = /^rgb:[\da-f]{1,4}\/[\da-f]{1,4}\/[\da-f]{1,4}$/i;
const REPLY = /\x1b\](1[012]|4;\d+);rgba?:([\da-f/]*)(?:\x07|\x1b\\)/gi;
const UNFINISHED_REPLY = /\x1b\]\d[\d;]{0,6}[\da-frg:/]{0,24}\x1b?$/i;
/** xterm's default palette. */
const ANSI =
  "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
    .split(" ");

export const COLOUR_QUERIES = CODES.map((code) => `\x1b]${code};?\x1b\\`).join("");

/** Keeps only well-formed colours. They end up in a program's input, where anything else could act as keys. */
export function validColours(value: unknown): Colours {
  const entries = Object.entries(value ?? {});
  return Object.fromEntries(
    entries.filter(([code, colour]) => CODES.includes(code) && typeof colour === "string" && COLOUR.test(colour)),
  );
}

/** Returns a function that takes the replies to `COLOUR_QUERIES` out of each chunk of a terminal's input. */
export function colourReplyFilter(onColours: (colours: Colours) => void): (input: string) => string {
  let held = "";
  return (input) => {
    const found: Colours = {};
    const rest = (held + input).replace(REPLY, (_, code: string, channels: string) => {
      found[code] = `rgb:${channels.split("/", 3).join("/")}`;
      return "";
    });
    if (Object.keys(found).length) onColours(validColours(found));
    held = UNFINISHED_REPLY.exec(rest)?.[0] ?? "";
    return rest.slice(0, rest.length - held.length);
  };
}

function paletteChannels(index: number): string[] {
  if (index < 16) return ANSI[index]!.match(/../g)!;
  const levels = index >= 232
    ? Array(3).fill(8 + (index - 232) * 10)
    : [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6).map((level) => level && 55 + level * 40);
  return levels.map((level) => level.toString(16).padStart(2, "0"));
}

/** Returns the colour for an OSC code. What the person's terminal has not told is taken from xterm, grey on black. */
export function colourFor(code: string, known: Colours): string | null {
  const index = code === "11" ? 0 : code === "10" || code === "12" ? 7 : Number(/^4;(\d+)$/.exec(code)?.[1]);
  if (!(index < 256)) return null;
  return known[code] ?? `rgb:${paletteChannels(index).map((channel) => channel.repeat(2)).join("/")}`;
}

export function isDark(known: Colours): boolean {
  const [red, green, blue] = colourFor("11", known)!.slice("rgb:".length).split("/")
    .map((channel) => parseInt(channel, 16) / (16 ** channel.length - 1));
  return 0.299 * red! + 0.587 * green! + 0.114 * blue! < 0.5;
}
