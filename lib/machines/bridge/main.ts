// The bridge: the process that ssh starts on another machine. It answers calls on its stdin and stdout by passing them
// to the daemon there, with the login's environment. It makes no call of its own, and ends with the link.
import { connect, connectIfRunning, type DaemonConnection, isOlder } from "../../client/connect.ts";
import { LocalTransport } from "../../client/local.ts";
import { loginEnv } from "../../client/login_env.ts";
import { delay, settlesWithin } from "../../core/async.ts";
import { isSessionId } from "../../core/ids.ts";
import { Failure, failure, type WireError } from "../../i18n/failure.ts";
import { pathExists, tryParseJson } from "../../os/files.ts";
import { selfCommand, selfEnv } from "../../os/self.ts";
import { keepPackedFileOpen } from "../../os/unpacked.ts";
import { VERSION } from "../../os/version.ts";
import { ignoreDisconnect, PROTOCOL_VERSION } from "../../protocol/messages.ts";
import type { Call, Handlers } from "../../protocol/method.ts";
import { ALL_METHODS } from "../../protocol/mod.ts";
import type { Overview, OverviewUpdate } from "../../protocol/results.ts";
import { type AnyHandlers, Responder } from "../../protocol/responder.ts";
import { every } from "../../startup/mod.ts";
import { Home } from "../../store/home.ts";
import { holdRun } from "../../store/run_hold.ts";
import { StreamChannel } from "../link/stream_channel.ts";
import { BRIDGE_VERSION, type BridgeCalls, type BridgeHello, HEARTBEAT_MS, identityOf } from "./api.ts";
import { projectHandlers } from "./projects.ts";

/** A frozen link gives no end of file. This is a little longer than the other end waits before it makes a new one. */
const SILENT_MS = 20_000;
const STOPPED_POLL_MS = 500;
const DRAIN_MS = 5000;
/** How long a run waits for the link to come back before it ends. */
const RUN_WAITS_MS = 10 * 60_000;

/** Leaves out the machines that this one has added in its turn. */
function ownPartOf<T extends Overview>(overview: T): T {
  const sessions = overview.sessions.filter(({ machine }) => !machine);
  const requests = overview.requests.filter(({ sessionId }) => sessions.some(({ id }) => id === sessionId));
  return { ...overview, sessions, requests };
}

class Bridge {
  #home: Home;
  #channel: StreamChannel;
  #transport: LocalTransport;
  #daemonVersion = VERSION;

  constructor(home: Home, channel: StreamChannel) {
    this.#home = home;
    this.#channel = channel;
    this.#transport = new LocalTransport(home, () => this.#connect());
  }

