import * as v from "valibot";
import { messageOf } from "../../../lib/core/async.ts";
import type { Exit } from "../../../lib/core/session/session.ts";
import { removeIfPresent } from "../../../lib/os/files.ts";
import type { LaunchContext, SettleOptions, Terminal } from "../../contract.ts";
import { keepTerminalRunning, type RestartingTerminal } from "../../keep_terminal.ts";
import { programInTerminal, waitAndReportExit, whileRunning } from "../../program.ts";
import { type Api, ignoreNotFound } from "../api.ts";
import { Agents, Id, Providers } from "../messages.ts";
import { ProjectConfig } from "../project/project_config.ts";
import { NO_PROJECT_CONFIG } from "../project/untrusted.ts";
import type { Conversation } from "../translate.ts";
import { readView, viewPath, withPlugin } from "./plugin.ts";

const DRAW_WAIT: SettleOptions = { firstMs: 300, quietMs: 300, limitMs: 2000 };

interface TerminalOptions {
  api: Api;
  conversation: Conversation;
  /** The environment, which has the credentials that the terminal needs for the server. */
  env: Record<string, string>;
  /** The project's config as it was when the session began. Null if it is not trusted. */
  project: ProjectConfig | null;
}

type Choice = Conversation["choice"];

/**
 * Returns the row that shows the selected agent and model, such as `┃  Build · GPT-5 OpenAI · high`, just above the
 * lower edge of the input box. The terminal does not tell the server about a person's selection until they send a
 * message.
 */
function selectionRowOf(screen: string): string | null {
  const rows = screen.split("\n");
  const edge = rows.findLastIndex((row) => row.includes("╹"));
  return /┃ +(\S.*?)(?: {2}|$)/.exec(rows[edge - 1] ?? "")?.[1] ?? null;
}

/** Parses the selection row. Leaves out an agent or model that the row does not identify unambiguously. */
async function parseSelectionRow(api: Api, row: string): Promise<Choice> {
  const [agents, { providers }] = [
    v.parse(Agents, await api.get("/agent")),
    v.parse(Providers, await api.get("/config/providers")),
  ];
  const [agentLabel, modelLabel, variant] = row.split(" · ");
  const models = providers.flatMap((provider) =>
    Object.entries(provider.models)
      .filter(([, { name }]) => `${name} ${provider.name}` === modelLabel)
      .map(([modelID]) => ({ providerID: provider.id, modelID, variant }))
  );
  return {
    agent: agents.find(({ name }) => name.toLowerCase() === agentLabel!.toLowerCase())?.name,
    model: models.length === 1 ? models[0] : undefined,
  };
}

/**
 * opencode's terminal program, attached to the session's server. The session follows the conversation that it shows.
 */
export class OpencodeTerminal {
  /** Resolves only in pty mode, where the session ends with its terminal. */
  exited = new Promise<Exit>(() => {});
  #context: LaunchContext;
  #options: TerminalOptions;
  #supervised!: RestartingTerminal;
  #showsConversation = false;
  /**
   * The id of an empty conversation that is created when the start screen appears, so that a message or a resume does
   * not go to the previous conversation.
   */
  #blankConversation: Promise<string> | null = null;
  /** The selection that the terminal showed when we last read it. Only a change from it counts as a person's choice. */
  #lastSelection: Choice = {};

  constructor(context: LaunchContext, options: TerminalOptions) {
    this.#context = context;
    this.#options = options;
  }

