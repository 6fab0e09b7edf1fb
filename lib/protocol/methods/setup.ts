// The methods for the config, the agents and the daemon itself.
import * as v from "valibot";
import type { Language } from "../../core/language.ts";
import type { Format } from "../../core/session/run.ts";
import type { AdapterInfo, AgentHealth, Conversation } from "../agents.ts";
import type { BotHealth, BotsReport, PairedUser } from "../bots.ts";
import { INIT_KEYS, type InitPlan } from "../init.ts";
import { method, typed } from "../method.ts";
import { count, cwd, env, text } from "../params.ts";
import type { ConfigReport, TrustResult } from "../results.ts";

const botCandidate = { platform: text, settings: v.record(v.string(), v.string()) };

export const setupMethods = {
  settings: method({
    summary: "Show the settings that a frontend needs",
    params: v.object({ cwd }),
    result: typed<{ language: Language | null; format: Format; confirmStop: boolean }>(),
    access: "anyone",
    reads: true,
  }),
  config: method({
    summary: "Show the settings in force in a folder, and where each comes from",
    params: v.object({ cwd }),
    result: typed<ConfigReport>(),
    access: "anyone",
    reads: true,
    commands: ["config"],
  }),
  trust: method({
    summary: "Trust a project's config as it is now, or revoke the trust",
    params: v.object({ cwd, env, revoke: v.optional(v.boolean()) }),
    result: typed<TrustResult>(),
    access: ({ revoke }) => revoke ? "anyone" : "person",
    reads: false,
    commands: ["trust"],
  }),
  initPlan: method({
    summary: "Propose settings for this machine and a project",
    params: v.object({ cwd, env, deadlineMs: count }),
    result: typed<InitPlan>(),
    nameInRefusal: () => "init",
    access: "person",
    reads: true,
  }),
  init: method({
    summary: "Write these items from initPlan, if it still proposes them all, and trust them",
    params: v.object({ cwd, env, umask: count, items: v.array(v.object({ key: v.picklist(INIT_KEYS), value: text })) }),
    result: typed<{ written: string[] }>(),
    access: "person",
    reads: false,
    commands: ["init"],
  }),
  adapters: method({
    summary: "Show what each agent can do in each mode",
    params: v.object({ cwd, env }),
    result: typed<(AdapterInfo & { path: string | null })[]>(),
    access: "anyone",
    reads: true,
    commands: ["adapters"],
  }),
  doctor: method({
    summary: "Check each agent's program, version and login",
    params: v.object({ cwd, env, agent: v.optional(text), program: v.optional(text), deadlineMs: count }),
    result: typed<AgentHealth[]>(),
    access: "anyone",
    reads: true,
    commands: ["doctor"],
  }),
  agentVersion: method({
    summary: "Ask an agent's program for its version",
    params: v.object({ cwd, env, agent: text, program: v.optional(text) }),
    result: typed<{ version: string | null }>(),
    access: "person",
    reads: true,
  }),
  conversations: method({
    summary: "List an agent's own conversations in a folder",
    params: v.object({ cwd, env, agent: text }),
    result: typed<{ agent: string; conversations: Conversation[] | null }>(),
    access: "anyone",
    reads: true,
  }),
  bots: method({
    summary: "Show the chat bots' setup and connections",
    params: v.object({}),
    result: typed<BotsReport>(),
    access: "anyone",
    reads: true,
    commands: ["bots status"],
  }),
  checkBot: method({
    summary: "Try a chat bot's credentials, without saving them",
    params: v.object(botCandidate),
    result: typed<BotHealth>(),
    access: "person",
    reads: false,
    commands: ["bots setup"],
  }),
  pairBot: method({
    summary: "Wait for someone to send a chat bot a one-time code, and say who it was",
    params: v.object({ ...botCandidate, code: v.pipe(v.string(), v.regex(/^[0-9A-Za-z]{10,64}$/)) }),
    result: typed<PairedUser>(),
    access: "person",
    reads: false,
    commands: ["bots setup"],
  }),
  http: method({
    summary: "Show where the HTTP API listens, and where its token is",
    params: v.object({}),
    result: typed<{ url: string; tokenFile: string }>(),
    access: "anyone",
    reads: true,
  }),
  /** A newer program calls this to replace an older daemon, so it must stay the same in every version. */
  shutdown: method({
    summary: "Stop the daemon, and its sessions too if asked",
    params: v.object({ endSessions: v.boolean() }),
    result: typed<{ ended: number }>(),
    access: "anyone",
    reads: false,
    commands: ["stop-daemon", "restart-daemon"],
  }),
};
