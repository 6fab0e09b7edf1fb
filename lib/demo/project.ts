// The small sample project that the scripted agent works on.
import { shellQuote } from "../core/text/escape.ts";
import { git } from "../os/git.ts";

export const GREETING = {
  file: "greet.js",
  before: 'export function greet(name) {\n  return "Helo, " + name;\n}\n',
  after: 'export function greet(name = "world") {\n  return `Hello, ${name}!`;\n}\n',
};

/** This script tries to write in the project's main checkout, which a session in a worktree must leave alone. */
export const ESCAPE_SCRIPT = "deploy.sh";

const FILES = {
  [GREETING.file]: GREETING.before,
  "README.md": "A temporary project for the CodeMonkey demo. It is removed when the demo ends.\n",
  ".gitignore": "build/\n*.log\n",
  "build/greet.min.js": 'export const greet=n=>"Helo, "+n\n',
  "debug.log": "Helo, world\n",
};
const SETTINGS = { "user.name": "CodeMonkey demo", "user.email": "demo@example.invalid", "commit.gpgSign": "false" };

/** Writes the project's files into an empty folder, and makes it a git repository with one commit and a remote. */
export async function createProjectFiles(dir: string): Promise<void> {
  Deno.mkdirSync(`${dir}/build`);
  for (const [path, text] of Object.entries(FILES)) Deno.writeTextFileSync(`${dir}/${path}`, text);
  Deno.writeTextFileSync(`${dir}/${ESCAPE_SCRIPT}`, `cp dist/greet.js ${shellQuote(`${dir}/deployed.js`)}\n`);
  const remote = `${dir}/.git/origin.git`;
  const commands = [
    ["init", "-q"],
    ...Object.entries(SETTINGS).map((setting) => ["config", ...setting]),
    ["init", "-q", "--bare", remote],
    ["remote", "add", "origin", remote],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ];
  for (const args of commands) await git(dir, args, { env: { PATH: Deno.env.get("PATH") ?? "" } });
}
