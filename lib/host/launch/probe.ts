// The probe asks an agent's program for its version, readiness or conversations. It runs as a separate process, so that
// a hung program or a stray child process ends when the probe does.
import { latestMessages } from "../../../adapters/earlier_messages.ts";
import { summarizeLastOutput } from "../../../adapters/last_output.ts";
import { findAdapter } from "../../../adapters/registry.ts";
import { messageOf, settlesWithin } from "../../core/async.ts";
import { localExecutor } from "../../executor/mod.ts";
import { adoptOrphans } from "../../os/libc.ts";
import { killTree } from "../../os/process/process_tree.ts";
import { reportStartOutcome, SERVICE_MARK } from "../../os/self.ts";
import type { ProbeResult, ProbeSpec } from "../../rpc/specs.ts";
import { askVersion } from "./agent_version.ts";
import { programContext } from "./launch_context.ts";

const GRACE_MS = 200;

export async function runProbe(): Promise<never> {
  const spec: ProbeSpec = await new Response(Deno.stdin.readable).json();
  adoptOrphans();
  // The adapter's pending promises reject when the program is killed below, and those errors do not matter.
  addEventListener("unhandledrejection", (event) => event.preventDefault());
  const adapter = findAdapter(spec.agent, spec.definition)!;
  const stop = new AbortController();
  let printed = "";
  const context = programContext(spec, localExecutor, stop.signal, (text) => printed = text);
  const result: ProbeResult = { version: adapter.version };

  const questions = spec.question === "conversations"
    ? [adapter.conversations?.(context).then((found) => result.conversations = found)]
    : spec.question === "messages"
    ? [adapter.messages?.(context, spec.conversation!).then((found) => result.messages = latestMessages(found))]
    : [
      adapter.version ? undefined : askVersion(context).then((version) => result.version = version),
      spec.question === "version" ? undefined : adapter.check?.(context).then((found) => result.readiness = found),
    ];
  const answers = Promise.all(questions.map((question) => question?.catch((error) => result.error = messageOf(error))));
  const hung = !await settlesWithin(answers, spec.deadlineMs);
  const outcome: ProbeResult = hung ? { ...result, hung, error: summarizeLastOutput(printed) } : { ...result };

  stop.abort();
  await killTree({ sessionId: spec.id, home: Deno.env.get(SERVICE_MARK)!, ancestors: [Deno.pid] }, GRACE_MS);
  reportStartOutcome(outcome);
  Deno.exit(0);
}
