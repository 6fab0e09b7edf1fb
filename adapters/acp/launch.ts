import type { Agent, LaunchContext } from "../contract.ts";
import { Client } from "./client.ts";
import type { Dialect } from "./dialects.ts";
import { refuseProjectSettings } from "./distrust.ts";
import { begin, openSession } from "./handshake.ts";
import { AcpSession } from "./session.ts";

export async function launch(dialect: Dialect, context: LaunchContext): Promise<Agent> {
  const { model, resume } = context;
  const { modelFlag } = dialect;
  if (context.readOnly) refuseProjectSettings(context, dialect.projectSettings ?? []);
  const { command, env } = await dialect.forceAsking?.(context) ?? context;
  const modelArgs = modelFlag && model !== null ? [modelFlag, model] : [];
  const client = new Client(context);
  const [agent, opened] = await begin(
    dialect,
    { ...context, command: [...command, ...modelArgs], env },
    () => client.app(),
    (agent) => openSession(agent, context, resume, context.mcp),
  );
  const session = new AcpSession(context, agent, client, opened);
  await session.prepare(modelFlag ? null : model);
  return session;
}
