// What each key of the config means, for the JSON Schema and the manual. The texts are Markdown, and link to the
// manual's pages. They are kept apart from the schema, which every session loads.
import { PROFILE_DESCRIPTIONS } from "../../../adapters/terminal/profile_descriptions.ts";
import type { KeyCommand } from "../../core/terminal/bindings.ts";
import { keyCommands } from "../../i18n/en/key_commands.ts";
import type { HookEvent } from "../builtin.ts";

/** A second text describes a default that is not a fixed value. */
export type Description = string | [meaning: string, byDefault: string];
type Descriptions = Record<string, Description>;

/** These sections and keys concern the daemon or the person, so they have no effect in a project file. */
export const USER_ONLY = ["queue", "httpPort", "web", "keys", "bots"];

const GENERAL: Descriptions = {
  "$schema": "Where an editor finds the JSON Schema of this file. CodeMonkey ignores it.",
  "language": ["The language of messages. Help and JSON stay English.", "the locale's"],
  "defaultAgent": ["The agent for a [run](unattended.md) that names none.", "the first installed"],
  "fallback":
    'The agents that a run [falls back](unattended.md#fallback) to, in order, as in `["codex", "claude"]` or `["auto"]`.',
  "format": "What a run [prints](unattended.md#formats).",
  "watchdog": "When [the watchdog](unattended.md#the-watchdog) reports a stall.",
  "watchdog.idleTimeout":
    "The seconds without activity that count as a [stall](unattended.md#the-watchdog), or 0 for no limit.",
  "watchdog.toolTimeout": "The seconds that a call to an MCP, web or file tool may take, or 0 for no limit.",
  "queue": "[Queued runs](queue.md).",
  "queue.concurrency": "How many [queued runs](queue.md) run at once.",
  "httpPort": "The port of the [HTTP API](http.md). With 0 it is off.",
  "web": "The [web app](web.md).",
  "web.port": "The [web app's](web.md) port. With 0, a free one is chosen once.",
  "web.origin": "The HTTPS address of a proxy or tunnel in front of the web app.",
  "web.pushServices": "The origins of push services besides those of the common browsers.",
  "cols": "A new terminal's width, from 20 to 1000.",
  "rows": "A new terminal's height, from 5 to 500.",
  "killGraceMs": "The time between SIGTERM and SIGKILL.",
  "recording": "The recording of a session's terminal.",
  "recording.maxBytes": "The cap on a session's recording: 1 GiB by default, and at least 1 MiB.",
  "env": "Variables for sessions, where the caller has not set them.",
  "permission": "What is [approved](approvals.md) without asking.",
  "permission.mode": "What is approved without asking: see [the modes](approvals.md#modes).",
  "permission.allow": "[Rules](approvals.md#rules) for commands to approve, such as `npm test *`.",
  "permission.deny": "Rules for commands to treat as dangerous.",
  "permission.timeoutPolicy": "What becomes of a request that nobody answers.",
  "permission.timeoutMs": "How long a request waits before that policy applies.",
  "confine": "What [confined commands](confinement.md#what-a-confined-command-gets) get under `--auto`.",
  "confine.read": "More paths that [confined commands](confinement.md#what-a-confined-command-gets) can read.",
  "confine.write": "More paths that confined commands can write.",
  "confine.env": "Secret variables that confined commands see, such as `AWS_*`.",
  "confine.hosts": "Hosts that confined commands reach without asking, such as `*.example.org`.",
  "sandbox": "`worktree` gives each session [its own worktree](worktrees.md).",
  "worktree": "Sessions' [worktrees](worktrees.md).",
  "worktree.setup": "A shell line that prepares a new worktree, such as `npm ci`.",
  "check": "The shell line that [checks](landing.md#check) a session's work, such as `npm test`.",
  "checkTimeout": "The most seconds that a check may take, or 0 for no limit.",
  "notify": "[Notifications](watching.md#notifications).",
  "notify.enabled": "Whether to [notify](watching.md#notifications).",
  "notify.command": "A shell line to run in place of the desktop notification.",
  "notify.on": "What to notify about.",
  "summarizer": "A model that writes [summaries](watching.md#summary-and-progress).",
  "summarizer.enabled": "Adds a [written summary](watching.md#summary-and-progress).",
  "summarizer.baseUrl": "An OpenAI-compatible endpoint, such as `https://host/v1`.",
  "summarizer.apiKey": "That endpoint's key.",
  "summarizer.model": "The model that writes the summary.",
  "summarizer.timeoutMs": "How long to wait for the summary.",
  "mcp": "CodeMonkey's [MCP server](monitors.md#the-mcp-server).",
  "mcp.inject": "Gives hosted agents the [MCP server](monitors.md#the-mcp-server).",
  "confirmStop": "Whether the console asks before it stops a job.",
  "keys": "The [keys](config.md#key-bindings) of the console and of `attach`.",
  "auth": "[Credentials](agents.md#credentials) for agents, by method.",
  "authPolicy": "`fail` refuses to start an ACP agent for which no credential matches.",
  "agents": "Settings for each agent. A name that is not built in [defines an agent](adding-an-agent.md).",
  "agents.<name>": "One agent's settings.",
  "agents.<name>.command": "The agent's program. With a new name, it [defines an agent](adding-an-agent.md).",
  "agents.<name>.args": "Its arguments, ahead of those after `--`.",
  "agents.<name>.env": "Its variables, which override the caller's.",
  "agents.<name>.mode": ["Its [mode](agents.md) when `--mode` is not given.", "the agent's"],
  "agents.<name>.profile": "A [terminal profile](adding-an-agent.md#a-terminal-agent): how to read its screen.",
  "builtin": "The [built-in agent](builtin.md).",
  "bots": "The [chat bots](chat.md).",
};

