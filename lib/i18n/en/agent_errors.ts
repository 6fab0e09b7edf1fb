export const agentErrorsEn = {
  noApiKey: (variables: string[], file: string) =>
    `There is no API key. Set ${variables.join(" or ")}, or "builtin.provider" and "builtin.apiKey" in ${file}.`,
  noProvider: (providers: string) =>
    `Cannot tell which API provider to use. Set "builtin.provider" to one of ${providers}.`,
  badApiKey: () => "The API key contains a space or an invalid character. Copy it again.",
  badBaseUrl: (variable: string) => `${variable} is not an http or https URL. Correct it, or unset it.`,
  badToolRule: (rule: string) => `"${rule}" is not a rule. Write Tool or Tool(pattern), with a tool's exact name.`,
  noSuchConversation: (id: string) => `There is no conversation "${id}".`,
  conversationInUse: (id: string) => `The conversation ${id} is open elsewhere. Close it there first.`,
  cannotLock: (reason: string) =>
    `Cannot lock a file, which under Node takes flock on Linux and perl on macOS: ${reason}`,
  cannotSpawn: (program: string) => `Cannot start ${program}. Check that it and the working folder exist.`,
  agentBusy: () => "The agent is still working on a message. Wait for it, or cancel it.",
  agentClosed: () => "The agent has been closed.",
  noSuchMemory: (id: string) =>
    `The id "${id}" does not match exactly one memory of this project. See "codemonkey memory list".`,
  nothingToForget: () => 'Give either ids from "codemonkey memory list", or --all.',
};
