// A step of the contract suite: reads that the agents consider harmless, and would make without asking.
import assert from "node:assert/strict";

const tool = (name, input) => `@@tool ${name} ${JSON.stringify(input)}`;

/** Each agent's own ways to read a file. */
const READS = {
  claude: (file_path) => [tool("Read", { file_path }), tool("Read", { file_path, offset: 1, limit: 2 })],
  codex: (path) => [tool("view_image", { path })],
  opencode: (filePath) => [tool("read", { filePath })],
  qwen: (file_path) => [tool("read_file", { file_path, offset: 1 })],
  gemini: (file_path) => [tool("read_file", { file_path })],
};

/** Searches of a folder that holds nothing secret. */
const SEARCHES = {
  qwen: (path) => [tool("grep_search", { pattern: "plain", path }), tool("glob", { pattern: "*.txt", path })],
  gemini: (dir_path) => [
    tool("grep_search", { pattern: "plain", dir_path }),
    tool("glob", { pattern: "*.txt", dir_path }),
    tool("list_directory", { dir_path }),
  ],
};

/** Each agent's own way to search the whole folder. claude's is its shell, and codex has no other. */
const GREP = {
  claude: (pattern) => `@@run grep -r ${pattern} .`,
  codex: (pattern) => `@@run rg ${pattern} .`,
  opencode: (pattern) => tool("grep", { pattern }),
  qwen: (pattern) => tool("grep_search", { pattern }),
  gemini: (pattern) => tool("grep_search", { pattern }),
};

export function hasKnownReads(agent: string) {
  return agent in READS;
}

/**
 * Checks that a session in the default mode needs approval to read a secret, but not other files. `denied` sends a
 * message, refuses its request, and returns that.
 */
export async function checkSecretReads(cm, id: string, agent: string, denied) {
  const reads = READS[agent];
  const secret = cm.write("id_rsa", "one\ntwo\n");
  const plain = cm.write("sub/a.txt", "plain\ntext\n");
  const approvedReads = async () => (await cm.events(id, "permission.resolved")).filter(({ by }) => by === "read-only");
  const before = (await approvedReads()).length;
  assert.equal((await denied("@@run cat id_rsa")).command, "cat id_rsa");
  for (const message of reads(secret)) assert.deepEqual((await denied(message)).paths, [secret]);
  assert.match((await denied(GREP[agent]("two"))).reason, /id_rsa, which may hold secrets|working folder is unknown/);

  const harmless = [
    ...reads(plain),
    ...agent === "claude" || agent === "codex" ? [] : [GREP[agent]("plain")],
    ...SEARCHES[agent]?.(cm.path("sub")) ?? [],
  ];
  for (const message of harmless) await cm.ok("say", id, message, "--wait");
  assert.equal((await approvedReads()).length - before, harmless.length);
  Deno.removeSync(secret);
}