  handlers(): AnyHandlers {
    const home = this.#home;
    const own: Omit<Handlers<BridgeCalls>, keyof ReturnType<typeof projectHandlers>> = {
      ping: () => ({ load: Deno.loadavg()[0]!, cores: navigator.hardwareConcurrency, version: this.#daemonVersion }),
      replaceDaemon: async () => ((await connect(home)).close(), null),
      runDoctor: ({ args }, { signal }) => this.#runDoctor(args, signal),
      findDir: ({ dir }) => dir.startsWith("/") ? dir : `${Deno.env.get("HOME")}/${dir.replace(/^~(\/|$)/, "")}`,
    };
    const passed = ALL_METHODS.keys().map((name) => [name, this.#passOn.bind(this, name)]);
    return {
      ...Object.fromEntries(passed),
      ...own,
      ...projectHandlers(home),
      overview: async (params: object, call: Call<unknown, unknown>) =>
        ownPartOf(await this.#passOn("overview", params, call) as Overview),
      changes: (_: never, call: Call<OverviewUpdate>) => this.#streamChanges(call),
      hold: ({ session }: { session: string }, { signal, send }: Call<{ held: true }>) => {
        if (!isSessionId(session)) throw failure("not_found", "noSuchSession", session);
        const isDaemonStopping = (): boolean => this.#channel.isClosed;
        return holdRun(home.session(session), { signal, onItem: send, isDaemonStopping, handoverMs: RUN_WAITS_MS });
      },
      // Only a daemon may ask a host. A session that was started over the link has the login's environment.
      secrets: async () => (await import("../../secrets/detect.ts")).secretsInEnv((await loginEnv(home)).env),
    };
  }

  async #connect(): Promise<DaemonConnection> {
    const daemon = await connect(this.#home, { replacesOlder: false });
    this.#daemonVersion = daemon.hello.version;
    return daemon;
  }

  async #passOn(method: string, given: object, { signal, send, receive }: Call<unknown, unknown>): Promise<unknown> {
    const login = "env" in given ? await loginEnv(this.#home) : {};
    let toDaemon: ((input: unknown) => Promise<void>) | undefined;
    const relayInput = async (): Promise<void> => {
      for (let input; (input = await receive());) await toDaemon!(input);
    };
    return await this.#transport.request(method, { ...given, ...login, onlyHere: true }, {
      signal,
      onItem: (item) => send(item).catch(ignoreDisconnect).then(() => {}),
      onOpen(sendInput): void {
        if (!toDaemon) relayInput();
        toDaemon = sendInput;
      },
    });
  }

  /** Restarts a daemon that was killed. After `stop-daemon` there, it reports no sessions until something starts one. */
  async #streamChanges({ signal, send }: Call<OverviewUpdate>): Promise<never> {
    const onItem = (item: unknown): Promise<void> => {
      const update = ownPartOf(item as OverviewUpdate);
      return send({ ...update, started: update.started.filter((id) => pathExists(this.#home.session(id).dir)) });
    };
    let wasStopped = false;
    while (true) {
      signal.throwIfAborted();
      using daemon = await connect(this.#home, { replacesOlder: false, unlessStopped: true });
      if (daemon) {
        this.#daemonVersion = daemon.hello.version;
        await daemon.request("changes", {}, { signal, onItem }).catch(ignoreDisconnect);
      } else if (!wasStopped) await send({ sessions: [], requests: [], runsEnded: 0, started: [] });
      wasStopped = !daemon;
      await delay(STOPPED_POLL_MS);
    }
  }

  async #runDoctor(args: string[], signal: AbortSignal): Promise<{ exitCode: number; report: unknown }> {
    {
      // Like any command, `doctor` would replace an older daemon.
      using daemon = await connectIfRunning(this.#home);
      if (daemon && isOlder(daemon.hello)) throw failure("failed", "daemonOlderThere", daemon.hello.version);
    }
    const { env } = await loginEnv(this.#home);
    const [program, ...words] = selfCommand();
    const { code, stdout, stderr } = await new Deno.Command(program!, {
      ...{ args: [...words, "doctor", "--json", ...args], cwd: env.HOME, signal },
      ...{ clearEnv: true, env: selfEnv(env), stdin: "null" },
    }).output();
    const report = tryParseJson<{ checks?: unknown; error?: WireError }>(new TextDecoder().decode(stdout));
    if (report?.checks) return { exitCode: code, report };
    if (!report?.error) throw new Error(new TextDecoder().decode(stderr));
    throw new Failure({ ...report.error, data: { ...report.error.data, key: "", args: [] } });
  }
}

export async function runBridge(): Promise<never> {
  keepPackedFileOpen();
  const home = await Home.open().catch((error) => {
    console.error(Failure.from(error).message);
    Deno.exit(1);
  });
  addEventListener("unhandledrejection", (event) => event.preventDefault());
  const ended = Promise.withResolvers<void>();
  const channel = new StreamChannel(Deno.stdin.readable, Deno.stdout.writable, ended.resolve);
  const hello: BridgeHello = { bridge: BRIDGE_VERSION, version: VERSION, home: identityOf(home) };
  await channel.write({ method: "hello", params: { ...hello, protocol: PROTOCOL_VERSION } });
  using _heartbeat = every(HEARTBEAT_MS, () => {
    if (channel.silentMs > SILENT_MS) channel.close();
    // No call has this id. The line shows that the link works even while a ping waits behind a long upload.
    else channel.write({ method: "item", call: 0 }).catch(ignoreDisconnect);
  });
  const responder = new Responder(channel, {
    handlers: new Bridge(home, channel).handlers(),
    identify: () => Promise.resolve({ kind: "person" }),
    log: (message) => console.error(message),
  });
  const served = responder.run();
  await ended.promise;
  await settlesWithin(served, DRAIN_MS);
  Deno.exit(0);
}
