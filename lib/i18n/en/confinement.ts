// The messages about `--auto`.
const OTHERWISE = "Until then, use another permission mode, such as approve-edits.";

export const confinementErrors = {
  confinementNeeds: (program: string, name: string) =>
    `Auto mode needs ${program}, which is not installed. Install the package "${name}", as with "sudo apt install ${name}".`,
  confinementAppArmor: (detail: string) =>
    `Auto mode cannot confine commands, because AppArmor restricts user namespaces here, as on Ubuntu 24.04 (${detail}). Run "sudo apt install apparmor-profiles && sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d && sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict".`,
  confinementContainer: (detail: string) =>
    `Auto mode cannot confine commands, because this container may not create namespaces, which is Docker's default (${detail}). Start it with "--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined".`,
  confinementNamespaces: (detail: string) =>
    `Auto mode cannot confine commands, because user namespaces are not allowed here (${detail}). Turn them on with the sysctl settings user.max_user_namespaces and kernel.unprivileged_userns_clone. On Ubuntu 24.04, load AppArmor's profile bwrap-userns-restrict. In Docker, pass "--security-opt seccomp=unconfined --security-opt systempaths=unconfined".`,
  confinementFailed: (detail: string) => `Auto mode cannot confine commands (${detail}). ${OTHERWISE}`,
  confinementLeaks: (path: string) =>
    `Auto mode is refused, because a confined command was able to write ${path}. Check that bubblewrap is the real program, and that confine.write does not cover that path. ${OTHERWISE}`,
  confinementEnded: () => "The session was stopped, because the process that confines its commands has ended.",
  confinementBypassed: (agent: string) =>
    `The session was stopped, because ${agent} ran a command without CodeMonkey's launcher, and so unconfined. Check its settings for a shell of its own. ${OTHERWISE}`,
  cannotConfineAgent: (agent: string, mode: string, others: string) =>
    `Auto mode has no verified way to confine the commands of ${agent} in ${mode} mode. ${
      others ? `Use one of its modes that has: ${others}.` : "Use another permission mode, such as approve-edits."
    }`,
  autoNeedsGit: (dir: string) =>
    `Auto mode needs a worktree, so ${dir} must be in a git repository that has a commit. Run "git init" and commit there.`,
  autoHasNoWorktree: () =>
    'Auto mode needs a worktree, and this session has none. Start one with "codemonkey start AGENT --auto".',
  notLaunchedConfined: (id: string) =>
    `${id} was not started confined. Run "codemonkey kill ${id}", then "codemonkey resume ${id} --auto".`,
  hostsNeedAuto: () => "--allow-host is for confined commands. Add --auto, or leave it out.",
  badHost: (host: string) =>
    `"${host}" is not a host. Give one without a scheme or a path: example.org, *.example.org or localhost:5432.`,
  settingsMovedAway: (paths: string, folder: string) =>
    `${paths} appeared without a person's approval, and programs outside confinement would act on it. It was moved to ${folder}.`,
  commitsNotCarried: (reason: string) =>
    `The confined commands' repository could not be brought in step with the session's branch: ${reason}. The files are not affected.`,
  commitsLeftIn: (reason: string, folder: string) =>
    `The last commits of the confined commands could not be carried over (${reason}). Their repository is kept in ${folder}.`,
};

export const confinementNotices = {
  leftOutConfined: (files: string) =>
    `The MCP servers, hooks, plugins and other programs in this project's agent config were left out: ${files}. They would run outside confinement.`,
  staysConfined: (id: string, mode: string) =>
    `The commands of ${id} stay confined. To end that, kill it and run "codemonkey resume ${id} --${mode}".`,
};

export const confinementWords = {
  places: { confined: "confined", outside: "OUTSIDE" },
  commandPlaces: (confined: number, outside: number) => `${confined} confined, ${outside} outside`,
  runsOutside: "It would run outside confinement.",
  confinementFails: "not available",
  confinementWorks: "--auto can confine commands",
};
