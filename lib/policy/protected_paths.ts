import type { KnownAgent } from "../../adapters/known_agent.ts";
import { KNOWN_AGENTS } from "../../adapters/registry.ts";
import { isWithin } from "../core/paths.ts";
import { wordList } from "../core/text/word_lists.ts";
import type { DangerRule } from "./danger_rules.ts";
import { baseName, type Disk, normalize } from "./disk.ts";
import { OtherCheckouts } from "./other_checkouts.ts";
import type { PolicyContext } from "./types.ts";

/** The names of the agents' settings files, which are protected in any folder. A folder's name ends in a slash. */
export const AGENT_FILES: string[] = KNOWN_AGENTS.flatMap(({ protectedPaths }) => protectedPaths?.names ?? []);

function namePattern(name: string): string {
  return name.endsWith("/") ? `${RegExp.escape(name.slice(0, -1))}(/|$)` : `${RegExp.escape(name)}$`;
}

/**
 * These names are protected in every folder. They are tested against the lower-case path, because macOS ignores case.
 */
const PROTECTED_ANYWHERE: [DangerRule, RegExp][] = [
  ["codemonkey-files", /\/\.codemonkey\.json$/],
  ["ssh-files", /\/\.ssh(\/|$)/],
  ["agent-settings", new RegExp(`/(${AGENT_FILES.map(namePattern).join("|")})`)],
];
const PROTECTED_IN_GIT_FOLDER: [DangerRule, RegExp][] = [
  ["git-hooks", /\/hooks(\/|$)/],
  // In a worktree, `.git` is a file. Like `commondir`, it determines where git finds its config.
  ["git-config", /^$|\/(config|config\.worktree|commondir)$/],
];

/** Each location begins with `/`, `~` or a variable. `$XDG` stands for both `~/.config` and `$XDG_CONFIG_HOME`. */
const PROTECTED_LOCATIONS: [DangerRule, string][] = [
  ["ssh-files", "~/.ssh"],
  ["git-config", "~/.gitconfig $XDG/git $GIT_CONFIG_GLOBAL"],
  [
    "startup-files",
    `~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.bashrc.d ~/.profile ~/.zshrc ~/.zshenv
     ~/.zprofile ~/.zlogin ~/.zlogout ~/.oh-my-zsh ~/.kshrc ~/.mkshrc ~/.cshrc ~/.tcshrc ~/.login ~/.xprofile
     ~/.xinitrc ~/.pam_environment ~/Library/LaunchAgents $XDG/fish $XDG/nushell $XDG/zsh $XDG/autostart $XDG/systemd
     $XDG/environment.d $ZDOTDIR/.zshrc $ZDOTDIR/.zshenv $ZDOTDIR/.zprofile $ZDOTDIR/.zlogin $ZDOTDIR/.zlogout
     $BASH_ENV $ENV`,
  ],
  ["agent-settings", KNOWN_AGENTS.flatMap(({ protectedPaths }) => protectedPaths?.places ?? []).join(" ")],
  [
    "system-files",
    `/etc /private/etc /usr /bin /sbin /lib /lib64 /boot /sys /proc /var/spool /var/lib /nix /snap /System /Library
     /Applications /private/var/db /private/var/root /opt/homebrew /opt/local /home/linuxbrew/.linuxbrew`,
  ],
  ["raw-disk", "/dev"],
];
const HARMLESS_DEVICE = /^\/dev\/(null|zero|tty|stdin|stdout|stderr|u?random|fd\/\d+|shm\/.*|(tcp|udp)\/.*)$/;
/** Sockets are created here when the path of CodeMonkey's home is too long for a socket address. */
const FALLBACK_SOCKET_DIR = /^(\/private)?\/tmp\/codemonkey-\d+(\/|$)/;

/** Identifies the files that may only be changed with a person's approval. */
export class ProtectedPaths {
  #disk: Disk;
  #workspace: string;
  #places: { rule: DangerRule; path: string }[];
  #context: PolicyContext;
  #workingFolders = new Map<KnownAgent, string[]>();
  readonly otherCheckouts: OtherCheckouts;

