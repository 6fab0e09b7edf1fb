import assert from "node:assert/strict";
import { startModel } from "./model_server.ts";
import { Sandbox } from "./sandbox.ts";

/** The agents keep their default permissions: making them ask is the product's job. */
function setUpOpencode(cm: Sandbox, modelUrl: string) {
  const dir = `${cm.userHome}/.config/opencode`;
  const mock = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy" },
    models: { m: {}, other: {} },
  };
  const config = {
    $schema: "https://opencode.ai/config.json",
    model: "mock/m",
    enabled_providers: ["mock"],
    share: "disabled",
    provider: { mock },
  };
  cm.write(`${dir}/opencode.json`, JSON.stringify(config));
  // With these two it takes its plugin package for installed, and does not try to fetch it.
  cm.write(
    `${dir}/package-lock.json`,
    JSON.stringify({ packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }),
  );
  Deno.mkdirSync(`${dir}/node_modules`);
  for (const name of ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]) {
    cm.env[`OPENCODE_DISABLE_${name}`] = "1";
  }
  cm.env.OPENCODE_PURE = "1";
}

/** A sandbox with a git project, in which the real agents talk to the scripted model. */
export async function withRealAgents(options = {}) {
  const reachable = Deno.networkInterfaces().filter(({ name }) => name !== "lo");
  assert.deepEqual(reachable, [], 'real agents run only on a loopback-only network: use "deno task test:agents"');
  const cm = new Sandbox({ ...options, env: { PATH: Deno.env.get("PATH"), SHELL: "/bin/bash", ...options.env } });
  const model = startModel();
  cm.defer(model.stop);
  setUpOpencode(cm, model.url);
  await cm.initRepository();
  return cm;
}
