import type { Report } from "../../../adapters/contract.ts";
import { delay, messageOf } from "../../core/async.ts";
import type { ModeChange } from "../../core/session/events.ts";
import type { PermissionMode } from "../../core/session/permission_mode.ts";
import { type Action, actionText } from "../../core/session/session.ts";
import { clip } from "../../core/text/escape.ts";
import { failure } from "../../i18n/failure.ts";
import { SilentChanges } from "../approvals/silent_changes.ts";
import type { SessionContext } from "../session_context.ts";

const ACTION_SHOWN = 200;
/** Loading the policy blocks the host for a moment, so the message is given time to reach the agent first. */
const PRELOAD_AFTER_MS = 30;

function mayChangeFiles(mode: PermissionMode): boolean {
  return mode !== "deny-all" && mode !== "read-only";
}

/** Passes each of the agent's reports, in order, to the part of the session that handles it. */
export class ReportRouter {
  #session: SessionContext;
  #policyLoaded: Promise<void> | null = null;
  #policyOpened: Promise<void> | null = null;
  #heldReports: Report[] | null = null;
  #silentChanges: SilentChanges | null = null;

  constructor(session: SessionContext) {
    this.#session = session;
  }

  /** Resolves once no report is being held back. */
  get caughtUp(): Promise<void> {
    return this.#policyOpened ?? Promise.resolve();
  }

  /** Loads the policy while the model works on its first answer, so that the first request need not wait for it. */
  async onTurnStarted(): Promise<void> {
    const { capabilities, checkpoints, journal } = this.#session;
    if (this.#policyLoaded || !capabilities.approvals) return;
    await checkpoints?.turnReady;
    await delay(PRELOAD_AFTER_MS);
    // A failure is reported when a request needs the policy.
    if (journal.view.turn !== null && !this.#session.ending) await this.#loadPolicy().catch(() => null);
  }

  #loadPolicy(): Promise<void> {
    const { approvals, home, journal, spec, confinement } = this.#session;
    return this.#policyLoaded ??= import("../approvals/session_policy.ts").then(async ({ SessionPolicy }) => {
      approvals.policy = await SessionPolicy.open(home, journal, spec, confinement?.facts);
    });
  }

  /** Resolves once the policy is loaded. The agent's reports are held back meanwhile, so that they stay in order. */
  openPolicy(): Promise<void> {
    if (this.#policyOpened) return this.#policyOpened;
    const held: Report[] = this.#heldReports = [];
    return this.#policyOpened = this.#loadPolicy().then(() => {
      this.#heldReports = null;
      for (const report of held) this.route(report);
    }).catch((error) => this.#failSession(`Cannot load the permission policy: ${messageOf(error)}`));
  }

  /**
   * Starts watching for file changes that the agent does not report. This applies only to runs, because in a longer
   * session a person's own edits would be mistaken for the agent's.
   */
  watchForSilentChanges(): void {
    const { spec: { run, dir }, capabilities, home, journal } = this.#session;
    const mayChange = mayChangeFiles(journal.view.session.permissionMode);
    if (!run || run.lasting || capabilities.verified || mayChange) return;
    this.#silentChanges = new SilentChanges(dir, [home.dir, ...run.outputInodes ?? []]);
  }

  /** File changes are watched for only as long as the permission mode forbids them. */
  onModeChanged({ permissionMode, previous }: ModeChange): void {
    if (mayChangeFiles(permissionMode)) this.#silentChanges = null;
    else if (mayChangeFiles(previous)) this.watchForSilentChanges();
  }

  route(report: Report): void {
    const { agent, approvals, ending, mcpInjection, journal, questions, turns } = this.#session;
    // An action that the agent takes without a request belongs in the audit log even while the session is ending.
    if (ending && report.type !== "permission.skipped") return;
    const changed = report.type === "turn.finished" ? this.#silentChanges?.find() : undefined;
    if (changed?.length) {
      const action: Action = { kind: "edit", tool: "unknown", command: null, cwd: null, paths: changed, diff: null };
      return this.route({ type: "permission.skipped", action });
    }
    if (report.type === "permission.asked" || report.type === "permission.skipped") this.openPolicy();
    if (this.#heldReports) return void this.#heldReports.push(report);
    switch (report.type) {
      case "permission.asked":
        if (!turns.aborting && mcpInjection?.isInjectedTool(report.action, agent?.mcpPrefix)) {
          // Answer asynchronously, like any other answer, because the adapter has not finished reporting the request.
          return queueMicrotask(() => agent!.decide?.(report.key, "allow"));
        }
        return approvals.onAsked(report, { hold: turns.aborting });
      case "permission.resolved":
        return approvals.onResolved(report);
      case "permission.skipped":
        return this.#onSkipped(report.action);
      case "input.needed":
        return questions.onAsked(report);
      case "input.resolved":
        return questions.onResolved(report);
      case "session.identified":
      case "session.error":
        return journal.record(report);
      default:
        return turns.onReport(report);
    }
  }

  #onSkipped(action: Action): void {
    const { approvals, ending, spec } = this.#session;
    const unasked = approvals.onSkipped(action);
    if (!unasked.forbidden || ending) return;
    this.#failSession(failure("failed", "actedUnasked", spec.agent, clip(actionText(unasked), ACTION_SHOWN)).message);
  }

  #failSession(message: string): void {
    this.#session.journal.record({ type: "session.error", message, fatal: true });
    this.#session.end("killed");
  }
}
