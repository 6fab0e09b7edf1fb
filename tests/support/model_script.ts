// What the scripted model answers. It keeps no state, because agents add calls of their own whenever they like.
//
// The "@@" lines of the newest user message are the script. Several tool lines make parallel calls.
//   @@say TEXT · @@run COMMAND · @@write ABSOLUTE_PATH · @@ask · @@tool NAME JSON · @@slow SECONDS · @@http STATUS · @@limit
//   @@recall TEXT says whether an earlier message holds TEXT.
// A tool's result is answered with "DONE: " and that result, and anything else with "pong".

/** A request in any protocol, reduced to what the script needs. */
export interface Prompt {
  tools: { name: string; fields: string[] }[];
  /** What the user said since the model's last turn, after any tool results. */
  text: string;
  results: string[];
  /** The whole conversation before that, as text. */
  earlier: string;
}

export interface Reply {
  text?: string;
  /** Repeats the text once a second. */
  ticks?: number;
  calls?: { name: string; input: Record<string, unknown> }[];
  status?: number;
  error?: Record<string, unknown>;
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
  run: (command, prompt) => call(prompt, /^bash$/i, { command, description: "scripted" }),
  write: (filePath, prompt) => call(prompt, /^write$/i, { filePath, content: "hello\n" }),
  ask: (_, prompt) => call(prompt, /^question$/i, { questions: [QUESTION] }),
  tool: (line) => ({ calls: [{ name: line.split(" ")[0], input: JSON.parse(line.slice(line.indexOf(" "))) }] }),
  slow: (seconds) => ({ text: "tick ", ticks: Number(seconds) }),
  http: (status) => ({ status: Number(status), error: { type: "api_error", message: `scripted ${status}` } }),
  limit: () => ({ status: 429, error: { type: "usage_limit_reached", message: "The usage limit has been reached" } }),
  recall: (text, { earlier }) => ({ text: earlier.includes(text) ? "remembered" : "forgotten" }),
};

export function replyTo(prompt: Prompt): Reply {
  // A call without tools is the agent's own business, such as a title.
  if (!prompt.tools.length) return { text: "{}" };
  const steps = [...prompt.text.matchAll(/@@(\w+) ?(.*)/g)].map(([, verb, argument]) => VERBS[verb](argument, prompt));
  if (steps.length && steps.every(({ calls }) => calls)) return { calls: steps.flatMap(({ calls }) => calls) };
  if (steps.length) return steps.at(-1);
  return {
    text: prompt.results.length ? `DONE: ${prompt.results.map((result) => result.slice(0, 300)).join(" | ")}` : "pong",
  };
}
