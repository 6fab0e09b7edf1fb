import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { routes } from "../lib/cli/routes.ts";
import { DEFAULTS } from "../lib/config/schema.ts";
import { EVENT_TYPES } from "../lib/core/events.ts";
import { DANGER_RULES } from "../lib/policy/danger_rules.ts";
import { ROOT } from "./support/sandbox.ts";

const read = (page) => Deno.readTextFileSync(join(ROOT, page));

function assertNames(page: string, names: string[]) {
  assert.ok(names.length > 10);
  assert.deepEqual(names.filter((name) => !new RegExp(`\`${RegExp.escape(name)}[\` .]`).test(read(page))), []);
}

Deno.test("the manual names every command, config key, event type and danger rule", () => {
  assertNames("docs/commands.md", routes.getAllEntries().map(({ name }) => name.original));
  const keys = Object.entries(DEFAULTS).flatMap((
    [key, value],
  ) => [key, ...Object.keys(value?.constructor === Object ? value : {}).map((inner) => `${key}.${inner}`)]);
  assertNames("docs/config.md", keys);
  assertNames("docs/records.md", EVENT_TYPES);
  assertNames("docs/approvals.md", Object.keys(DANGER_RULES));
});

Deno.test("every link in the manual leads to a page and a heading that exist", () => {
  for (
    const page of [
      "README.md",
      ...Array.from(Deno.readDirSync(join(ROOT, "docs")), ({ name }) => `docs/${name}`).filter((name) =>
        name.endsWith(".md")
      ),
    ]
  ) {
    for (const [, file, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page} links to ${target}`);
      const headings = anchor
        ? read(target).match(/^#+ .*/gm).map((line) => line.replace(/^#+ /, "").toLowerCase().replaceAll(" ", "-"))
        : [""];
      assert.ok(headings.includes(anchor), `${page} links to ${target}#${anchor}`);
    }
  }
});
