// Changing the settings of a running thread. They hold from its next turn on.
import * as v from "valibot";
import { failure } from "../../lib/i18n/failure.ts";
import { Models } from "./messages.ts";
import type { Rpc } from "./rpc.ts";
import type { Conversation } from "./translate.ts";

const MODES = ["default", "plan"];
const STOPS_ASKING = /^(auto|full-a(uto|ccess)|yolo|never|on-(request|failure))$/;
/** For a model that is not in codex's catalogue. */
const COMMON_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"];

export async function setMode(rpc: Rpc, { current, model, effort }: Conversation, mode: string): Promise<void> {
  if (STOPS_ASKING.test(mode)) throw failure("usage", "modeStopsAsking", "codex", mode);
  if (!MODES.includes(mode)) throw failure("usage", "noSuchAgentMode", "codex", mode, MODES.join(", "));
  const settings = { model, reasoning_effort: effort, developer_instructions: null };
  await rpc.call("thread/settings/update", { threadId: current, collaborationMode: { mode, settings } });
}

/** A model's name is not checked: a provider can have any, and codex lists only OpenAI's. */
export async function set(rpc: Rpc, state: Conversation, key: string, value: string): Promise<void> {
  if (key !== "model" && key !== "effort") throw failure("usage", "noSuchSetting", "codex", key, "model, effort");
  if (key === "effort") {
    const { data } = v.parse(Models, await rpc.call("model/list", { includeHidden: true }));
    const efforts = data.find(({ model }) => model === state.model)?.supportedReasoningEfforts;
    const known = efforts?.map(({ reasoningEffort }) => reasoningEffort) ?? COMMON_EFFORTS;
    if (!known.includes(value)) throw failure("usage", "noSuchValue", key, value, known.join(", "));
  }
  await rpc.call("thread/settings/update", { threadId: state.current, [key]: value });
  state[key] = value;
}
