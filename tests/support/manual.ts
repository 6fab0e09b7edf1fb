// Reads the examples in the manual, so that tests run what a reader would type.
import { join } from "node:path";
import { ROOT } from "./sandbox.ts";

export const readPage = (page: string) => Deno.readTextFileSync(join(ROOT, page));

/** Returns the lines of the code blocks in one language, without their trailing comments. */
export function codeLines(text: string, language = "sh") {
  return [...text.matchAll(/^```(\w*)\n([^]*?)\n```$/gm)]
    .filter(([, name]) => name === language)
    .flatMap(([, , code]) => code.split("\n").map((line) => line.replace(/ +# .*/, "")));
}

/** Returns each heading of a page with the text below it. */
export function sectionsOf(page: string) {
  return readPage(page).split(/^#+ /m).slice(1).map((text) => ({ title: text.split("\n")[0], text }));
}
