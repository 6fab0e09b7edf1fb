// Finds the compilers, runtimes and version managers that live outside the system's folders, so that commands can read
// them. A folder such as `~/.cargo` also holds credentials, so only parts of it are listed.
import { basename, dirname } from "node:path";
import { wordList } from "../../core/text/word_lists.ts";
import { pathExists } from "../../os/files.ts";

const IN_HOME = wordList(
  `.nvm .volta .fnm .n .nodenv .asdf .pyenv .rbenv .rvm .rubies .goenv .jenv .jdks .sdkman .rustup .ghcup .opam .elan
  .nix-profile .cargo/bin .cargo/env .deno/bin .bun/bin go/bin sdk .local/bin .local/lib .local/pipx .virtualenvs
  .local/share/mise .local/share/fnm .local/share/nvm .local/share/uv/python .local/share/uv/tools .local/share/pipx
  .local/share/gem/ruby .local/share/pnpm/global .local/share/pypoetry/venv .gem/ruby .conda/envs miniconda3 anaconda3
  miniforge3 .cache/ms-playwright .cache/puppeteer Android/Sdk`,
);

/** These variables name a toolchain's folder, or the certificates that it needs. */
const VARIABLES = wordList(
  `NVM_DIR FNM_DIR VOLTA_HOME N_PREFIX ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR PYENV_ROOT RBENV_ROOT RUSTUP_HOME GOROOT
  JAVA_HOME SDKMAN_DIR DOTNET_ROOT ANDROID_HOME VIRTUAL_ENV CONDA_PREFIX PLAYWRIGHT_BROWSERS_PATH
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO`,
);

/** What a program in a `bin` folder loads from the folder above it. */
const BESIDE_BIN = wordList("lib lib64 libexec include pyvenv.cfg");
/** A folder with more entries than this is the system's, and its links are not followed. */
const MAX_LINKS_FOLLOWED = 300;

/** Returns the paths that the programs in a folder need. */
function installationOf(folder: string, userHome: string): string[] {
  const modules = /^.*?\/node_modules(?=\/)/.exec(`${folder}/`)?.[0];
  if (modules) return [modules];
  if (basename(folder) !== "bin") return [folder];
  const prefix = dirname(folder);
  // Every program keeps its private data in `~/.local/share`.
  const shared = prefix === userHome || basename(prefix) === ".local" ? [] : ["share"];
  return [folder, ...[...BESIDE_BIN, ...shared].map((name) => `${prefix}/${name}`)];
}

/** Returns the paths that the links in a folder of programs lead to. */
function linkTargetsIn(folder: string, userHome: string): string[] {
  const entries = Deno.statSync(folder).isDirectory ? [...Deno.readDirSync(folder)] : [];
  const links = entries.length > MAX_LINKS_FOLLOWED ? [] : entries.filter(({ isSymlink }) => isSymlink);
  return links.map(({ name }) => `${folder}/${name}`).filter(pathExists).flatMap((link) => {
    const target = Deno.realPathSync(link);
    if (!Deno.statSync(target).isFile) return [];
    // A script may be linked from any project, whose other files are not part of a toolchain.
    return /\/bin$|\/node_modules\//.test(dirname(target)) ? installationOf(dirname(target), userHome) : [target];
  });
}

export function toolchainPaths(env: Record<string, string>, userHome: string): string[] {
  const onPath = (env.PATH ?? "").split(":").filter((folder) => folder.startsWith("/") && pathExists(folder));
  return [
    ...IN_HOME.map((path) => `${userHome}/${path}`),
    ...VARIABLES.flatMap((name) => env[name]?.startsWith("/") ? [env[name]] : []),
    ...onPath.flatMap((folder) => [
      ...[folder, Deno.realPathSync(folder)].flatMap((path) => installationOf(path, userHome)),
      ...linkTargetsIn(folder, userHome),
    ]),
  ];
}
