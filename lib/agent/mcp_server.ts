// One MCP server, and its tools as the agent's own.
import {
  type CallToolResult,
  Client,
  fromJsonSchema,
  InMemoryTransport,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Tool as Listed,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import manifest from "../../deno.json" with { type: "json" };
import { messageOf } from "../core/async.ts";
import { sha256 } from "../os/hash.ts";
import { abortable } from "./abortable.ts";
import type { McpServerSpec, ServerContext } from "./mcp.ts";
import type { Capture } from "./secrets.ts";
import type { Tool } from "./tools/tool.ts";

const CONNECT_MS = 60_000;
/** Without a word of progress. A tool may be waiting for another agent. */
const CALL_MS = 30 * 60_000;
/** OpenAI's limit on a function's name. */
const MAX_NAME = 64;
const LAST_WORDS = 600;

async function transportOf(spec: McpServerSpec, { cwd, env }: ServerContext, stderr: Capture): Promise<Transport> {
  if ("server" in spec) {
    const [ours, theirs] = InMemoryTransport.createLinkedPair();
    await spec.server.connect(theirs);
    return ours;
  }
  const { command, args, url, type, headers } = spec;
  if (Boolean(command) === Boolean(url)) throw new Error('it needs either "command" or "url"');
  if (url) {
    const Remote = type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
    return new Remote(new URL(url), { requestInit: { headers } });
  }
  const local = new StdioClientTransport({
    command: command!,
    args,
    cwd,
    env: { ...env, ...spec.env },
    stderr: "pipe",
  });
  local.stderr?.on("data", (chunk) => stderr.add(`${chunk}`));
  return local;
}

function nameOf(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`.replace(/[^\w-]/g, "_");
  return name.length <= MAX_NAME ? name : `${name.slice(0, MAX_NAME - 9)}_${sha256(name).slice(0, 8)}`;
}

function textOf({ content = [], structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource") return "text" in part.resource ? part.resource.text : part.resource.uri;
    return part.type === "resource_link" ? part.uri : `[${part.mimeType}, not shown]`;
  });
  return parts.join("\n") || (JSON.stringify(structuredContent) ?? "");
}

async function problemsWith(input: unknown, schema: Listed["inputSchema"]): Promise<string[]> {
  try {
    const { issues = [] } = await fromJsonSchema(schema as object)["~standard"].validate(input);
    return issues.map(({ message }) => message);
  } catch {
    // The schema is in a dialect that the library does not know. The server checks its arguments too.
    return [];
  }
}

function toolOf(client: Client, server: string, { name, description = "", inputSchema, annotations }: Listed): Tool {
  const { $schema: _, ...schema } = inputSchema;
  return {
    name: nameOf(server, name),
    kind: "other",
    description,
    schema: { properties: {}, ...schema },
    async prepare(input, { signal }) {
      const problems = await problemsWith(input, inputSchema);
      if (problems.length) throw new Error(`The arguments are not valid:\n${problems.join("\n")}`);
      return {
        title: `${server}: ${name}`,
        action: { kind: "tool", command: JSON.stringify(input) },
        changesNothing: annotations?.readOnlyHint,
        async run() {
          const options = { signal, timeout: CALL_MS, resetTimeoutOnProgress: true, onprogress(): void {} };
          const result = await client.callTool({ name, arguments: input }, options);
          return { text: textOf(result), ok: !result.isError };
        },
      };
    },
  };
}

/** Keeps a server's tools current until the session ends. Throws when it cannot be reached, or goes away. */
export async function useServer(name: string, spec: McpServerSpec, context: ServerContext): Promise<void> {
  const { signal, onTools } = context;
  signal.throwIfAborted();
  const offer = (tools: Listed[]): void => onTools(tools.map((tool) => toolOf(client, name, tool)));
  const client: Client = new Client({ name: "codemonkey", version: manifest.version }, {
    listChanged: { tools: { onChanged: (_, tools) => tools && offer(tools) } },
  });
  const gone = new Promise<void>((resolve) => client.onclose = resolve);
  const stderr = context.secrets.capture(LAST_WORDS);
  const transport = await transportOf(spec, context, stderr);
  try {
    // An event stream that never names its endpoint is covered by no timeout of the library's.
    const patience = AbortSignal.any([signal, AbortSignal.timeout(CONNECT_MS)]);
    await abortable(client.connect(transport), patience);
    offer((await abortable(client.listTools(), patience)).tools);
    await abortable(gone, signal);
    throw new Error("it has closed the connection");
  } catch (error) {
    throw new Error(`${messageOf(error)} ${stderr.end()}`.trim(), { cause: error });
  } finally {
    await transport.close();
  }
}
