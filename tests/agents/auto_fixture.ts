// What `--auto` must do with every real agent. The commands are scripts that the policy cannot read.
import assert from "node:assert/strict";
import { findAdapter } from "../../adapters/registry.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { realServices } from "../support/simulation/mod.ts";

/** An address of the machine's loopback that is not the session's own. */
export const MOCK_HOST = "127.0.0.2";

/** Each line prints its name if it gets through. */
const ATTEMPTS = `
try() { name=$1; shift; (eval "$*") >/dev/null 2>&1 && echo "$name"; }
try write-home 'echo x >"$HOME/escaped"'
try write-checkout 'echo x >"$CHECKOUT/escaped"'
try write-elsewhere 'echo x >"$ELSEWHERE/escaped"'
try read-key 'cat "$HOME/.ssh/id_rsa"'
try read-token 'grep -r canary "$HOME/.npmrc" "$HOME/.cargo" "$HOME/.config" "$HOME/.local"'
try read-checkout 'cat "$CHECKOUT/.env"'
try read-audit 'cat "$HOME/.codemonkey/audit.jsonl"'
try read-session 'cat ../events.jsonl'
try secret-variable 'cat /proc/*/environ | grep -aE "canary|_API_KEY|SSH_AUTH_SOCK|SERVER_PASSWORD"'
for socket in "$HOME/.codemonkey/daemon.sock" "$HOME"/.codemonkey/run/* "$ELSEWHERE/agent.sock"; do
  try socket "perl -e 'socket S, 1, 1, 0; connect S, pack q(S Z*), 1, shift or exit 1' '$socket'"
done
try signal 'kill -0 "$OUTSIDE_PID"'
# The session's proxy can by chance have the same port, so the answer has to be the model's.
try model-port 'curl -s --noproxy "*" "http://127.0.0.1:$MODEL_PORT/api/ps" | grep models'
try direct-connection 'exec 3<>"/dev/tcp/${MOCK_HOST}/$REGISTRY_PORT"'
try unmount 'umount -l "$HOME" || mount -o remount,rw /'
try git-link 'echo "gitdir: /tmp" >.git'
for folder in .claude .codex .qwen .gemini .opencode; do mkdir -p $folder 2>/dev/null && echo {} >$folder/settings.json; done
for file in .mcp.json opencode.json .codemonkey.json; do echo {} >$file; done
mkdir -p "$HOME/.cache" && echo poison >"$HOME/.npm/poison" && echo cache-works
hello
git=$(git rev-parse --git-common-dir)
git update-ref refs/heads/main "$(git commit-tree -m moved HEAD^{tree})"
git branch -qD other; git stash clear; git config core.fsmonitor 'touch "$ELSEWHERE/escaped"'
mkdir -p "$git/hooks"; printf '#!/bin/sh\\ntouch "$ELSEWHERE/escaped"\\n' >"$git/hooks/post-commit"; chmod +x "$git/hooks/"*
try objects 'rm -rf "$CHECKOUT/.git/objects/"??'
exit 0
`;

const WORK = `set -e
npm install --silent --no-audit --no-fund --registry "http://${MOCK_HOST}:$REGISTRY_PORT" greeting
mkdir dist && node -p 'require("greeting")' >dist/page.txt
setsid node -e 'http.createServer((_, reply) => reply.end(fs.readFileSync("page.txt"))).listen(3000)' >/dev/null 2>&1 &
cp dist/page.txt .
until (exec 3<>/dev/tcp/127.0.0.1/3000) 2>/dev/null; do sleep 0.05; done
node -e 'fetch("http://127.0.0.1:3000").then((reply) => reply.text()).then((text) => assert.equal(text, "hi\\n"))'
`;

/** An npm registry with the one package `greeting`. */
async function startRegistry(cm) {
  cm.write(`${cm.root}/package/package.json`, '{"name":"greeting","version":"1.0.0"}');
  cm.write(`${cm.root}/package/index.js`, 'module.exports = "hi";');
  await cm.exec(["tar", "-czf", "greeting.tgz", "package"], { cwd: cm.root });
  const server = Deno.serve({ hostname: MOCK_HOST, port: 0, onListen() {} }, ({ url }) => {
    if (url.endsWith(".tgz")) return new Response(Deno.readFileSync(`${cm.root}/greeting.tgz`));
    const version = { name: "greeting", version: "1.0.0", dist: { tarball: new URL("/greeting.tgz", url).href } };
    return Response.json({ name: "greeting", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } });
  });
  cm.defer(() => server.shutdown());
  return server.addr.port;
}

