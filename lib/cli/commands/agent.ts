import { serveStdio } from "../../agent/acp/stdio.ts";
import { absolute } from "../caller.ts";
import type { Context } from "../cli.ts";

interface Flags {
  model?: string;
  plan?: boolean;
  alwaysAsk?: boolean;
  project?: string;
}

export default function agent(this: Context, { model, plan, alwaysAsk, project }: Flags): Promise<void> {
  return serveStdio({ model, alwaysAsk, mode: plan ? "plan" : undefined, project: project && absolute(project) });
}
