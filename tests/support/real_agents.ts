import assert from "node:assert/strict";
import { startModel } from "./model_server.ts";
import { ROOT, Sandbox } from "./sandbox.ts";

/** Node's optimising compilers, and its small first heap, cost more than they save in a process that lives for seconds. */
const QUICK_NODE =
  'import v8 from "node:v8"; v8.setFlagsFromString("--liftoff-only --no-opt --min-semi-space-size=64");';
/** Most of the suite's time goes on starting agents. These variables shorten that, and change nothing else. */
const QUICKER_STARTS = {
  NODE_COMPILE_CACHE: `${ROOT}/dist/node-cache`,
  // The code is not in a file, because a confined command might not see that.
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(QUICK_NODE)}`,
  // opencode spends two fifths of its start on its catalogue of hosted models, none of which the tests use.
  OPENCODE_MODELS_PATH: `${ROOT}/tests/support/no_models.json`,
  // The last tier of Bun's compiler never pays off in a process that lives for seconds.
  BUN_JSC_useFTLJIT: "0",
  GEMINI_CLI_NO_RELAUNCH: "true",
  QWEN_CODE_NO_RELAUNCH: "true",
};
/** Leaves those variables out, for measuring the agents as a user has them. */
export const AS_INSTALLED = Object.fromEntries(Object.keys(QUICKER_STARTS).map((name) => [name, undefined]));
/** By default qwen and gemini start themselves a second time, as a child. The contract suite covers that. */
export const WITH_RELAUNCH = { GEMINI_CLI_NO_RELAUNCH: undefined, QWEN_CODE_NO_RELAUNCH: undefined };

/** The agents keep their default permissions: making them ask is the product's job. */
function setUpOpencode(cm: Sandbox, modelUrl: string) {
  const dir = `${cm.userHome}/.config/opencode`;
  const mock = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy" },
    models: { m: { modalities: { input: ["text", "image"], output: ["text"] } }, other: {} },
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

function setUpCodex(cm: Sandbox, modelUrl: string) {
  const provider = `name = "mock", base_url = "${modelUrl}/v1", wire_api = "responses", env_key = "OPENAI_API_KEY"`;
  const lines = [
    'model = "gpt-5.5"',
    'model_provider = "mock"',
    "check_for_update_on_startup = false",
    "analytics = { enabled = false }",
    "features = { plugins = false, apps = false }",
    // Without it, the terminal program stops to offer a newer model.
    'notice = { model_migrations = { "gpt-5.5" = "gpt-6-sol" } }',
    `model_providers.mock = { ${provider}, request_max_retries = 0, stream_max_retries = 0 }`,
  ];
  cm.write(`${cm.userHome}/.codex/config.toml`, `${lines.join("\n")}\n`);
  cm.env.OPENAI_API_KEY = "dummy";
}

function setUpClaude(cm: Sandbox, modelUrl: string) {
  const key = "dummy-0123456789abcdefghij";
  Object.assign(cm.env, {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: key,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "1",
  });
  const firstRunDone = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [key.slice(-20)], rejected: [] },
    projects: { [cm.project]: { hasTrustDialogAccepted: true } },
  };
  cm.write(`${cm.userHome}/.claude.json`, JSON.stringify(firstRunDone));
}

function setUpQwen(cm: Sandbox, modelUrl: string) {
  Object.assign(cm.env, { OPENAI_BASE_URL: `${modelUrl}/v1`, OPENAI_API_KEY: "dummy", OPENAI_MODEL: "scripted" });
  const settings = {
    security: { auth: { selectedType: "openai" } },
    // It sends no image to a model that it does not know to take them.
    model: { generationConfig: { modalities: { image: true } } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
    // These two make model calls of their own after each turn.
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
    ui: { enableFollowupSuggestions: false },
  };
  cm.write(`${cm.userHome}/.qwen/settings.json`, JSON.stringify(settings));
}

function setUpGemini(cm: Sandbox, modelUrl: string) {
  Object.assign(cm.env, { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: "dummy" });
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    model: { name: "gemini-2.5-flash" },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  };
  cm.write(`${cm.userHome}/.gemini/settings.json`, JSON.stringify(settings));
}

/** A sandbox with a git project, in which the real agents talk to the scripted model. */
export async function withRealAgents(options = {}) {
  const reachable = Deno.networkInterfaces().filter(({ name }) => name !== "lo");
  assert.deepEqual(reachable, [], 'real agents run only on a loopback-only network: use "deno task test:agents"');
  const cm = new Sandbox({ ...options, env: { PATH: Deno.env.get("PATH"), SHELL: "/bin/bash", ...options.env } });
  cm.env = { ...QUICKER_STARTS, ...cm.env };
  const model = startModel(options.scripts);
  cm.defer(model.stop);
  for (const setUp of [setUpOpencode, setUpCodex, setUpClaude, setUpQwen, setUpGemini]) setUp(cm, model.url);
  await cm.initRepository();
  return cm;
}