const HOOKS: Record<HookEvent, string> = {
  on_session_start: "Shell lines to run at a session's first message.",
  on_user_prompt_submit: "Shell lines to run for each message.",
  pre_tool_use: "Shell lines to run before each tool call.",
  post_tool_use: "Shell lines to run after each tool call.",
  on_stop: "Shell lines to run when a turn ends.",
  on_session_end: "Shell lines to run when a session ends.",
};

const BUILTIN: Descriptions = {
  "provider": "Whose [models](builtin.md#models) it uses.",
  "protocol": ["The API that it speaks.", "the provider's"],
  "model": "The model, as the provider names it.",
  "models": "The models that `set <id> model` can switch to.",
  "baseUrl": ["The API's address.", "the provider's"],
  "apiKey": ["The API's key.", "the provider's variable"],
  "maxTurns": "The most model calls for one message, and for each sub-agent.",
  "maxOutputTokens": ["The longest reply, in tokens.", "the provider's"],
  "contextWindow": ["The model's context, in tokens.", "128,000; 200,000 for Anthropic and OpenAI"],
  "enabledTools": "The tools that it has. `mcp__github__*` is one server's tools.",
  "disabledTools": "The tools that it does not have.",
  "rules": "Its [rules for each tool](builtin.md#permissions).",
  "rules.allow": "[Rules](builtin.md#permissions) for tool calls to allow, written `Tool` or `Tool(pattern)`.",
  "rules.ask": "Rules for tool calls to ask about.",
  "rules.deny": "Rules for tool calls to refuse.",
  "mcpServers": "Its [MCP servers](builtin.md#mcp-servers), by name.",
  "mcpServers.<name>": "One MCP server, with a `command` or a `url`.",
  "mcpServers.<name>.command": "The program of a local [MCP server](builtin.md#mcp-servers).",
  "mcpServers.<name>.args": "That program's arguments.",
  "mcpServers.<name>.env": "That program's variables.",
  "mcpServers.<name>.url": "The address of a remote server.",
  "mcpServers.<name>.type": "How the server is reached.",
  "mcpServers.<name>.headers": "The HTTP headers for a remote server.",
  "hooks": "Its [hooks](builtin.md#hooks).",
  ...below("hooks", HOOKS),
  "hookTimeoutMs": "How long each [hook](builtin.md#hooks) may take.",
  "memory": "Turns [memory](builtin.md#memory) on.",
};

/** A platform's own keys are described in its entry. */
const BOTS: Descriptions = {
  "enabled": "The switch for all [bots](chat.md).",
  "host": "The address on which webhooks are served.",
  "port": "The port for webhooks. It is open only while a bot is in webhook mode.",
  "transcriber": "An endpoint that turns [voice](chat.md#voice) into text.",
  "transcriber.baseUrl": "An OpenAI-compatible endpoint for [voice](chat.md#voice), in place of the platform's own.",
  "transcriber.apiKey": "That endpoint's key.",
  "transcriber.model": "The model that transcribes.",
  "<platform>": "The bot on this platform.",
  "<platform>.enabled": "Turns this platform's bot on.",
  "<platform>.domain": ["The base URL of the platform's API.", "the platform's"],
  "<platform>.allowedUsers": "The ids of the people who may use the bot.",
  "<platform>.subscribers": "The ids of the chats that get every session's pushes.",
  "<platform>.mode": "How messages arrive. `longconn` needs no open port.",
  "<platform>.appId": "The app's id.",
  "<platform>.appSecret": "The app's secret.",
  "<platform>.secret": "Feishu's verification token, or DingTalk's signing secret.",
  "<platform>.token": "The `?token=` in the webhook's address.",
};

const KEYS: Record<KeyCommand, string> = { detach: "Stop typing into a session, or leave `attach`", ...keyCommands };

function below(section: string, descriptions: Descriptions): Descriptions {
  return Object.fromEntries(Object.entries(descriptions).map(([key, text]) => [`${section}.${key}`, text]));
}

/** By each key's dotted path, in which `<name>` stands for any name, and `<platform>` for each platform. */
export const DESCRIPTIONS: Descriptions = {
  ...GENERAL,
  ...below("agents.<name>.profile", PROFILE_DESCRIPTIONS),
  ...below("builtin", BUILTIN),
  ...below("bots", BOTS),
  ...below("keys", KEYS),
};
