// Starts the bridge on a machine, installs the executable there, and explains why either has failed.
import { abortable, settlesWithin } from "../../core/async.ts";
import { randomHex } from "../../core/ids.ts";
import { clip, escapeLine } from "../../core/text/escape.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { signalProcess } from "../../os/process/processes.ts";
import { PACKED_VARIABLE, selfContainedCopy } from "../../os/unpacked.ts";
import { VERSION } from "../../os/version.ts";
import { Connection } from "../../protocol/connection.ts";
import { PROTOCOL_VERSION } from "../../protocol/messages.ts";
import { BRIDGE_VERSION, type BridgeApi, type BridgeHello } from "../bridge/api.ts";
import { type Address, commandByHand, runThere } from "./address.ts";
import { StreamChannel } from "./stream_channel.ts";

/** Long enough for a first start, which unpacks the executable. */
const DIAL_TIMEOUT_MS = 30_000;
const INSTALL_TIMEOUT_MS = 30 * 60_000;
const LAST_WORDS_MS = 500;
const KEPT_ERROR_CHARS = 4096;
const INSTALLED = "$HOME/.local/bin/codemonkey";
/** The PATH of a command over ssh is bare, so the usual folders are tried too. */
const PLACES = [INSTALLED, "$(command -v codemonkey)", "/usr/local/bin/codemonkey", "/opt/homebrew/bin/codemonkey"];

export interface Link {
  connection: Connection<BridgeApi>;
  channel: StreamChannel;
  hello: BridgeHello;
}

/** A script that runs on a machine, and the end of what it and ssh have written to stderr. */
class RemoteScript {
  readonly child: Deno.ChildProcess;
  #errors = "";
  #errorsRead: Promise<unknown>;
  #hasExited = false;

