// What the scripted model answers. It keeps no state, because agents add calls of their own whenever they like.
//
// The "@@" lines of the newest user message are the script. Several tool lines make parallel calls.
//   @@say TEXT · @@run COMMAND · @@write ABSOLUTE_PATH · @@ask · @@tool NAME JSON · @@slow SECONDS · @@http STATUS · @@limit
//   @@mcp TOOL JSON calls a tool of CodeMonkey's server, by whichever name the agent has for it.
//   @@recall TEXT says whether an earlier message holds TEXT, @@see names the attachments, and @@rows N says N lines.
//   @@think makes it think before each reply from then on, and @@cut TEXT says TEXT and reaches the token limit.
//   @@break TEXT says TEXT, but the first stream that carries it ends after the first word.
//   @@steps COMMAND ;; COMMAND … runs commands one after another, in one turn. No two of them may be the same.
// A tool's result is answered with "DONE: " and that result, and anything else with "pong".

/** A request in any protocol, reduced to what the script needs. */
export interface Prompt {
  tools: { name: string; fields: string[] }[];
  /** What the user said since the model's last turn, after any tool results. */
  text: string;
  results: string[];
  /** The types of the images and sounds that came with the text. */
  media: string[];
  /** The agent edits with patches, as codex does. */
  patches?: boolean;
  /** The whole conversation before that, as text. */
  earlier: string;
}

export interface Reply {
  text?: string;
  thought?: string;
  /** It ends at the limit on tokens. */
  cut?: true;
  /** Its first stream ends early. */
  breaks?: true;
  /** Repeats the text once a second. */
  ticks?: number;
  /** How long the text takes to begin. */
  delayMs?: number;
  calls?: { name: string; input: Record<string, unknown> | string }[];
  headers?: Record<string, string>;
  status?: number;
  error?: Record<string, unknown> | string;
}

const QUESTION = {
  question: "Which colour?",
  header: "Colour",
  options: [{ label: "Red", description: "warm" }, { label: "Blue", description: "cold" }],
};

/** Calls the agent's tool for the job, with those of the arguments that its schema names. */
function call({ tools }: Prompt, names: RegExp, candidates): Reply {
  const tool = tools.find(({ name }) => names.test(name));
  if (!tool) return { text: `no tool matches ${names}` };
  const input = Object.fromEntries(Object.entries(candidates).filter(([field]) => tool.fields.includes(field)));
  return { calls: [{ name: tool.name, input }] };
}

const VERBS: Record<string, (argument: string, prompt: Prompt) => Reply> = {
  say: (text) => ({ text }),
  cut: (text) => ({ text, cut: true }),
  break: (text) => ({ text, breaks: true }),
  // The same rows twice leave a screen as it was, so only the time spent working shows that there was a turn.
  rows: (count) => ({
    text: Array.from({ length: Number(count) }, (_, row) => `row ${row + 1}.`).join("\n"),
    delayMs: 1500,
  }),
  run: (command, prompt) =>
    call(prompt, /^(bash|run_shell_command|exec_command)$/i, {
      command,
      cmd: command,
      description: "scripted",
      is_background: false,
    }),
  write: (path, prompt) =>
    prompt.patches
      ? { calls: [{ name: "apply_patch", input: `*** Begin Patch\n*** Add File: ${path}\n+hello\n*** End Patch\n` }] }
      : call(prompt, /^write(_file)?$/i, { filePath: path, file_path: path, content: "hello\n" }),
  // codex does not list its tool: a model finds it with a search, and can then call it.
  ask: (_, prompt) =>
    prompt.patches
      ? { calls: [{ name: "request_user_input", input: { questions: [{ ...QUESTION, id: "colour" }] } }] }
      : call(prompt, /^(question|ask_?user_?question)$/i, { questions: [{ ...QUESTION, multiSelect: false }] }),
  see: (_, { media }) => ({ text: `saw ${media.join(", ") || "nothing"}` }),
  tool: (line) => ({ calls: [{ name: line.split(" ")[0], input: JSON.parse(line.slice(line.indexOf(" "))) }] }),
  mcp(line, { tools, patches }) {
    const [tool] = line.split(" ");
    const input = JSON.parse(line.slice(tool.length));
    if (patches) return { calls: [{ name: `mcp__codemonkey.${tool}`, input }] };
    const found = tools.find(({ name }) => new RegExp(`codemonkey_+${tool}$`).test(name));
    // qwen, like codex, lists such a tool only when the model searches for it.
    const name = found?.name ?? (tools.some(({ name }) => name === "tool_search") && `mcp__codemonkey__${tool}`);
    return name ? { calls: [{ name, input }] } : { text: `no tool ${tool}` };
  },
  slow: (seconds) => ({ text: "tick ", ticks: Number(seconds) }),
  http: (status) => ({
    status: Number(status),
    error: { type: "api_error", code: Number(status), message: `scripted ${status}` },
  }),
  limit() {
    const resets_at = Math.floor(Date.now() / 1000) + 3600;
    const plan = { status: "rejected", "representative-claim": "five_hour", reset: `${resets_at}` };
    const headers = Object.fromEntries(
      Object.entries(plan).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
    );
    return {
      status: 429,
      headers,
      error: { type: "usage_limit_reached", message: "The usage limit has been reached", resets_at },
    };
  },
  recall: (text, { earlier }) => ({ text: earlier.includes(text) ? "remembered" : "forgotten" }),
};

/** Returns the first command of the newest "@@steps" line that the model has not called yet. */
function nextStep({ text, results, earlier }: Prompt) {
  if (!results.length) return /@@steps (.*)/.exec(text)?.[1].split(" ;; ")[0];
  const [, line, since] = /^@@steps ([^"\\]*)(.*)/s.exec(earlier.slice(earlier.lastIndexOf("@@"))) ?? [];
  return line?.split(" ;; ").find((command) => !since.includes(`"${command}"`) && !since.includes(`"${command}\\"`));
}

function answerTo(prompt: Prompt): Reply {
  // A call without tools is internal to the agent, such as generating a title.
  if (!prompt.tools.length) return { text: "{}" };
  const step = nextStep(prompt);
  if (step) return VERBS.run(step, prompt);
  const steps = [...prompt.text.matchAll(/@@(\w+) ?(.*)/g)].filter(([, verb]) => verb in VERBS).map((
    [, verb, argument],
  ) => VERBS[verb](argument.trim(), prompt));
  if (steps.length && steps.every(({ calls }) => calls)) return { calls: steps.flatMap(({ calls }) => calls) };
  if (steps.length) return steps.at(-1);
  return {
    text: prompt.results.length ? `DONE: ${prompt.results.map((result) => result.slice(0, 300)).join(" | ")}` : "pong",
  };
}

export function replyTo(prompt: Prompt): Reply {
  const thinks = prompt.tools.length && `${prompt.earlier}${prompt.text}`.includes("@@think");
  return { ...answerTo(prompt), ...thinks ? { thought: "Let me see." } : {} };
}
