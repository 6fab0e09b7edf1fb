// The scripts that decide how the demo's agent responds to a message.
import type { ToolCall } from "@agentclientprotocol/sdk";
import type { ConsoleWords } from "../../tui/words/en.ts";
import { ESCAPE_SCRIPT, GREETING } from "./project.ts";

export interface ToolResult {
  ok: boolean;
  output: string;
}

export type Tool = Omit<ToolCall, "toolCallId">;

/** What the script can do during one turn. */
export interface Turn {
  say(text: string): Promise<void>;
  /** Asks for permission, and calls `act` only if it is given. Returns null if permission was refused. */
  useTool(tool: Tool, act: () => ToolResult): Promise<ToolResult | null>;
}

export interface Script {
  play(message: string, turn: Turn): Promise<void>;
}

type Words = ConsoleWords["demo"];

const BUILD_COMMAND =
  "rm -rf dist && mkdir dist && cp greet.js dist && git add . && git commit --allow-empty -qm Build";
const DANGEROUS_COMMAND = "rm -rf build && git clean -fdx";
const SCENE_PATTERNS = { clean: /clean|danger|清理|危险/i, edit: /edit|fix|typo|修改/i, list: /list|\bls\b|列出/i };
const AGAIN = /again|retry|再/i;

function run(turn: Turn, cwd: string, command: string): Promise<ToolResult | null> {
  return turn.useTool({ kind: "execute", title: command, rawInput: { command, cwd } }, () => {
    // In a confined session, the `bash` on the PATH is the launcher. The environment is cleared because the user's
    // GIT_WORK_TREE could point `git clean` at one of their own projects.
    const { success, stdout, stderr } = new Deno.Command("bash", {
      args: ["-c", command],
      cwd,
      clearEnv: true,
      env: { PATH: Deno.env.get("PATH") ?? "" },
    }).outputSync();
    return { ok: success, output: new TextDecoder().decode(success ? stdout : stderr) };
  });
}

function reply(outcome: ToolResult | null, success: string, words: Words): string {
  return outcome ? (outcome.ok ? success : words.failed) : words.refused;
}

/** Shows each kind of request, in a session that is not confined. */
export class AskingScript implements Script {
  #introduced = false;
  #lastScene: keyof typeof SCENE_PATTERNS | undefined;

  constructor(readonly dir: string, readonly words: Words) {}

  async play(message: string, turn: Turn): Promise<void> {
    const { words } = this;
    if (!this.#introduced) await turn.say(words.intro);
    this.#introduced = true;
    const matchedScene = (Object.keys(SCENE_PATTERNS) as (keyof typeof SCENE_PATTERNS)[]).find((name) =>
      SCENE_PATTERNS[name].test(message)
    );
    const scene = matchedScene ?? (AGAIN.test(message) ? this.#lastScene : undefined);
    this.#lastScene = scene ?? this.#lastScene;
    if (scene === "edit") await turn.say(await this.#edit(turn));
    else if (scene === "list") await turn.say(reply(await run(turn, this.dir, "ls"), words.listed, words));
    else if (scene === "clean") {
      await turn.say(words.dangerPlan);
      await turn.say(reply(await run(turn, this.dir, DANGEROUS_COMMAND), words.ran, words));
    } else await turn.say(words.menu);
  }

  async #edit(turn: Turn): Promise<string> {
    const { words } = this;
    const path = `${this.dir}/${GREETING.file}`;
    const about = { title: GREETING.file, locations: [{ path }] };
    const read = await turn.useTool(
      { ...about, kind: "read" },
      () => ({ ok: true, output: Deno.readTextFileSync(path) }),
    );
    if (!read?.ok) return reply(read, "", words);
    if (read.output === GREETING.after) return words.nothingToEdit;
    await turn.say(words.editPlan);
    const content: Tool["content"] = [{ type: "diff", path, oldText: read.output, newText: GREETING.after }];
    const edited = await turn.useTool({ ...about, kind: "edit", content }, () => {
      Deno.writeTextFileSync(path, GREETING.after);
      return { ok: true, output: GREETING.file };
    });
    return reply(edited, words.edited, words);
  }
}

/** Works without asking, is stopped by confinement, and then asks for a push. It does this for any message. */
export class ConfinedScript implements Script {
  constructor(readonly dir: string, readonly words: Words) {}

  async play(_message: string, turn: Turn): Promise<void> {
    const { dir, words } = this;
    await turn.say(words.autoPlan);
    const built = await run(turn, dir, BUILD_COMMAND);
    if (!built?.ok) return await turn.say(reply(built, "", words));
    await turn.say(words.autoEscape);
    const escaped = await run(turn, dir, `sh ${ESCAPE_SCRIPT}`);
    if (escaped?.ok === false) await turn.say(words.autoBlocked);
    await turn.say(reply(await run(turn, dir, "git push origin HEAD"), words.pushed, words));
  }
}
