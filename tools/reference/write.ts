// Brings the generated parts of the manual up to date: the commands, the config's keys, and the config's JSON Schema.
import { configSchemaText } from "../../lib/config/reference/json_schema.ts";
import { commandReference } from "./commands.ts";
import { configReference } from "./config.ts";
import { END, START } from "./markdown.ts";

const ROOT = new URL("../../", import.meta.url);

function withGenerated(page: string, part: string): string {
  const text = Deno.readTextFileSync(new URL(page, ROOT));
  const [from, to] = [text.indexOf(START), text.indexOf(END)];
  if (from < 0 || to < from) throw new Error(`${page} has lost the comments around its generated part.`);
  return `${text.slice(0, from)}${START}\n\n${part}\n\n${text.slice(to)}`;
}

/** Returns what each file should hold, by its path in the repository. */
export async function generatedFiles(): Promise<Record<string, string>> {
  return {
    "docs/cli.md": withGenerated("docs/cli.md", await commandReference()),
    "docs/config-keys.md": withGenerated("docs/config-keys.md", configReference()),
    "docs/config.schema.json": configSchemaText(),
  };
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(await generatedFiles())) Deno.writeTextFileSync(new URL(path, ROOT), text);
}
