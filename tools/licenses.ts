// Gathers the licences of CodeMonkey and of everything that a build carries into one text.
import { join } from "node:path";
import { ifPresent } from "../lib/os/files.ts";
import { dependenciesOf, installedPackage, type Package, readManifest, ROOT } from "./packages.ts";

const LICENSE_FILE = /^(licen[cs]e|copying|notice)/i;
/** A shorter licence file may be only a notice that refers to the licence, as those of the MPL are. */
const MAX_NOTICE_LENGTH = 700;
const RULE = "=".repeat(80);
/** The packages that hold another project's compiled code, and that project's name in `tools/licenses/`. */
const COMPILED_IN: Record<string, string> = { "opus-decoder": "libopus" };

const read = (...path: string[]): string => Deno.readTextFileSync(join(...path)).replaceAll("\r\n", "\n").trimEnd();
const section = (title: string, text: string): string => `${RULE}\n${title}\n${RULE}\n\n${text}\n`;
const storedText = (name: string): string => read(ROOT, "tools/licenses", `${name}.txt`);

/** Returns the text for a package that has no licence file: its README's, or that of the licence that it names. */
function declaredText({ name, dir }: Package): string {
  const inReadme = /^Copyright .*\n+Permission is hereby granted[^]*?SOFTWARE\.$/m;
  const [found] = inReadme.exec(ifPresent(() => read(dir, "README.md")) ?? "") ?? [];
  if (found) return found;
  const { license, author = `the authors of ${name}` } = readManifest(dir);
  const copyright = `Copyright (c) ${typeof author === "string" ? author : author.name}`;
  if (license === "MIT") return read(ROOT, "LICENSE").replace(/^Copyright .*/m, () => copyright);
  const text = ifPresent(() => storedText(`${license}`));
  if (text) return `${copyright}\n\n${text}`;
  throw new Error(`${name} has no licence file. Put the text of its licence in tools/licenses/${license}.txt.`);
}

function sectionsOf(one: Package): string[] {
  const { name, dir } = one;
  const files = [...Deno.readDirSync(dir)].filter(({ name, isFile }) => isFile && LICENSE_FILE.test(name));
  const text = files.map(({ name }) => name).sort().map((file) => read(dir, file)).join("\n\n") || declaredText(one);
  const { version, license } = readManifest(dir);
  const whole = text.length < MAX_NOTICE_LENGTH && ifPresent(() => storedText(`${license}`));
  const inside = COMPILED_IN[name];
  return [
    section(`${name} ${version}`, whole ? `${text}\n\n${whole}` : text),
    ...inside ? [section(`${inside}, in ${name}`, storedText(inside))] : [],
  ];
}

/** Returns the licences of CodeMonkey, of Deno, and of the named packages with all that they depend on. */
export function gatherLicenses(names: string[]): string {
  const found = new Map(names.map(installedPackage).map((one) => [one.dir, one]));
  for (const one of found.values()) for (const next of dependenciesOf(one)) found.set(next.dir, next);
  const packages = [...found.values()].sort((a, b) => a.dir < b.dir ? -1 : 1);
  return [
    section("CodeMonkey", read(ROOT, "LICENSE")),
    section(`Deno ${Deno.version.deno}`, storedText("deno")),
    ...new Set(packages.flatMap(sectionsOf)),
  ].join("\n");
}
