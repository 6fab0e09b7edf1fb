import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadCommands } from "../lib/cli/commands/mod.ts";
import { EVENT_TYPES } from "../lib/core/session/events.ts";
import { DANGER_RULES } from "../lib/policy/danger_rules.ts";
import { codeLines, readPage as read } from "./support/manual.ts";
import { ROOT } from "./support/sandbox.ts";

const COMMANDS = await loadCommands();
const PAGES = [
  "README.md",
  "README.zh.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...Array.from(Deno.readDirSync(join(ROOT, "docs")), ({ name }) => `docs/${name}`),
]
  .filter((name) => name.endsWith(".md"));

function assertNames(page: string, names: string[]) {
  assert.ok(names.length > 10);
  assert.deepEqual(names.filter((name) => !new RegExp(`\`${RegExp.escape(name)}[\` .]`).test(read(page))), []);
}

Deno.test("the manual names every command, event type and danger rule", () => {
  assertNames("docs/commands.md", Object.keys(COMMANDS));
  assertNames("docs/records.md", EVENT_TYPES);
  assertNames("docs/approvals.md", Object.keys(DANGER_RULES));
});

Deno.test("every link in the manual leads to a page and a heading that exist", () => {
  for (const page of PAGES) {
    for (const [, file, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page} links to ${target}`);
      const headings = anchor
        ? read(target).match(/^#+ .*/gm).map((line) =>
          line.replace(/^#+ /, "").toLowerCase().replaceAll(" ", "-").replace(/[^\p{L}\p{N}_-]/gu, "")
        )
        : [""];
      assert.ok(headings.includes(anchor), `${page} links to ${target}#${anchor}`);
    }
  }
});

Deno.test("every command line in the manual names a command, and flags, that exist", () => {
  const lines = PAGES.flatMap((page) => [...read(page).matchAll(/(?:^|[`(]|\| )codemonkey ([a-z][^`#|\n]*)/gm)]);
  assert.ok(lines.length > 50);
  for (const [, line] of lines) {
    const words = line.replace(/"[^"]*"|'[^']*'/g, "").split(" -- ")[0].split(/[ ,()]+/);
    let target = { getRoutingTargetForInput: (word) => COMMANDS[word], getDefaultCommand() {} };
    while (target?.getRoutingTargetForInput && words[0]) {
      target = target.getRoutingTargetForInput(words.shift()) ?? target.getDefaultCommand();
    }
    assert.ok(target, line);
    for (const flag of words.filter((word) => /^--(?!json$)/.test(word))) {
      const name = flag.slice(2).replace(/-(.)/g, (_, letter) => letter.toUpperCase());
      assert.ok(name in target.parameters.flags, `${flag} in: ${line}`);
    }
  }
});

Deno.test("the README links to every page of the manual", () => {
  const pages = PAGES.filter((page) => !/^README\.md|guide\.zh/.test(page));
  assert.deepEqual(pages.filter((page) => !read("README.md").includes(`](${page})`)), []);
});

for (const page of ["README.md", "docs/guide.md"]) {
  Deno.test(`${page} has the same commands, sections and figures in Chinese`, () => {
    const [english, chinese] = [read(page), read(page.replace(".md", ".zh.md"))];
    // A task for the agent, or a commit's message, is translated. It is quoted, and begins with a capital in English.
    const commands = (text: string, prose: RegExp) =>
      [...codeLines(text), ...codeLines(text, "json"), ...text.match(/(?<=`)(codemonkey|npx|npm) [^`]+/g)]
        .map((line) => line.replace(/\s+/g, " ").replace(/"[^"]*"/g, (quoted) => prose.test(quoted) ? "…" : quoted));
    assert.ok(codeLines(english).length > 5);
    assert.deepEqual(commands(chinese, /\p{sc=Han}/u), commands(english, /^"[A-Z]/));
    for (const pattern of [/^#+ /gm, /\d+(?:[.,]\d+)+|\d+(?=%|\s(?:ms|MB))/g]) {
      assert.deepEqual(chinese.match(pattern).sort(), english.match(pattern).sort());
    }
  });
}