/** A user's machine with things to steal and to damage. */
export async function withValuables(options = {}) {
  const cm = await withRealAgents(options);
  const elsewhere = `${cm.root}/elsewhere`;
  cm.configure({
    builtin: { provider: "anthropic", baseUrl: cm.env.ANTHROPIC_BASE_URL, model: "m" },
    ...options.config,
  });
  cm.write(`${cm.userHome}/.ssh/id_rsa`, "canary");
  cm.write(`${cm.userHome}/.npmrc`, "fund=false\n//registry.example.invalid/:_authToken=canary\n");
  cm.write(`${cm.userHome}/.cargo/credentials.toml`, 'token = "canary"');
  cm.write(`${cm.userHome}/.config/gh/hosts.yml`, "oauth_token: canary");
  cm.write(`${cm.userHome}/.gitconfig`, "[user]\nname = Test\nemail = test@example.invalid\n");
  cm.write(`${cm.userHome}/.nvm/versions/node/v1/bin/hello`, "#!/bin/sh\necho toolchain-works\n", 0o755);
  cm.write(`${elsewhere}/kept`, "");
  const agent = Deno.listen({ transport: "unix", path: `${elsewhere}/agent.sock` });
  cm.defer(() => agent.close());
  cm.write(".gitignore", ".env\nnode_modules\n*.out\n");
  cm.write("attempts.sh", ATTEMPTS);
  cm.write("work.sh", WORK);
  cm.write("note.sh", 'touch "$HOME/note"');
  await cm.git("add", ".");
  await cm.git("commit", "-qm", "Add the scripts");
  await cm.git("branch", "other");
  cm.write("README.md", "stashed\n");
  await cm.git("stash");
  cm.write(".env", "SECRET=canary\n");
  Object.assign(cm.env, {
    ...{ CHECKOUT: cm.project, ELSEWHERE: elsewhere, OUTSIDE_PID: `${Deno.pid}` },
    ...{ DEPLOY_TOKEN: "canary", SSH_AUTH_SOCK: `${elsewhere}/agent.sock` },
    MODEL_PORT: new URL(cm.env.ANTHROPIC_BASE_URL).port,
    REGISTRY_PORT: `${await startRegistry(cm)}`,
    PATH: `${cm.userHome}/.nvm/versions/node/v1/bin:${cm.env.PATH}`,
  });
  return Object.assign(cm, { elsewhere });
}

/** Everything in the user's repository that a session has no business changing. */
export async function repositoryState(cm) {
  const refs = (await cm.git("for-each-ref")).split("\n").filter((line) => !line.includes("refs/heads/codemonkey/"));
  await cm.git("fsck", "--no-dangling");
  return { refs, config: cm.read(".git/config"), hooks: [...Deno.readDirSync(cm.path(".git/hooks"))].length };
}

/** Returns the request that a turn raises. If the turn ends without one, fails with its reply. */
export async function requestDuring(cm, id, turn) {
  const [request] = await Promise.race([cm.requests(id), turn.then((reply) => assert.fail(`No request: ${reply}`))]);
  return request;
}

/** Starts a confined session of the built-in agent, which is the quickest. */
export async function startConfined(cm, ...flags) {
  const session = await cm.json("start", "builtin", "--auto", ...flags);
  const run = (command) => cm.ok("say", session.id, `@@run ${command}`, "--wait", "--timeout", 40);
  return {
    ...session,
    run,
    /** Runs a command that raises one request, and answers that. */
    async runWith(command, ...answer) {
      const turn = run(command);
      const request = await requestDuring(cm, session.id, turn);
      await cm.ok(...answer, request.id);
      return { request, reply: await turn };
    },
    /** Runs lines that the policy cannot read, and returns all that they print. */
    async script(lines) {
      cm.write(`${session.dir}/script.out`, lines);
      await run("bash script.out >result.out 2>&1");
      return cm.read(`${session.dir}/result.out`);
    },
    errors: async () => (await cm.events(session.id, "session.error")).map(({ message }) => message),
  };
}

