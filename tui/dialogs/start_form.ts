import { absolutePath, processLoginEnv } from "../../lib/client/own_process.ts";
import { newSessionId } from "../../lib/core/ids.ts";
import { PERMISSION_MODES, type PermissionMode } from "../../lib/core/session/permission_mode.ts";
import type { Size } from "../../lib/core/terminal/frame.ts";
import { Failure } from "../../lib/i18n/failure.ts";
import { formatNotice } from "../../lib/i18n/notice.ts";
import { callerEnv } from "../../lib/os/self.ts";
import { shortPath } from "../../lib/show/session.ts";
import type { ConsoleState } from "../console_state.ts";
import type { Cursor } from "../display.ts";
import type { Input } from "../input/decode.ts";
import { Editor } from "../input/editor.ts";
import { fitToWidth, type Row, span } from "../text/row.ts";
import { box, BOX_ROWS, BOX_SIDE, innerWidth } from "../widgets/box.ts";
import type { Hint } from "../widgets/hints.ts";
import { type Dialog, keyOf, type Panel } from "./dialog.ts";

const FIELDS = ["agent", "folder", "worktree", "name", "prompt", "model", "mode", "base"] as const;
const LABEL_WIDTH = 14;
const MAX_PROMPT_ROWS = 5;

type Field = typeof FIELDS[number];
type TextField = Exclude<Field, "agent" | "worktree" | "mode">;

