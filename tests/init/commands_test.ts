import assert from "node:assert/strict";
import { findCommands } from "../../lib/init/commands/mod.ts";
import { Sandbox } from "../support/sandbox.ts";

const node = (test, more = {}) => JSON.stringify({ scripts: { test }, devDependencies: { a: "1" }, ...more });
const PLACEHOLDER = 'echo "Error: no test specified" && exit 1';
const WITH_EXTRA = '[project]\nname = "a"\n[project.optional-dependencies]\ndev = ["pytest>=8"]\n';

/** Each has a project's files, its check and its setup. */
const LAYOUTS = [
  [{ "package.json": node("jest"), "package-lock.json": "" }, "npm test", "npm ci"],
  [{ "package.json": `\ufeff${node("echo start && jest")}` }, "npm test", "npm install --no-package-lock"],
  [{ "package.json": node(PLACEHOLDER, { devDependencies: {} }) }],
  [{ "package.json": "{ broken" }],
  [{ "package.json": node("jest --watch"), "package-lock.json": "" }, undefined, "npm ci"],
  [
    { "package.json": node("react-scripts test"), "yarn.lock": "" },
    "CI=true yarn test",
    "yarn install --frozen-lockfile",
  ],
  [{ "package.json": node("jest"), "yarn.lock": "__metadata:\n" }, "yarn test", "yarn install --immutable"],
  [{ "package.json": node("jest"), "pnpm-lock.yaml": "" }, "pnpm test", "pnpm install --frozen-lockfile"],
  [{ "package.json": node("jest", { packageManager: "pnpm@9.0.0" }) }, "pnpm test", "pnpm install"],
  [{ "package.json": node("jest"), "bun.lock": "" }, "bun run test", "bun install --frozen-lockfile"],
  [
    { "package.json": node("jest"), "package-lock.json": "", ".gitignore": "package-lock.json" },
    "npm test",
    "npm install --no-package-lock",
  ],
  [{ "package.json": node("jest"), ".gitignore": "package.json" }, "npm test"],
  [{ "deno.jsonc": '// tasks\n{ "tasks": { "test": "deno test -A" } }' }, "deno task test"],
  [{ "deno.json": "{}", "main_test.ts": "" }, "deno test"],
  [{ "Cargo.toml": "[workspace]\n" }, "cargo test --workspace"],
  [{ "go.mod": "" }, "go test ./..."],
  [{ "go.mod": "", "Makefile": "test := x\n" }, "go test ./..."],
  [
    { "package.json": node("jest"), "package-lock.json": "", "Makefile": "all:\r\ntest: all\r\n" },
    "make test",
    "npm ci",
  ],
  [{ "pom.xml": "" }, "mvn -B test"],
  [{ "build.gradle.kts": "", "gradlew": "" }, "./gradlew test"],
  [
    { "pyproject.toml": WITH_EXTRA, "uv.lock": "" },
    "uv run --extra dev python -m pytest",
    "uv sync --frozen --extra dev",
  ],
  [
    { "pyproject.toml": "[tool.poetry]\n[tool.pytest]\n" },
    "poetry run python -m pytest",
    "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
  ],
  [
    { "requirements.txt": "pytest\n", ".venv/pyvenv.cfg": "" },
    ".venv/bin/python -m pytest",
    "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
  ],
  [{ "setup.py": "", "tests/test_a.py": "class A(unittest.TestCase): ..." }, "python3 -m unittest discover -s tests"],
  [{ "tests/test_a.py": "def test_a(): ..." }, "python3 -m pytest"],
  [{ "go.mod": "", "test_tool.py": "" }, "go test ./..."],
  [{ "requirements.txt": "flask\n" }],
  [
    { "api/go.mod": "", "it's/package.json": node("jest"), "it's/package-lock.json": "", "examples/go.mod": "" },
    `(cd ./api && go test ./...) && (cd './it'\\''s' && npm test)`,
    `(cd './it'\\''s' && npm ci)`,
  ],
];

Deno.test("the check and the setup follow from a project's files", async () => {
  for (const [files, check, setup] of LAYOUTS) {
    await using cm = new Sandbox();
    for (const [path, text] of Object.entries(files)) cm.write(path, text, 0o755);
    await cm.git("init", "-q");
    await cm.git("add", ".");
    const found = await findCommands(cm.project, cm.project, { env: cm.env });
    assert.deepEqual([found.check?.value, found.setup?.value], [check, setup], Object.keys(files).join());
  }
});
