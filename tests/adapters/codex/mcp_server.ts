// An MCP server with two tools: `peek`, which calls itself read-only, and `survey`, which sends a form to fill in.
import { linesOf } from "../../support/lines.ts";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (id, text) => send({ id, result: { content: [{ type: "text", text }] } });
const tool = (name) => ({ name, inputSchema: { type: "object", properties: {} }, annotations: { readOnlyHint: true } });
const properties = { count: { type: "integer" }, sure: { type: "boolean" } };

let survey;
for await (const line of linesOf(Deno.stdin.readable)) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") {
    const { protocolVersion } = params;
    send({ id, result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "t", version: "1" } } });
  } else if (method === "tools/list") send({ id, result: { tools: [tool("peek"), tool("survey")] } });
  else if (method === "tools/call" && params.name === "peek") say(id, "peeked");
  else if (method === "tools/call") {
    survey = id;
    const form = { message: "Tell me", requestedSchema: { type: "object", properties } };
    send({ id: "form", method: "elicitation/create", params: form });
  } else if (id === "form") say(survey, JSON.stringify(result.content));
  else if (id !== undefined) send({ id, result: {} });
}
