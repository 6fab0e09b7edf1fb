export const machineErrors = {
  badMachineName: (name: string) =>
    `"${name}" cannot name a machine. Use up to 32 letters, digits, dots, dashes and underscores.`,
  badMachineTarget: (target: string) => `"${target}" is no destination for ssh. Write it as in me@build-box.`,
  machineNeedsTarget: () => "Give either a destination for ssh, with any ssh options after --, or --command.",
  hostKeysStayChecked: () =>
    "Host keys are always checked. Connect once with ssh to accept the key, and leave out StrictHostKeyChecking.",
  machineExists: (name: string) =>
    `There is a machine named ${name} already. To replace it: codemonkey machine remove ${name}`,
  machineIsThisOne: (name: string) => `${name} leads back to this machine and user, whose sessions are shown already.`,
  noSuchMachine: (name: string, names: string[]) =>
    `No machine is named ${name}. ${
      names.length ? `There are: ${names.join(", ")}` : "Add one with: codemonkey machine add"
    }`,
  machineRemoved: (name: string) => `The machine ${name} was removed. Its sessions carry on there.`,
  sshMissing: () => "ssh is not on the PATH. Install the OpenSSH client.",
  hostKeyUnknown: (name: string, byHand: string) =>
    `The host key of ${name} is not known yet. Check and accept it by connecting once: ${byHand}`,
  hostKeyChanged: (name: string, byHand: string) =>
    `The host key of ${name} has changed, which can mean an attack. ssh says what to do: ${byHand}`,
  loginRefused: (name: string, byHand: string) =>
    `${name} refused the login. If your key has a passphrase, load it with ssh-add. This must work without a question: ${byHand}`,
  machineUnreachable: (name: string, why: string, byHand: string) => `${name} is unreachable (${why}). Try: ${byHand}`,
  machineSilent: (name: string) => `${name} is unreachable: it does not answer. The link comes back by itself.`,
  linkLostInCall: (name: string) =>
    `The link to ${name} broke, and the command may or may not have taken effect. Look when the link is back.`,
  notInstalledThere: (name: string, platform: string) =>
    `CodeMonkey is not installed on ${name} (${platform}). To copy it there, use "codemonkey machine add --yes", or "codemonkey machine upgrade".`,
  otherPlatform: (name: string, platform: string) =>
    `${name} is another platform (${platform}). Pass a build for it with --file, or install one there as ~/.local/bin/codemonkey.`,
  nothingToInstall: (path: string | null) =>
    `${
      path === null ? "This is no packed executable" : `${path} is no file`
    }. Name the executable to install with --file.`,
  installFailed: (name: string, why: string) => `Cannot install on ${name}, where nothing was changed. ${why}`.trim(),
  bridgeFailed: (name: string, why: string) =>
    `CodeMonkey does not start on ${name} (${why}). To install it again: codemonkey machine upgrade ${name}`,
  machineOlder: (name: string) => `${name} runs a CodeMonkey that is too old. Run: codemonkey machine upgrade ${name}`,
  machineNewer: (name: string, version: string) =>
    `${name} runs the newer CodeMonkey ${version}. Upgrade this machine.`,
  daemonOlderThere: (version: string) =>
    `The daemon there (${version}) is older than its program. Replace it with: codemonkey machine upgrade`,
  daemonNotReplaced: (name: string) =>
    `The new version is installed on ${name}, but its daemon did not start. Run codemonkey doctor there.`,
  badAnswer: (name: string) => `${name} sent an answer that is not valid, and it was ignored.`,
  packFailed: (why: string) => `Git could not carry the commits: ${why}`,
  onNeedsGit: (dir: string) =>
    `--on sends a commit, and ${dir} is in no git repository that has one. Or name a folder there with --dir.`,
  folderElsewhere: (id: string, name: string, dir: string) => `${id} works on the machine ${name}, in ${dir}`,
  checkoutKeepsMoving: (root: string) => `${root} changed each time that the merge was ready. Try again.`,
  mergedNotRecorded: (commit: string, name: string, why: string) =>
    `Merged here as ${commit}, but ${name} has not recorded it yet. Run merge again later. ${why}`,
};

export const machines = {
  labels: {
    machine: "machine",
    version: "version",
    roundTrip: "round trip",
    load: "load",
    sessions: "sessions",
    target: "target",
  },
  states: { up: "up", connecting: "connecting", unreachable: "unreachable" },
  lastSeen: (state: string) => `unreachable, was ${state}`,
  none: "No other machines. Add one with: codemonkey machine add NAME me@host",
  confirmInstall: (name: string) => `CodeMonkey is not installed on ${name}. Copy it to ~/.local/bin there? [y/N] `,
  installing: (name: string) => `Installing on ${name}…`,
  added: (name: string) => `Added ${name}. Start a session there with --on ${name}.`,
  removed: (name: string, sessions: number) =>
    `Removed ${name}. Nothing there was deleted${sessions ? `, and its running sessions (${sessions}) carry on` : ""}.`,
  upgraded: (name: string, version: string) => `${name} runs CodeMonkey ${version}.`,
};
