import { randomHex } from "../../lib/core/ids.ts";
import { failure } from "../../lib/i18n/failure.ts";
import type { Report } from "../contract.ts";
import type { AgentScreen } from "../screen/agent_screen.ts";
import { answerDialog, dismissNotice, isSameDialog } from "../screen/answer_dialog.ts";
import type { Dialog, View } from "../screen/classify.ts";
import { lettersOnly } from "../screen/patterns.ts";
import { type Choice, choiceOf, isNavigationOnly } from "./manual_answers.ts";
import { actionOf, questionOf } from "./requests.ts";

export interface DialogContext {
  dir: string;
  /** Whether the profile describes an approval dialog, without which no dialog becomes a request. */
  asks: boolean;
  report(report: Report): void;
}

interface OpenDialog {
  key: string;
  dialog: Dialog;
  cols: number;
  /** What a person chose with their own keys. "unclear" means that they pressed a key whose effect is unknown. */
  manualChoice: Choice | "unclear" | null;
}

/** Returns a string that identifies what a dialog asks, however its text is wrapped. */
function subjectOf({ name, fields, text }: Dialog): string {
  return name + (Object.values(fields).join("").replace(/\s/g, "") || lettersOnly(text));
}

/** Keeps the host's requests and questions in sync with the screen, which shows one dialog at a time. */
export class Dialogs {
  /** Whether the last dialog that closed was refused. Many agents then end the turn as if it had been interrupted. */
  refused = false;
  #refusedByUs = false;
  #screen: AgentScreen;
  #context: DialogContext;
  #openDialog: OpenDialog | null = null;
  #needsKeys: { key: string; name: string } | null = null;
  /**
   * A dialog that ignored our keys. It gets no more keys, because unread keys could pile up and answer the next dialog.
   */
  #stuckDialog: Dialog | null = null;

  constructor(screen: AgentScreen, context: DialogContext) {
    this.#screen = screen;
    this.#context = context;
  }