  constructor(address: Address, script: string) {
    this.child = runThere(address, script);
    this.child.status.then(() => this.#hasExited = true);
    const write = (text: string): void => void (this.#errors = (this.#errors + text).slice(-KEPT_ERROR_CHARS));
    this.#errorsRead = this.child.stderr.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }))
      .catch(() => "cut short");
  }

  async errors(): Promise<string> {
    await settlesWithin(this.#errorsRead, LAST_WORDS_MS);
    return this.#errors;
  }

  /** Ends the local program and its proxy commands, even if they are stopped. */
  async end(): Promise<void> {
    await this.errors();
    if (!this.#hasExited) signalProcess(-this.child.pid, "SIGKILL");
  }
}

function lastLineOf(errors: string): string {
  return escapeLine(clip(errors.trim().split(/\r?\n/).at(-1)!, 200));
}

/** Explains why no script has run on the machine. */
function whyNotReached(address: Address, errors: string): Failure {
  const [{ name }, byHand] = [address, commandByHand(address)];
  if (/HOST IDENTIFICATION HAS CHANGED/.test(errors)) return failure("failed", "hostKeyChanged", name, byHand);
  if (/Host key verification failed/.test(errors)) return failure("failed", "hostKeyUnknown", name, byHand);
  if (/Permission denied \(|Too many authentication/.test(errors)) {
    return failure("failed", "loginRefused", name, byHand);
  }
  return errors.trim()
    ? failure("failed", "machineUnreachable", name, lastLineOf(errors), byHand)
    : failure("failed", "machineSilent", name);
}

/** Whether trying again soon is useless, and could get this machine banned. */
export function needsPerson(problem: Failure): boolean {
  const keys = ["hostKeyChanged", "hostKeyUnknown", "loginRefused", "notInstalledThere", "machineOlder"] as const;
  return keys.some((key) => problem.is(key));
}

export function isNewer(version: string): boolean {
  return version.localeCompare(VERSION, "en", { numeric: true }) > 0;
}

export async function dial(address: Address, stopped?: AbortSignal): Promise<Link> {
  const { name } = address;
  const mark = randomHex(16);
  // The login's start-up files may print anything first, even half a line.
  const script = new RemoteScript(
    address,
    `echo; for f in ${PLACES.map((place) => `"${place}"`).join(" ")}; do ` +
      `[ -x "$f" ] && echo "${mark} found" && exec "$f" __bridge; done; echo "${mark} $(uname -sm)"`,
  );
  const channel = new StreamChannel(script.child.stdout, script.child.stdin, () => script.end());
  const signal = AbortSignal.any([AbortSignal.timeout(DIAL_TIMEOUT_MS), ...stopped ? [stopped] : []]);
  let line = "";
  try {
    while (!line.startsWith(mark)) line = await abortable(channel.readLine(), signal);
    const found = line.slice(mark.length + 1);
    if (found !== "found") throw failure("failed", "notInstalledThere", name, escapeLine(clip(found, 40)));
    const connection = await Connection.open<BridgeApi>(channel, signal);
    const { bridge, version, home } = connection.hello as unknown as BridgeHello;
    const hello = { bridge, version: escapeLine(clip(String(version), 40)), home };
    if (bridge === BRIDGE_VERSION && connection.hello.protocol === PROTOCOL_VERSION) {
      return { connection, channel, hello };
    }
    throw isNewer(hello.version)
      ? failure("failed", "machineNewer", name, hello.version)
      : failure("failed", "machineOlder", name);
  } catch (error) {
    channel.close();
    if (error instanceof Failure) throw error;
    if (signal.aborted) throw failure("failed", "machineSilent", name);
    const errors = await script.errors();
    if (!line.startsWith(mark)) throw whyNotReached(address, errors);
    // A version that has no bridge takes the word for a command that it does not know.
    if (errors.includes("__bridge")) throw failure("failed", "machineOlder", name);
    throw errors.trim()
      ? failure("failed", "bridgeFailed", name, lastLineOf(errors))
      : failure("failed", "machineSilent", name);
  }
}

/** Runs a script to its end, and returns what it printed after `mark`. */
async function runScript(
  address: Address,
  code: string,
  input: ReadableStream<Uint8Array>,
): Promise<{ output: string; errors: string }> {
  const mark = randomHex(16);
  const script = new RemoteScript(address, `echo "${mark}"; ${code}`);
  let output = "";
  const write = (text: string): void => void (output = (output + text).slice(-KEPT_ERROR_CHARS));
  input.pipeTo(script.child.stdin).catch(() => "the script says why it stopped reading");
  const read = script.child.stdout.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
  await settlesWithin(read, INSTALL_TIMEOUT_MS);
  await script.end();
  const errors = await script.errors();
  if (!output.includes(mark)) throw whyNotReached(address, errors);
  return { output: output.split(mark)[1]!.trim(), errors };
}

/** `platform` is what `uname -sm` prints. */
export function isThisPlatform(platform: string): boolean {
  return platform.toLowerCase().replace("arm64", "aarch64") === `${Deno.build.os} ${Deno.build.arch}`;
}

/** Copies an executable to the machine. It takes the place of the old one only after it has run there. */
export async function install(address: Address, file: string | undefined): Promise<void> {
  const { name } = address;
  if (file === undefined) {
    const { output: platform } = await runScript(address, "uname -sm", ReadableStream.from([]));
    if (!isThisPlatform(platform)) throw failure("failed", "otherPlatform", name, escapeLine(clip(platform, 40)));
  }
  const path = file ?? Deno.env.get(PACKED_VARIABLE) ?? (Deno.build.standalone ? Deno.execPath() : null);
  const info = path === null ? null : await Deno.stat(path).catch(() => null);
  if (!info?.isFile) throw failure("usage", "nothingToInstall", path);
  const isPacked = path === Deno.env.get(PACKED_VARIABLE);
  const program = isPacked ? await selfContainedCopy(path!) : new Blob([await Deno.readFile(path!)]);
  if (!program) throw failure("usage", "nothingToInstall", path);
  const steps = [
    `mkdir -p "$HOME/.local/bin"`,
    `cat >"$new"`,
    `[ $(wc -c <"$new") -eq ${program.size} ]`,
    `chmod 755 "$new"`,
    `"$new" --version >/dev/null`,
    `mv -f "$new" "${INSTALLED}"`,
    "echo installed",
  ];
  const code = `new="${INSTALLED}.$$"; ${steps.join(" && ")}; rm -f "$new"`;
  const { output, errors } = await runScript(address, code, program.stream());
  if (output !== "installed") throw failure("failed", "installFailed", name, lastLineOf(errors));
}