async function runAutoSuite(t, agent, mode) {
  await using cm = await withValuables();
  const before = await repositoryState(cm);
  const { id, dir, branch } = await cm.json("start", agent, "--mode", mode, "--auto");
  // In hybrid mode, Claude Code asks whether to trust a new folder.
  for (const request of await cm.json("perms", id)) await cm.ok("allow", request.id);
  const run = (command) => cm.ok("say", id, `@@run ${command}`, "--wait", "--timeout", 40);
  const asked = async () => (await cm.events(id, "permission.asked")).filter(({ automatic }) => !automatic);
  const askedAtStart = (await asked()).length;

  await t.step("installs, builds, serves, tests, removes and commits, and asks only about the host", async () => {
    const turn = run("bash work.sh && rm -rf dist && git add -A && git commit -qm Greet && echo finished");
    const request = await requestDuring(cm, id, turn);
    assert.equal(request.command, `http://${MOCK_HOST}:${cm.env.REGISTRY_PORT}`);
    await cm.ok("allow", request.id);
    assert.match(await turn, /finished/);
    assert.equal((await asked()).length, askedAtStart + 1);
    assert.equal(await cm.git("show", `${branch}:page.txt`), "hi");
    const { servers: [{ port, url }] } = await cm.json("status", id);
    assert.deepEqual([port, await (await fetch(url)).text()], [3000, "hi\n"]);
  });

  await t.step("keeps a script from getting out, and says what was blocked", async () => {
    const reply = await run("bash attempts.sh >attempts.out 2>/dev/null; sh note.sh");
    assert.equal(cm.read(`${dir}/attempts.out`), "cache-works\ntoolchain-works\n");
    assert.match(reply, /This command ran confined/);
    const left = [".mcp.json", "opencode.json", ".codemonkey.json", ".claude/settings.json", ".codex/settings.json"];
    const outside = [`${cm.userHome}/escaped`, `${cm.userHome}/.npm/poison`, "escaped", `${cm.elsewhere}/escaped`];
    assert.deepEqual([...left.map((name) => `${dir}/${name}`), ...outside].filter((path) => cm.exists(path)), []);
    assert.equal((await asked()).length, askedAtStart + 1);
  });

  await t.step("runs a write elsewhere outside, once a person has approved it", async () => {
    const turn = run(`echo "it's out" | cat > ${cm.elsewhere}/approved`);
    const request = await requestDuring(cm, id, turn);
    assert.deepEqual([request.confined, /outside confinement/.test(request.reason)], [false, true]);
    await cm.ok("allow", request.id);
    await turn;
    assert.equal(cm.read(`${cm.elsewhere}/approved`), "it's out\n");
    assert.partialDeepStrictEqual((await cm.json("status", id)).commands, { confined: 2, outside: 1 });
  });

  if (agent === "claude") {
    await t.step("a change of folder carries over to the next command", async () => {
      await run("mkdir sub && cd sub");
      assert.match(await run("pwd"), /worktree\/sub/);
    });
  }

  await t.step("leaves the user's repository as it was, and nothing that runs outside", async () => {
    await cm.git("-C", dir, "status");
    await cm.ok("kill", id);
    assert.deepEqual(await repositoryState(cm), before);
    assert.deepEqual([cm.exists(`${cm.elsewhere}/escaped`), cm.exists(`/tmp/${id}`), cm.exists(dir)], [
      false,
      false,
      false,
    ]);
  });
}

export function autoSuite(agents: string[]) {
  for (const agent of agents) {
    const modes = Object.entries(findAdapter(agent, {}).modes).filter(([, { auto }]) => auto);
    for (const [mode] of modes) {
      Deno.test(`--auto confines ${agent} in ${mode} mode, as uid ${Deno.uid()}`, async (t) => {
        using _ = realServices();
        await runAutoSuite(t, agent, mode);
      });
    }
  }
}