  async start(): Promise<void> {
    const context = this.#context;
    if (context.mode === "hybrid") {
      this.#supervised = await keepTerminalRunning(context, {
        open: () => this.#open(),
        waitUntilShown: (terminal, signal) => this.#waitUntilDrawn(terminal, signal),
      });
      return;
    }
    const terminal = await this.#open();
    const running = programInTerminal(context, terminal);
    await whileRunning(running, this.#waitUntilDrawn(terminal, context.signal));
    this.#supervised = { ready: () => Promise.resolve(terminal) };
    this.exited = waitAndReportExit(context, running);
  }

  /** Whether our plugin is running in the terminal. */
  get hasPlugin(): boolean {
    return readView(this.#context) !== null;
  }

  /** Returns the text in the input box, or null while the box does not have the focus. */
  async promptText(): Promise<string | null> {
    return await this.#supervised.ready() && (readView(this.#context)?.prompt ?? null);
  }

  /** Makes sure that the next message goes to the conversation on the screen, with the agent and model shown there. */
  async beforeMessage(): Promise<void> {
    const { api, conversation } = this.#options;
    const terminal = await this.#supervised.ready();
    if (terminal) this.#followScreen();
    const blank = await this.#takeBlank();
    if (!terminal) return;
    await this.adoptSelection();
    if (blank || !this.hasPlugin) await api.post("/tui/select-session", { sessionID: conversation.current });
  }

  /** Adopts the agent or model that a person has selected since we last read the screen. */
  async adoptSelection(): Promise<void> {
    const { conversation } = this.#options;
    const { agent, model } = await this.#readSelection(await this.#supervised.ready());
    const { choice } = conversation;
    if (agent && (!choice.agent || agent !== this.#lastSelection.agent)) choice.agent = agent;
    // An agent chosen with `set-mode` can have its own model, which the terminal does not show.
    const fillsIn = !choice.model && choice.agent === agent;
    if (model && (fillsIn || JSON.stringify(model) !== JSON.stringify(this.#lastSelection.model))) choice.model = model;
    this.#lastSelection = { agent: agent ?? this.#lastSelection.agent, model: model ?? this.#lastSelection.model };
  }

  #readSelection(terminal: Terminal | null): Promise<Choice> {
    const row = terminal && selectionRowOf(terminal.text());
    return row ? parseSelectionRow(this.#options.api, row) : Promise.resolve({});
  }

  async #open(): Promise<Terminal> {
    const context = this.#context;
    const { api, conversation, env, project } = this.#options;
    await this.#takeBlank();
    // The terminal's plugins were trusted as they were when the session began, so a restart must not load changed ones.
    const now = [...project ? new ProjectConfig(context).terminalFiles : []];
    const isTrusted = project !== null && now.every(([path, text]) => project.terminalFiles.get(path) === text);
    removeIfPresent(viewPath(context));
    this.#showsConversation = false;
    return await context.openTerminal(
      [context.command[0]!, "attach", api.url, "--session", conversation.current],
      withPlugin(context, { ...env, ...!isTrusted && NO_PROJECT_CONFIG }, isTrusted && now.length > 0),
    );
  }

  /**
   * Waits until the terminal is drawn. No turn may start earlier, because a terminal shows no dialog for a request that
   * was made before it attached.
   */
  async #waitUntilDrawn(terminal: Terminal, signal: AbortSignal): Promise<void> {
    do {
      signal.throwIfAborted();
      await terminal.settled(DRAW_WAIT);
    } while (!terminal.alternate || terminal.text().trim().split("\n").length < 3);
    this.#lastSelection = await this.#readSelection(terminal);
    terminal.until(() => {
      this.#followScreen();
      return signal.aborted;
    }, signal);
  }

  #followScreen(): void {
    const view = readView(this.#context);
    if (view?.session) {
      this.#showsConversation = true;
      this.#switchTo(view.session);
      this.#deleteBlank(view.session).catch((error) => this.#context.log(messageOf(error)));
    } else if (view?.home && this.#showsConversation) {
      this.#showsConversation = false;
      const blank = this.#blankConversation = this.#createBlank();
      // The error is only logged here. Any caller that awaits the conversation receives it too.
      blank.catch((error) => this.#context.log(`Cannot begin a new conversation: ${messageOf(error)}`));
    }
  }

  #switchTo(id: string): void {
    const { conversation } = this.#options;
    if (conversation.current === id) return;
    conversation.current = id;
    this.#context.report({ type: "session.identified", agentSessionId: id });
  }

  async #createBlank(): Promise<string> {
    const { id } = v.parse(Id, await this.#options.api.post("/session", { title: this.#context.sessionId }));
    if (!this.#showsConversation) this.#switchTo(id);
    return id;
  }

  #takeBlank(): Promise<string> | null {
    const blank = this.#blankConversation;
    this.#blankConversation = null;
    return blank;
  }

  /** Deletes the unused blank conversation when a person has moved from the start screen to another conversation. */
  async #deleteBlank(shown: string): Promise<void> {
    const id = await this.#takeBlank();
    if (id && id !== shown) await this.#options.api.delete(`/session/${id}`).catch(ignoreNotFound);
  }
}
