// Remembers the colours of the terminal that a person last used. An agent asks for them as it starts, when nobody is
// attached yet.
import { type Colours, validColours } from "../core/terminal/colours.ts";
import type { Home } from "./home.ts";

export function rememberedColours(home: Home): Colours {
  try {
    return validColours(JSON.parse(Deno.readTextFileSync(home.terminalColours)));
  } catch {
    return {};
  }
}

export function rememberColours(home: Home, colours: Colours): void {
  try {
    Deno.writeTextFileSync(home.terminalColours, JSON.stringify({ ...rememberedColours(home), ...colours }), {
      mode: 0o600,
    });
  } catch {
    // On a full disk, new sessions get the default colours. That is no reason to throw a person out of a session.
  }
}
