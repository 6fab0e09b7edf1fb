// Commands that the agents consider harmless, and would run without asking.
// Slow: it starts every agent in every mode.
import assert from "node:assert/strict";
import { turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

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

for (const [agent, reads] of Object.entries(READS)) {
  for (const mode of ["native", "pty"]) {
    Deno.test(`${agent} in ${mode} mode needs approval to read secrets, but not other files`, async () => {
      await using cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
      const secret = cm.write("id_rsa", "one\ntwo\n");
      const plain = cm.write("sub/a.txt", "plain\ntext\n");
      const { id } = await cm.json("start", agent, "--mode", mode);
      const denied = async (message) => (await turnWith(cm, id, message, "deny")).request;
      assert.equal((await denied("@@run cat id_rsa")).command, "cat id_rsa");
      for (const message of reads(secret)) assert.deepEqual((await denied(message)).paths, [secret]);
      assert.match(
        (await denied(GREP[agent]("two"))).reason,
        /id_rsa, which may hold secrets|working folder is unknown/,
      );

      const harmless = [
        ...reads(plain),
        ...agent === "claude" || agent === "codex" ? [] : [GREP[agent]("plain")],
        ...SEARCHES[agent]?.(cm.path("sub")) ?? [],
      ];
      for (const message of harmless) await cm.ok("say", id, message, "--wait");
      const answers = await cm.events(id, "permission.resolved");
      assert.equal(answers.filter(({ by }) => by === "read-only").length, harmless.length);
    });
  }
}