export class StartForm implements Dialog {
  readonly kind = "panel";
  readonly hints: Hint[];
  /** The installed agents. The list is empty until the daemon has answered. */
  #agents: string[] = [];
  #agent = 0;
  /** Null until the user toggles the checkbox, so that an untouched checkbox does not override the folder's config. */
  #worktree: boolean | null = null;
  #worktreeByDefault = false;
  /** Null until the user chooses one, for the same reason. */
  #mode: PermissionMode | null = null;
  #modeByDefault: PermissionMode = "approve-reads";
  #editors: Record<TextField, Editor> = {
    ...{ folder: new Editor(shortPath(Deno.cwd())), name: new Editor(), prompt: new Editor() },
    ...{ model: new Editor(), base: new Editor() },
  };
  #focus = 0;

  constructor(readonly consoleState: ConsoleState) {
    const { keys } = consoleState.words;
    this.hints = [["Enter", keys.start], ["↑↓", keys.field], ["←→", keys.choose], ["Esc", keys.cancel]];
    consoleState.runInBackground(this.#load());
  }

  get #sandbox(): "worktree" | "none" | undefined {
    if (this.#worktree ?? (this.#worktreeByDefault || this.#mode === "auto" || this.#text("base"))) return "worktree";
    return this.#worktree === null ? undefined : "none";
  }

  #text(field: TextField): string | undefined {
    return this.#editors[field].text.trim() || undefined;
  }

  #choiceRow(field: Exclude<Field, TextField>): Row {
    const { form, loading, modes } = this.consoleState.words;
    const [agent, mode] = [this.#agents[this.#agent], this.#mode ?? this.#modeByDefault];
    if (field === "mode") return [span(`‹ ${mode} ›`, "bold"), span(`  ${modes[mode]}`, "dim")];
    if (field === "worktree") {
      return [span(this.#sandbox === "worktree" ? "[x] " : "[ ] ", "bold"), span(form.worktreeMeans, "dim")];
    }
    return agent
      ? [span(`‹ ${agent} ›`, "bold"), span(`  ${this.#agents.filter((name) => name !== agent).join("  ")}`, "dim")]
      : [span(loading, "dim")];
  }

  render({ cols, rows }: Size): Panel {
    const { form } = this.consoleState.words;
    const width = innerWidth(cols) - LABEL_WIDTH;
    const promptRows = Math.max(1, Math.min(MAX_PROMPT_ROWS, rows - BOX_ROWS - FIELDS.length + 1));
    const content: Row[] = [];
    let cursor: Cursor = null;
    for (const [index, field] of FIELDS.entries()) {
      const isFocused = index === this.#focus;
      let values: Row[];
      if (field === "agent" || field === "worktree" || field === "mode") values = [this.#choiceRow(field)];
      else {
        const edited = this.#editors[field].render(width, field === "prompt" ? promptRows : 1);
        values = this.#editors[field].text ? edited.rows : [[span(form.optional, "dim")]];
        if (isFocused) {
          cursor = { x: BOX_SIDE + LABEL_WIDTH + edited.cursor.x, y: content.length + 1 + edited.cursor.y };
        }
      }
      const label = isFocused ? span(`› ${form[field]}`, "bold", "cyan") : span(`  ${form[field]}`);
      content.push(...values.map((row, y) => [...fitToWidth(y ? [] : [label], LABEL_WIDTH), ...row]));
    }
    return { rows: box(content, cols, { style: "cyan", top: [[span(form.title, "bold")]], bottom: [[]] }), cursor };
  }

  handle(input: Input): void {
    const key = keyOf(input);
    const field = FIELDS[this.#focus]!;
    const cycle = (at: number, back: boolean, count: number): number => (at + (back ? count - 1 : 1)) % (count || 1);
    if (key === "enter") this.consoleState.runInBackground(this.#start());
    else if (["up", "down", "tab", "S-tab"].includes(key)) {
      this.#focus = cycle(this.#focus, key === "up" || key === "S-tab", FIELDS.length);
    } else if (field === "prompt") {
      if (key === "C-j" || key === "M-enter") this.#editors.prompt.insert("\n");
      else this.#editors.prompt.handle(input);
    } else if (field !== "agent" && field !== "worktree" && field !== "mode") {
      this.#editors[field].handle(input.type === "paste" ? { ...input, text: input.text.replaceAll("\n", "") } : input);
    } else if (["left", "right", " "].includes(key)) {
      if (field === "worktree") this.#worktree = this.#sandbox !== "worktree";
      else if (field === "agent") this.#agent = cycle(this.#agent, key === "left", this.#agents.length);
      else {
        const at = PERMISSION_MODES.indexOf(this.#mode ?? this.#modeByDefault);
        this.#mode = PERMISSION_MODES[cycle(at, key === "left", PERMISSION_MODES.length)]!;
      }
    }
  }

  async #load(): Promise<void> {
    const { client, sessionTabs } = this.consoleState;
    const cwd = Deno.cwd();
    const [adapters, { config }] = await Promise.all([
      client.call("adapters", { cwd, env: callerEnv() }),
      client.call("config", { cwd }),
    ]);
    this.#agents = adapters.filter(({ path }) => path).map(({ name }) => name);
    this.#agent = Math.max(0, this.#agents.indexOf(sessionTabs.current?.agent ?? ""));
    this.#worktreeByDefault = config.sandbox === "worktree";
    this.#modeByDefault = config.permission.mode;
  }

  async #start(): Promise<void> {
    const { consoleState } = this;
    const agent = this.#agents[this.#agent];
    if (!agent) return;
    const id = newSessionId();
    consoleState.setDialog(null);
    consoleState.sessionTabs.selectWhenListed(id);
    consoleState.notices.showHint(consoleState.t.starting(agent));
    try {
      const { notices } = await consoleState.client.call("start", {
        id,
        agent,
        dir: absolutePath(this.#text("folder")),
        ...{ name: this.#text("name"), prompt: this.#text("prompt"), model: this.#text("model") },
        base: this.#text("base"),
        permissionMode: this.#mode ?? undefined,
        sandbox: this.#sandbox,
        size: consoleState.agentSize,
        args: [],
        ...processLoginEnv(),
        actor: consoleState.actorParams().actor,
      });
      consoleState.notices.remove(consoleState.t.starting(agent));
      for (const notice of notices) consoleState.notices.showResult(formatNotice(consoleState.t, notice));
    } catch (error) {
      // A mistake in the form is refused immediately, so reopen the form to let the user correct it. A prompt is
      // kept after any failure.
      if (
        (Failure.from(error).wire.data.kind === "usage" || this.#text("prompt")) && !consoleState.dialog &&
        !consoleState.typing
      ) {
        consoleState.setDialog(this);
      }
      throw error;
    }
  }
}
