// Pull requests through the real `gh`, to a bare remote and a stand-in for GitHub's GraphQL API on a Unix socket.
import assert from "node:assert/strict";
import { withModel } from "../agent/fixture.ts";

const REPOSITORY = "http://github.localhost/team/app";

function serveGitHub(cm) {
  const state = { request: null, created: 0 };
  const owner = { id: "O", login: "team" };
  const repository = { id: "R", name: "app", owner, viewerPermission: "ADMIN", defaultBranchRef: { name: "main" } };
  const contexts = { nodes: [{ __typename: "CheckRun", name: "tests", status: "COMPLETED", conclusion: "FAILURE" }] };
  function answer({ query, variables: { input } = {} }) {
    if (/createPullRequest/.test(query)) {
      state.created++;
      state.request = {
        ...{ id: "P", number: 7, url: `${REPOSITORY}/pull/7`, state: "OPEN", isDraft: input.draft, ...input },
        ...{
          headRepositoryOwner: owner,
          statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts } } }] },
        },
      };
      return { createPullRequest: { pullRequest: { id: "P", url: state.request.url } } };
    }
    if (/updatePullRequest/.test(query)) {
      Object.assign(state.request, input);
      return { updatePullRequest: {} };
    }
    if (/pullRequests\(/.test(query)) {
      return { repository: { ...repository, pullRequests: { nodes: state.request ? [state.request] : [] } } };
    }
    if (/projectItems/.test(query) && !/title/.test(query.split("projectItems")[0])) {
      return { repository: { pullRequest: {} } };
    }
    if (/pullRequest\(/.test(query)) return { repository: { pullRequest: state.request } };
    return /__type\(/.test(query) ? {} : { repository, repo_000: repository, viewer: { login: "team" } };
  }
  const path = `${cm.root}/github.sock`;
  const server = Deno.serve(
    { path, onListen() {} },
    async (request) => Response.json({ data: answer(await request.json()) }),
  );
  cm.defer(() => server.shutdown());
  cm.write(`${cm.root}/gh/config.yml`, `version: "1"\nhttp_unix_socket: ${path}\n`);
  Object.assign(cm.env, {
    GH_CONFIG_DIR: `${cm.root}/gh`,
    GH_HOST: "github.localhost",
    GH_TOKEN: "token",
    GH_ENTERPRISE_TOKEN: "token",
  });
  return state;
}

Deno.test("pr pushes, opens one pull request, updates it, and status shows its checks", async () => {
  await using cm = await withModel();
  const github = serveGitHub(cm);
  const remote = `${cm.root}/remote.git`;
  await cm.git("init", "-q", "--bare", "-b", "main", remote);
  await cm.git("remote", "add", "origin", `${REPOSITORY}.git`);
  await cm.git("config", `url.${remote}.pushInsteadOf`, `${REPOSITORY}.git`);
  await cm.git("push", "-q", "origin", "main");
  const { id } = await cm.json("start", "builtin", "Add a\n@@run echo 1 >a", "--branch", "add-a", "--approve-all");
  await cm.ok("wait", id);

  assert.match(await cm.ok("pr", id, "--draft"), /pull\/7/);
  assert.partialDeepStrictEqual(github.request, {
    title: "Add a",
    headRefName: "add-a",
    baseRefName: "main",
    draft: true,
  });
  assert.match(github.request.body, /### Files[^]*\+1 -0 a\n/);
  assert.equal(await cm.git("-C", remote, "show", "add-a:a"), "1");

  github.request.body = `A person's note.\n${github.request.body}`;
  await cm.ok("say", id, "@@run echo 2 >b", "--wait");
  await cm.ok("kill", id);
  assert.equal((await cm.json("pr", id)).created, false);
  assert.match(github.request.body, /^A person's note[^]*\+1 -0 b\n/);
  assert.deepEqual([github.created, await cm.git("-C", remote, "show", "add-a:b")], [1, "2"]);
  assert.match(await cm.ok("status", id), /pull\/7 · draft · failed: tests/);
});
