import type { McpServer } from "../../../adapters/contract.ts";
import type { Action } from "../../core/session/session.ts";
import { MCP_SERVER, TOOL_NAMES } from "../../core/tool_names.ts";
import type { Home } from "../../store/home.ts";
import { relayCommand } from "./relay_command.ts";

/**
 * Adds CodeMonkey's MCP server to the agent. The host judges what the server's tools do, so the agent's own request to
 * call one of them does not need to be judged again.
 */
export class McpInjection {
  readonly server: McpServer;
  #runningServers = 0;

  constructor(home: Home, id: string) {
    this.server = {
      name: MCP_SERVER,
      command: (patienceMs) => [...relayCommand(home, id, "mcp"), "--stdin", ...patienceMs ? [`${patienceMs}`] : []],
    };
  }

  /** Notes that the MCP server is running, until the result is disposed of. */
  noteRunning(): Disposable {
    this.#runningServers++;
    return { [Symbol.dispose]: () => void this.#runningServers-- };
  }

  /**
   * Whether this request is for a tool of CodeMonkey's MCP server. An agent has one server per name, so unless our
   * server is running, a tool with the same name belongs to some other server.
   */
  isInjectedTool({ kind, tool, incomplete, ownRule, refusal }: Action, prefix: string | undefined): boolean {
    if (refusal) return false;
    return this.#runningServers > 0 && prefix !== undefined && kind === "tool" && !incomplete &&
      ownRule?.decision !== "ask" &&
      TOOL_NAMES.some((name) => tool === prefix + name);
  }
}
