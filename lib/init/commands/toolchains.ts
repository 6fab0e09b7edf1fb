// Recognises the tools that a folder's project uses.
import type { Folder, Toolchain } from "./folder.ts";
import { javascript } from "./javascript.ts";
import { plainPython, python } from "./python.ts";

type Recogniser = (folder: Folder) => Toolchain | undefined;

/** A tool whose commands are the same in every project. `wrapper` is a script that a project can bring in its place. */
function byFile(files: string[], program: string, args: string, wrapper?: string): Recogniser {
  return (folder) => {
    const from = folder.find(...files);
    if (!from) return undefined;
    if (wrapper && folder.isExecutable(wrapper)) return { from, program: null, check: `./${wrapper} ${args}` };
    return { from, program, check: `${program} ${args}` };
  };
}

function byTarget(files: string[], program: string): Recogniser {
  return (folder) => {
    const from = folder.find(...files);
    const target = from && ["test", "check"].find((name) => RegExp(`^${name} *:(?!:?=)`, "m").test(folder.text(from)));
    return target ? { from, program, check: `${program} ${target}` } : undefined;
  };
}

function cargo(folder: Folder): Toolchain | undefined {
  if (!folder.find("Cargo.toml")) return undefined;
  const isWorkspace = /^\[workspace\]/m.test(folder.text("Cargo.toml"));
  return { from: "Cargo.toml", program: "cargo", check: isWorkspace ? "cargo test --workspace" : "cargo test" };
}

function bundler(folder: Folder): Toolchain | undefined {
  if (!folder.find("Gemfile")) return undefined;
  const runner = folder.find(".rspec") ? "rspec" : folder.find("Rakefile") && folder.find("test") && "rake test";
  return { from: "Gemfile", program: "bundle", check: runner && `bundle exec ${runner}`, setup: "bundle install" };
}

function composer(folder: Folder): Toolchain | undefined {
  if (!folder.find("composer.json")) return undefined;
  const phpunit = folder.find("phpunit.xml", "phpunit.xml.dist") && "vendor/bin/phpunit";
  const check = folder.json("composer.json").scripts?.test ? "composer test" : phpunit;
  return { from: "composer.json", program: "composer", check, setup: "composer install" };
}

function mix(folder: Folder): Toolchain | undefined {
  if (!folder.find("mix.exs")) return undefined;
  return { from: "mix.exs", program: "mix", check: "mix test", setup: "mix deps.get" };
}

const TASK_RUNNERS = [
  byTarget(["GNUmakefile", "Makefile", "makefile"], "make"),
  byTarget(["justfile", "Justfile", ".justfile"], "just"),
];

const LANGUAGES: Recogniser[] = [
  javascript,
  python,
  cargo,
  byFile(["go.mod"], "go", "test ./..."),
  byFile(["pom.xml"], "mvn", "-B test", "mvnw"),
  byFile(["build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"], "gradle", "test", "gradlew"),
  bundler,
  composer,
  mix,
  byFile(["Package.swift"], "swift", "test"),
  (folder) => byFile(folder.names().filter((name) => /\.slnx?$/.test(name)), "dotnet", "test")(folder),
];

/** A task runner's target is how the project itself runs its tests, so it takes the place of each language's check. */
export function toolchainsIn(folder: Folder): Toolchain[] {
  const foundBy = (all: Recogniser[]): Toolchain[] => all.flatMap((recognise) => recognise(folder) ?? []);
  const [[runner], languages] = [foundBy(TASK_RUNNERS), foundBy(LANGUAGES)];
  if (runner) return [runner, ...languages.map((found) => ({ ...found, check: undefined }))];
  return languages.length ? languages : foundBy([plainPython]);
}
