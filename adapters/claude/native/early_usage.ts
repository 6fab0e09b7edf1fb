import { addUsage, emptyUsage, type Usage } from "../../../lib/core/session/session.ts";
import { usageOf } from "../activity.ts";
import type { Assistant } from "../messages.ts";

/**
 * Counts the tokens of each model call as it is made, so that a budget can stop a turn. The exact count comes only with
 * the turn's result, and is then reduced by what has been counted.
 */
export class EarlyUsage {
  #counted = emptyUsage();
  #messageIds = new Set<string>();

  /** Each block of a message repeats the message's usage, which counts once. */
  add({ message: { id, usage: tokens } }: Assistant): Usage {
    if (!tokens || this.#messageIds.has(id)) return emptyUsage();
    this.#messageIds.add(id);
    // The output is not final yet, and its reasoning is not told apart.
    const usage = { ...usageOf(tokens), output: 0, reasoning: 0 };
    addUsage(this.#counted, usage);
    return usage;
  }

  /** Returns the part of a result's usage that has not been counted. */
  rest(total: Usage): Usage {
    const rest = { ...total };
    for (const key of ["input", "cached", "cacheCreation"] as const) {
      const counted = Math.min(total[key], this.#counted[key]);
      rest[key] -= counted;
      this.#counted[key] -= counted;
    }
    return rest;
  }

  endTurn(): void {
    this.#counted = emptyUsage();
    this.#messageIds.clear();
  }
}
