// Recognises Python projects that use uv, Poetry, PDM, Pipenv, a virtual environment, or none of these.
import { parse, TomlError } from "smol-toml";
import type { Folder, Toolchain } from "./folder.ts";

const REQUIREMENTS = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"];
const MANIFESTS = ["pyproject.toml", "Pipfile", "setup.py", "setup.cfg", ...REQUIREMENTS];
const TEST_FILE = /^test_.*\.py$|_test\.py$/;

/** Returns the module and the arguments that run the tests, as they follow `python`. */
function testArguments(folder: Folder): string | undefined {
  const namesPytest = [...MANIFESTS, "tox.ini"].some((name) => folder.text(name).includes("pytest"));
  if (namesPytest || folder.find("pytest.ini", "conftest.py", "tests/conftest.py")) return "-m pytest";
  if (folder.find("manage.py")) return "manage.py test";
  for (const place of ["tests", "test", "."]) {
    const file = folder.names(place).find((name) => TEST_FILE.test(name));
    if (!file) continue;
    if (!folder.text(`${place}/${file}`).includes("TestCase")) return "-m pytest";
    return place === "." || folder.find(`${place}/__init__.py`) ? "-m unittest" : `-m unittest discover -s ${place}`;
  }
}

/** Returns the extra that installs pytest. No installer takes an extra unless it is asked to. */
function extraWithPytest(folder: Folder): string | undefined {
  try {
    const { project } = parse(folder.text("pyproject.toml")) as { project?: Record<string, object> };
    return Object.entries(project?.["optional-dependencies"] ?? {})
      .find(([name, packages]) => /^\w[\w.-]*$/.test(name) && JSON.stringify(packages).includes('"pytest'))?.[0];
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

/**
 * Each environment is made inside the worktree. There, confined commands can use it, and it goes when the worktree
 * does.
 */
function environmentOf(folder: Folder): { program: string; python: string; setup?: string } {
  const uses = (tool: string): boolean =>
    Boolean(folder.find(`${tool}.lock`)) || folder.text("pyproject.toml").includes(`[tool.${tool}`);
  const extra = extraWithPytest(folder);
  const withExtra = (flag: string): string => extra ? ` ${flag} ${extra}` : "";
  if (uses("uv")) {
    const setup = `uv sync${folder.tracks("uv.lock") ? " --frozen" : ""}${withExtra("--extra")}`;
    return { program: "uv", python: `uv run${withExtra("--extra")} python`, setup };
  }
  if (uses("poetry")) {
    const setup = `POETRY_VIRTUALENVS_IN_PROJECT=true poetry install${withExtra("--extras")}`;
    return { program: "poetry", python: "poetry run python", setup };
  }
  if (folder.find("pdm.lock")) return { program: "pdm", python: "pdm run python", setup: "pdm install" };
  if (folder.find("Pipfile")) {
    return { program: "pipenv", python: "pipenv run python", setup: "PIPENV_VENV_IN_PROJECT=1 pipenv install --dev" };
  }
  const venv = [".venv", "venv"].find((name) => folder.find(`${name}/pyvenv.cfg`));
  const packages = REQUIREMENTS.filter((name) => folder.tracks(name)).map((name) => `-r ${name}`);
  if (folder.tracks("setup.py") || /^\[project\]/m.test(folder.text("pyproject.toml"))) {
    packages.push(extra ? `-e '.[${extra}]'` : "-e .");
  }
  if (!venv || !packages.length) return { program: "python3", python: "python3" };
  const setup = `python3 -m venv ${venv} && ${venv}/bin/pip install ${packages.join(" ")}`;
  return { program: "python3", python: `${venv}/bin/python`, setup };
}

export function python(folder: Folder): Toolchain | undefined {
  const from = folder.find(...MANIFESTS, "pytest.ini", "tox.ini", "conftest.py", "manage.py");
  if (!from) return undefined;
  const { program, python, setup } = environmentOf(folder);
  const tests = testArguments(folder);
  return { from, program, setup, check: tests && `${python} ${tests}` };
}

/** Recognises a project that has Python tests and no manifest. A project in any language can have a stray script. */
export function plainPython(folder: Folder): Toolchain | undefined {
  const tests = testArguments(folder);
  return tests
    ? { from: folder.find("tests", "test") ?? "*.py", program: "python3", check: `python3 ${tests}` }
    : undefined;
}
