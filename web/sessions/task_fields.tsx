// The fields that say what an agent is to do and where. A session, a queued run and a schedule all have them.
import type { JSX } from "preact";
import { PERMISSION_MODES, type PermissionMode } from "../../lib/core/session/permission_mode.ts";
import type { RunSpec } from "../../lib/protocol/params.ts";
import { call } from "../connection/daemon.ts";
import { folderName } from "../parts/format.ts";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Field } from "../parts/page.tsx";
import { useStored } from "../parts/value.ts";
import { w } from "../words/mod.ts";

const RECENT_FOLDERS = 6;
const RECENT_MS = 90 * 86_400_000;
const BLANK = { dir: "", agent: "", prompt: "" };

interface Choices {
  folders: string[];
  agents: string[];
}

async function loadChoices(signal: AbortSignal): Promise<Choices> {
  const [running, ended, adapters] = await Promise.all([
    call("list", {}, signal),
    call("history", { sinceMs: RECENT_MS }, signal),
    call("adapters", {}, signal),
  ]);
  const latestFirst = [...running, ...ended].filter(({ parent }) => !parent)
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  const installed = adapters.filter(({ path }) => path).map(({ name }) => name);
  const used = latestFirst.map(({ agent }) => agent).filter((agent) => installed.includes(agent));
  return {
    folders: [...new Set(latestFirst.map(({ project }) => project))].slice(0, RECENT_FOLDERS),
    agents: [...new Set([...used, ...installed])],
  };
}

/** Builds a task from the submitted fields. What was left at its default is left to the config. */
export function taskFrom({ dir, agent, prompt, sandbox, permissionMode }: Record<string, string>): RunSpec {
  return {
    dir: dir!.trim(),
    agent,
    prompt: prompt!.trim() || undefined,
    sandbox: sandbox as RunSpec["sandbox"] || undefined,
    permissionMode: permissionMode as PermissionMode || undefined,
  };
}

export function forgetTaskDraft(): void {
  localStorage.removeItem("draft:task");
}

function Fields({ folders, agents, needsPrompt }: Choices & { needsPrompt?: boolean }): JSX.Element {
  const words = w.start;
  const [draft, saved] = useStored("draft:task", { ...BLANK, dir: folders[0] ?? "", agent: agents[0] ?? "" });
  const edit = (key: keyof typeof BLANK) => ({ currentTarget }: { currentTarget: { value: string } }): void =>
    saved.set({ ...draft, [key]: currentTarget.value });
  return (
    <div class="contents">
      <Field label={words.prompt}>
        <textarea name="prompt" rows={4} required={needsPrompt} value={draft.prompt} onInput={edit("prompt")} />
      </Field>
      <Field label={words.folder}>
        <input
          name="dir"
          required
          pattern="/.*"
          title={words.absolute}
          placeholder={words.absolute}
          autocapitalize="off"
          spellcheck={false}
          value={draft.dir}
          onInput={edit("dir")}
        />
      </Field>
      {folders.length > 0 && (
        <div class="buttons" role="group" aria-label={words.recent}>
          {folders.map((dir) => (
            <button
              key={dir}
              type="button"
              class="small"
              title={dir}
              aria-pressed={dir === draft.dir}
              onClick={() => saved.set({ ...draft, dir })}
            >
              {folderName(dir)}
            </button>
          ))}
        </div>
      )}
      <Field label={words.agent}>
        <select name="agent" required value={draft.agent} onChange={edit("agent")}>
          {agents.map((agent) => <option key={agent} value={agent}>{agent}</option>)}
        </select>
      </Field>
      <Field label={words.place}>
        <select name="sandbox">
          <option value="">{words.asConfigured}</option>
          <option value="worktree">{words.inWorktree}</option>
          <option value="none">{words.inFolder}</option>
        </select>
      </Field>
      <Field label={words.permissions}>
        <select name="permissionMode">
          <option value="">{words.asConfigured}</option>
          {PERMISSION_MODES.map((mode) => <option key={mode} value={mode}>{w.modes[mode]}</option>)}
        </select>
      </Field>
    </div>
  );
}

export function TaskFields({ needsPrompt }: { needsPrompt?: boolean }): JSX.Element {
  return <Loaded of={useLoad(loadChoices)}>{(choices) => <Fields {...choices} needsPrompt={needsPrompt} />}</Loaded>;
}
