// Builds the environment of a confined command from that of the agent which starts it.
import { resolve } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { matchesWildcardPieces } from "../../core/text/wildcard.ts";
import { findDefiniteSecrets, isFolderVariable, isSecretName, secretsInEnv } from "../../secrets/detect.ts";

export const DEFAULT_PATH = "/usr/bin:/bin";
/** These variables lead to a service outside the box, or to one of CodeMonkey's or an agent's own files. */
const SERVICE_VARIABLE =
  /^(SSH_A\w+|GPG_AGENT_INFO|DOCKER_\w+|DBUS_\w+|(WAYLAND_)?DISPLAY|XAUTHORITY|TMUX\w*|CODEMONKEY_(?!HOSTED_BY)\w+|(OPENCODE|GIT)_CONFIG\w*|GIT_(DIR|WORK_TREE|INDEX_FILE|EXEC_PATH|ASKPASS)|\w*_PROXY|BASH_ENV)$/i;
/** These move a cache to a folder that commands cannot write. Without them, it is in the private home folder. */
const CACHE_VARIABLE =
  /^(XDG_\w+_HOME|XDG_RUNTIME_DIR|\w*CACHE(_DIR|_FOLDER)?|CARGO_(HOME|TARGET_DIR)|GOPATH|DENO_DIR|GRADLE_USER_HOME|npm_config_(store_dir|userconfig)|TE?MP)$/i;
/** Shorter values, such as "true", also occur in variables that have nothing to do with the secret. */
const SHORTEST_TRACED = 12;

function isSecret(name: string, value: string): boolean {
  return !isFolderVariable(name) && (isSecretName(name) || findDefiniteSecrets(value).length > 0);
}

/** Removes secrets, and what cannot work in the box. `kept` has the patterns of names that stay all the same. */
export function confinedEnv(env: Record<string, string>, kept: string[]): Record<string, string> {
  const secrets = secretsInEnv(env).filter(({ length }) => length >= SHORTEST_TRACED);
  const isKept = (name: string): boolean => kept.some((pattern) => matchesWildcardPieces(pattern.split("*"), name));
  const isRemoved = (name: string, value: string): boolean =>
    SERVICE_VARIABLE.test(name) || CACHE_VARIABLE.test(name) || isSecret(name, value) ||
    name !== "PATH" && secrets.some((secret) => value.includes(secret));
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => isKept(name) || !isRemoved(name, value)));
}

/** Removes the folders from a PATH in which a confined command could put a program. */
export function pathOutside(path: string | undefined, tree: string): string {
  return (path ?? DEFAULT_PATH).split(":").filter((dir) => dir.startsWith("/") && !isWithin(resolve(dir), tree)).join(
    ":",
  );
}

/** Returns the variables that make programs use the proxy. A command's own servers are reached directly. */
export function proxyEnv(port: number, env: Record<string, string>): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const direct = "localhost,127.0.0.1,::1,0.0.0.0";
  const forJava = ["http", "https"].map((kind) => `-D${kind}.proxyHost=127.0.0.1 -D${kind}.proxyPort=${port}`);
  return {
    ...{ HTTP_PROXY: url, HTTPS_PROXY: url, http_proxy: url, https_proxy: url, NO_PROXY: direct, no_proxy: direct },
    ...{ YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url },
    // With an empty cache, even "npm test" would look for a newer npm, and a person would be asked about its registry.
    npm_config_update_notifier: "false",
    GRADLE_OPTS: [env.GRADLE_OPTS ?? [], forJava].flat().join(" "),
    MAVEN_OPTS: [env.MAVEN_OPTS ?? [], forJava].flat().join(" "),
  };
}
