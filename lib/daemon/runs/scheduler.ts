// The scheduler is the service for runs that start later. It owns the queue, and the schedules that add runs to it.
import { resolveConfig, userConfig } from "../../config/resolve.ts";
import { checkedPatterns } from "../../config/rule_syntax.ts";
import { budgetOf } from "../../core/session/spending.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { readLoginEnv } from "../../os/login.ts";
import type { Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { RunSpec } from "../../protocol/params.ts";
import { checkOutput } from "../../run/output.ts";
import type { Home } from "../../store/home.ts";
import type { Log } from "../../store/log.ts";
import { checkAgentLine } from "../agents/agent_line.ts";
import { headlessMode, resolveAgent } from "../agents/configured_agent.ts";
import { fallbackOrder } from "../agents/fallback_order.ts";
import type { Service } from "../service.ts";
import { requireMeasurable } from "../sessions/budget.ts";
import { checkAttachments, checkMessage } from "../sessions/check_message.ts";
import { checkPrograms } from "./check_programs.ts";
import { Queue } from "./queue.ts";
import { Schedules } from "./schedules.ts";

export class Scheduler implements Service {
  readonly queue: Queue;
  readonly schedules: Schedules;

  constructor(readonly home: Home, log: Log, onRunEnded: () => void) {
    this.queue = new Queue(home, log, onRunEnded);
    this.schedules = new Schedules(home, this.queue, log);
  }

  /**
   * Validates a run's spec, so that errors are reported now and not when it starts. It also fixes the choice of agent,
   * because another caller's default agent could differ.
   */
  validateSpec({ spec, env }: Pick<Params<DaemonApi, "queueAdd">, "spec" | "env">): typeof spec {
    if (!spec.review) checkMessage(spec.prompt ?? "");
    checkAttachments(spec.attachments);
    checkedPatterns(spec.allow);
    if (spec.output !== undefined) checkOutput(spec.output);
    const { first } = fallbackOrder(this.home, { ...spec, env });
    const { config } = resolveConfig(this.home, spec.dir);
    checkAgentLine(spec, { config, dir: spec.dir, env });
    if (first) {
      const known = resolveAgent(config, first);
      requireMeasurable(known.adapter, spec.mode ?? headlessMode(known), budgetOf(spec));
    }
    return { ...spec, agent: first ?? undefined };
  }

  /**
   * Checks that a scheduled run will find its programs. Scheduled runs use the login shell's environment, which is read
   * again here because the user may just have fixed it.
   */
  async checkScheduledPrograms(spec: RunSpec): Promise<void> {
    const env = { ...(await readLoginEnv()).env, ...userConfig(this.home).env };
    try {
      checkPrograms(this.home, spec, env);
    } catch (error) {
      const { key, args } = Failure.from(error).wire.data;
      const missing = key === "noInterpreter" ? args[1] : ["programMissing", "notOnRunPath"].includes(key) && args[0];
      throw missing ? failure("agent_unavailable", "notOnLoginPath", String(missing), env.PATH ?? "") : error;
    }
  }

  apply(): void {
    this.queue.startReadyRuns();
  }

  stop(options?: { forGood: boolean }): Promise<void> {
    this.schedules.stop();
    return this.queue.stop(options);
  }
}