  /** Whether the view is a dialog that we can answer. */
  handles(view: View): view is Dialog {
    if (view.shows !== "dialog" || (this.#stuckDialog && isSameDialog(view, this.#stuckDialog))) return false;
    const { kind } = view.rule;
    if (kind === "followUp") return this.#refusedByUs;
    return kind !== "login" && (this.#context.asks || kind === "question" || kind === "notice");
  }

  /** Returns the keys for a dialog that needs no decision: a notice or a follow-up. */
  automaticKeys(view: View): string[] | undefined {
    if (!this.handles(view)) return undefined;
    const { kind, allow, deny } = view.rule;
    return kind === "notice" ? allow : kind === "followUp" ? deny : undefined;
  }

  /** Resolves the open request or question if the screen has stopped showing its dialog. */
  resolveIfClosed(view: View): void {
    const asked = this.#openDialog;
    if (this.#stuckDialog && !isSameDialog(view, this.#stuckDialog)) this.#stuckDialog = null;
    if (asked && !this.#updateIfSame(asked, view)) this.#reportResolved(asked, view);
  }

  /**
   * Reports what the screen asks. An earlier question is resolved only after the new one is reported, so that no
   * message is sent in between.
   */
  reportIfNew(view: View): void {
    const { report } = this.#context;
    const old = this.#needsKeys;
    const name = view.shows === "dialog" ? view.name : "";
    if (this.handles(view)) {
      this.#needsKeys = null;
      if (!this.#openDialog && !this.automaticKeys(view)) this.#reportDialog(view);
    } else if ("draft" in view) this.#needsKeys = null;
    else if (old?.name !== name) {
      const { key } = this.#needsKeys = { key: randomHex(8), name };
      const text = `${this.#screen.agent} shows a screen that needs keys: ${this.#screen.lastOutput()}`;
      report({ type: "input.needed", key, question: { text, options: [], multiple: false, needsKeys: true } });
    }
    if (old && old !== this.#needsKeys) report({ type: "input.resolved", key: old.key, answer: null });
  }

  onKeys(keys: string): void {
    const asked = this.#openDialog;
    if (!asked || isNavigationOnly(keys)) return;
    const view = this.#screen.currentView();
    if (!isSameDialog(view, asked.dialog)) return;
    // At a y/n prompt, Enter only confirms the letter that was typed before it.
    asked.manualChoice = choiceOf(view, keys) ??
      (keys === "\r" && !view.options.length && asked.manualChoice || "unclear");
  }

  /** Enters the host's answer to the request or question that has this key. */
  async reply(key: string, keysFor: (dialog: Dialog) => string[] | undefined): Promise<void> {
    const asked = this.#openDialog;
    // A person's key may still be on its way to the agent. Our keys would then go to whatever the agent shows next.
    if (asked?.manualChoice) await this.#screen.waitFor(1000, (view) => !isSameDialog(view, asked.dialog));
    if (asked?.key !== key) throw failure("failed", "dialogChanged", this.#screen.agent);
    if (!asked.manualChoice) this.#updateIfSame(asked, this.#screen.currentView());
    this.#openDialog = null;
    try {
      await this.press(asked.dialog, keysFor(asked.dialog));
    } catch (error) {
      if (asked.manualChoice && !isSameDialog(this.#screen.currentView(), asked.dialog)) {
        this.#reportResolved(asked, this.#screen.currentView());
      }
      throw error;
    }
  }

  /** Forgets the open dialog without a report, because the host has already refused every open request. */
  forget(): void {
    this.#openDialog = null;
  }

  async press(dialog: Dialog, keys: string[] | undefined): Promise<void> {
    const screen = this.#screen;
    if (!keys) {
      const known = dialog.options.map(({ label }) => label).join(", ");
      throw failure("usage", "agentRefused", screen.agent, "the answer", `it takes only one of: ${known}`);
    }
    this.refused = this.#refusedByUs = keys === dialog.rule.deny;
    const answer = dialog.rule.kind === "notice" ? dismissNotice : answerDialog;
    await answer(screen, dialog, keys).catch((error) => {
      if (isSameDialog(screen.currentView(), dialog)) this.#stuckDialog = dialog;
      throw error;
    });
  }

  #reportDialog(dialog: Dialog): void {
    const { dir, report } = this.#context;
    this.#refusedByUs = false;
    const { terminal } = this.#screen;
    const { key } = this.#openDialog = { key: randomHex(8), dialog, cols: terminal.size.cols, manualChoice: null };
    if (dialog.rule.kind === "question") report({ type: "input.needed", key, question: questionOf(dialog) });
    else report({ type: "permission.asked", key, action: actionOf(dialog, dir) });
  }

  /**
   * Returns whether the view is still the open dialog, possibly wrapped differently. If so, updates `asked` to match.
   */
  #updateIfSame(asked: OpenDialog, view: View): boolean {
    if (view.shows !== "dialog") return false;
    const { cols } = this.#screen.terminal.size;
    const chosen = typeof asked.manualChoice === "object" && asked.manualChoice !== null;
    const same = cols === asked.cols
      ? view.identity === asked.dialog.identity &&
        !(chosen && lettersOnly(view.transcript) !== lettersOnly(asked.dialog.transcript))
      : subjectOf(view) === subjectOf(asked.dialog);
    if (same) Object.assign(asked, { dialog: view, cols });
    return same;
  }

  #reportResolved({ key, dialog, manualChoice }: OpenDialog, next: View): void {
    const { report } = this.#context;
    this.#openDialog = null;
    const wentOn = "draft" in next || (next.shows === "dialog" && subjectOf(next) !== subjectOf(dialog));
    // If the person's keys were unclear, assume that the action was allowed unless the screen shows otherwise.
    const inferred: Choice | null = wentOn
      ? { decision: next.shows === "ready" && next.interrupted ? "deny" : "allow" }
      : null;
    const choice = manualChoice === "unclear" ? inferred : manualChoice;
    this.refused = choice?.decision === "deny";
    if (dialog.rule.kind === "question") {
      return report({ type: "input.resolved", key, answer: choice?.label ? [choice.label] : null });
    }
    const grants = choice?.isPermanent ? { grants: [choice.label!] } : {};
    report({ type: "permission.resolved", key, decision: choice?.decision ?? "cancelled", ...grants });
  }
}
