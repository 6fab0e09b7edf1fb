import type { CommandContext } from "@stricli/core";
import { Client } from "../client/client.ts";
import { connect } from "../client/connect.ts";
import { LocalTransport } from "../client/local.ts";
import { actorParamsFor } from "../client/own_process.ts";
import { newSessionId } from "../core/ids.ts";
import type { Language } from "../core/language.ts";
import type { Format } from "../core/session/run.ts";
import type { Actor } from "../core/session/session.ts";
import { escapeLine, safeJson } from "../core/text/escape.ts";
import { type Catalogue, en } from "../i18n/en/mod.ts";
import { Failure, failure } from "../i18n/failure.ts";
import { loadCatalogue } from "../i18n/language.ts";
import { formatNotice, type Notice } from "../i18n/notice.ts";
import { writeAll } from "../os/files.ts";
import { onSignal } from "../os/process/on_signal.ts";
import type { Colour } from "../show/colours.ts";
import { Home } from "../store/home.ts";
import type { Argv } from "./parsing/argv.ts";
import type { Traits } from "./parsing/traits.ts";

export interface Context extends CommandContext {
  cli: Cli;
}

export type NoFlags = Record<never, never>;

const COLOURS: Record<Colour, number> = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

type Settings = { language: Language | null; format: Format };

/** Reads the config in this process instead of asking the daemon. This costs the time to load the config parser. */
async function readSettingsFromFiles(home: Home): Promise<Settings> {
  return (await import("../config/resolve.ts")).resolveConfig(home, Deno.cwd()).config;
}

/** The context that every command runs with: the client, the user's language, and output as text or as JSON. */
export class Cli {
  t: Catalogue = en;
  home!: Home;
  client!: Client;
  /** A command sets this when it has a result to print but did not fully succeed. */
  exitCode = 0;
  format: Format;
  readonly agentArgs: string[];
  #traits: Traits;
  /**
   * The id chosen in advance for a new session. If this command has to start the daemon, that session's host is started
   * at the same time.
   */
  #reservedSessionId: string | null;
  #usesConfigFormat: boolean;
  #settingsApplied = false;
  #useColour: boolean;

  constructor({ format, usesConfigFormat, agentArgs }: Argv, traits: Traits) {
    this.#traits = traits;
    this.#reservedSessionId = traits.startsSession ? newSessionId() : null;
    this.format = format ?? "text";
    this.agentArgs = agentArgs;
    this.#usesConfigFormat = usesConfigFormat && format === null;
    this.#useColour = !Deno.env.get("NO_COLOR") && Deno.env.get("TERM") !== "dumb" && Deno.stdout.isTerminal();
  }

  async open(): Promise<this> {
    const { withoutDaemon, allowsBrokenConfig } = this.#traits;
    const home = this.home = await Home.open();
    this.client = new Client(
      new LocalTransport(home, () => connect(home, { reservedSessionId: this.#reservedSessionId })),
    );
    const lookup = withoutDaemon ? readSettingsFromFiles(home) : this.client.call("settings", { cwd: Deno.cwd() });
    await this.#applySettings(
      await lookup.catch((error) => {
        if (allowsBrokenConfig && Failure.from(error).wire.data.kind === "config") return null;
        throw error;
      }),
    );
    return this;
  }

  get json(): boolean {
    return this.format.startsWith("json");
  }

  async #applySettings(settings: Settings | null): Promise<void> {
    this.t = await loadCatalogue(settings?.language ?? null);
    if (settings && this.#usesConfigFormat) this.format = settings.format;
    this.#settingsApplied = true;
  }

  /** Returns the id for a session that is about to be started. */
  newSessionId(): string {
    const id = this.#reservedSessionId ?? newSessionId();
    this.#reservedSessionId = null;
    return id;
  }

  actorParams(): { actor: Actor; callId: string } {
    return actorParamsFor("cli");
  }

  /** Prints a result: as one line of JSON, or as text for people. */
  print(value: unknown, asText: () => string): void {
    const text = this.json ? safeJson(value) : asText();
    if (text) this.write(`${text}\n`);
  }

  write(text: string): void {
    try {
      writeAll(Deno.stdout, text);
    } catch (error) {
      // A closed pipe is not an error. It means that the reader, such as `head`, has read all it wants.
      if (error instanceof Deno.errors.BrokenPipe) Deno.exit(0);
      throw error;
    }
  }

  /** Prints a remark on stderr. With JSON output it prints nothing, because the result has the same information. */
  note(text: string): void {
    if (!this.json) console.error("%s", escapeLine(text));
  }

  /**
   * Prints a warning on stderr. It is printed with JSON output too, which lacks this information, but not with
   * `json-strict`.
   */
  warn(text: string): void {
    if (this.format !== "json-strict") console.error("%s", escapeLine(text));
  }

  /** Records that the person has looked at a session. Failing to is no reason to fail the command. */
  async markRead(session: string): Promise<void> {
    await this.client.call("markRead", { session, actor: this.actorParams().actor }).catch(() => "it stays unread");
  }

  printNotices(notices: Notice[]): void {
    for (const notice of notices) this.note(formatNotice(this.t, notice));
  }

  progress(text: string): void {
    if (Deno.stderr.isTerminal()) this.note(text);
  }

  paint(colour: Colour | undefined, text: string): string {
    return this.#useColour && colour && text ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text;
  }

  /** For commands that wait. Makes Ctrl-C end the command with an ordinary error, without affecting the session. */
  exitOnInterrupt(error = failure("interrupted", "interrupted")): void {
    onSignal("SIGINT", () => this.fail(error));
  }

  async fail(error: Failure): Promise<never> {
    // The error may be that the config is broken. In that case the locale decides the language of the message.
    if (!this.json && !this.#settingsApplied) {
      await this.#applySettings(await Home.open().then(readSettingsFromFiles).catch(() => null));
    }
    try {
      if (this.json) writeAll(Deno.stdout, `${safeJson({ jsonrpc: "2.0", id: null, error })}\n`);
      else this.note(`codemonkey: ${error.translate(this.t)}`);
    } finally {
      // Exit even if printing throws, because the original error may be that the output cannot be written.
      Deno.exit(error.wire.data.exitCode);
    }
  }
}
