// Gives commands their own copy of the parts of the home folder that tools write to. The caches start empty, and no
// program outside ever reads them.
import { dirname } from "node:path";
import { wordList } from "../../core/text/word_lists.ts";
import { ifPresent, makePrivateDir } from "../../os/files.ts";
import { findDefiniteSecrets } from "../../secrets/detect.ts";

const CACHES = wordList(
  `.cache .config .local/share .local/state .npm .yarn .pnpm-store .node-gyp .bun .deno .cargo go .gradle .m2 .ivy2 .sbt
  .nuget .dotnet .gem .bundle .composer .pub-cache .hex .mix .cabal .stack .conda .ccache .swiftpm .pip`,
);

/** These files choose a tool's registry or version. Commands get them without their credentials. */
const SETTINGS_FILES = wordList(
  `.npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .config/pip/pip.conf .config/uv/uv.toml .condarc
  .cargo/config.toml .config/go/env .gemrc .tool-versions .config/mise/config.toml`,
);
/** Matches a setting that is a credential, or that names a proxy or a cache which commands cannot use. */
const UNUSABLE_SETTING = /^[^=]*?(auth|token|passw|secret|key|proxy(?<!goproxy)|cache|store-dir)[\w"-]*\s*[=:\s]/i;

export interface PrivateHome {
  /** The paths, relative to the home folder, that commands have their own version of. */
  paths: string[];
  /** The text of the settings files that were copied. */
  settings: string[];
}

function withoutCredentials(text: string): string {
  return text.split("\n").filter((line) => !UNUSABLE_SETTING.test(line) && !findDefiniteSecrets(line).length).join(
    "\n",
  );
}

export function createPrivateHome(dir: string, userHome: string): PrivateHome {
  for (const path of CACHES) makePrivateDir(`${dir}/${path}`);
  const copies = SETTINGS_FILES.flatMap((path) => {
    if (!ifPresent(() => Deno.statSync(`${userHome}/${path}`))?.isFile) return [];
    const text = withoutCredentials(Deno.readTextFileSync(`${userHome}/${path}`));
    makePrivateDir(dirname(`${dir}/${path}`));
    Deno.writeTextFileSync(`${dir}/${path}`, text, { mode: 0o600 });
    return [{ path, text }];
  });
  return {
    paths: [...CACHES, ...copies.map(({ path }) => path).filter((path) => !path.includes("/"))],
    settings: copies.map(({ text }) => text),
  };
}
