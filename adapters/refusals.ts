// What a model is told of a refusal.

/** For a denial that came without a reason. */
export const DENIED = "The user denied this action.";
export const INTERRUPTED = "The turn was interrupted.";