  constructor(context: PolicyContext, disk: Disk) {
    const { workspace, userHome, codemonkeyHome, env } = context;
    this.#disk = disk;
    this.otherCheckouts = new OtherCheckouts(context, disk);
    this.#context = context;
    this.#workspace = workspace.toLowerCase();
    const roots = new Map([["", [""]], ["~", [userHome]], ["$XDG", [`${userHome}/.config`, env.XDG_CONFIG_HOME]]]);
    const locate = (place: string): string[] => {
      const root = place.split("/")[0]!;
      return (roots.get(root) ?? [env[root.slice(1)]]).filter((folder) => folder !== undefined)
        .map((folder) => folder + place.slice(root.length)).filter((path) => path.startsWith("/"));
    };
    const places: [DangerRule, string[]][] = [
      ["codemonkey-files", [codemonkeyHome, `${userHome}/.codemonkey`]],
      ...PROTECTED_LOCATIONS.map(([rule, paths]): [DangerRule, string[]] => [rule, wordList(paths).flatMap(locate)]),
    ];
    // Start-up files are often links into a dotfiles repository, where they have other names, so real paths are
    // protected too.
    this.#places = places.flatMap(([rule, paths]) =>
      paths.flatMap((path) => [normalize(path), disk.realPath(path)])
        .filter((path) => path !== "/dev/null").map((path) => ({ rule, path: path.toLowerCase() }))
    );
  }

  /**
   * Returns the rule that protects an absolute path from changes, if any. With `tree`, everything below the path is
   * checked too.
   */
  ruleFor(path: string, { tree = false } = {}): DangerRule | null {
    const real = this.#disk.realPath(path);
    for (const one of new Set([real, normalize(path)].map((one) => one.toLowerCase()))) {
      const rule = this.#ruleCovering(one) ?? (tree ? this.#ruleBeneath(one) : undefined);
      if (rule && !(rule === "agent-settings" && this.isWorkingFile(real))) return rule;
    }
    return this.otherCheckouts.contains(real) ? "other-checkout" : null;
  }

  isHarmlessDevice(path: string): boolean {
    return HARMLESS_DEVICE.test(path);
  }

  /** Whether a real path is among the notes or the task output of this agent, or of any. Those are not settings. */
  isWorkingFile(real: string, agent?: string): boolean {
    return KNOWN_AGENTS.filter(({ name }) => name === (agent ?? name))
      .some((known) => this.#workingFoldersOf(known).some((folder) => isWithin(real, folder)));
  }

  #workingFoldersOf(agent: KnownAgent): string[] {
    const { workspace, env, userHome } = this.#context;
    // The last part of a folder's path is not resolved, so that a link in its place cannot exempt what it points to.
    // In the workspace, where a project can commit links, no part is.
    const locate = (path: string): string =>
      isWithin(path, workspace) ? path : `${this.#disk.realPath(normalize(`${path}/..`))}/${baseName(path)}`;
    const folders = this.#workingFolders.get(agent) ??
      agent.workingFolders?.({ dir: workspace, env: { ...env, HOME: userHome } }).map(locate) ?? [];
    this.#workingFolders.set(agent, folders);
    return folders;
  }

  #ruleCovering(path: string): DangerRule | undefined {
    if (HARMLESS_DEVICE.test(path)) return undefined;
    if (FALLBACK_SOCKET_DIR.test(path)) return "codemonkey-files";
    // A workspace may be inside a protected folder, as session worktrees are. That does not make its own files
    // protected.
    const inside = isWithin(path, this.#workspace);
    const own = inside ? path.slice(this.#workspace.replace(/\/\.?[^/]*$/, "").length) : path;
    const holdsWorkspace = (place: string) =>
      place !== this.#workspace && isWithin(this.#workspace, place) && !place.endsWith("/etc");
    const git = `${own}/`.indexOf("/.git/");
    return this.#places.find((place) => isWithin(path, place.path) && !(inside && holdsWorkspace(place.path)))?.rule ??
      PROTECTED_ANYWHERE.find(([, pattern]) => pattern.test(own))?.[0] ??
      PROTECTED_IN_GIT_FOLDER.find(([, pattern]) => git >= 0 && pattern.test(own.slice(git + "/.git".length)))?.[0];
  }

  #ruleBeneath(path: string): DangerRule | undefined {
    return this.#places.find((place) => isWithin(place.path, path))?.rule;
  }
}
