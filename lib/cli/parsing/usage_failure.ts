// Converts the parser's errors into CodeMonkey's own messages, which can be shown in the user's language.
import {
  AliasNotFoundError,
  ArgumentParseError,
  EnumValidationError,
  FlagNotFoundError,
  UnexpectedFlagError,
  UnexpectedPositionalError,
  UnsatisfiedFlagError,
  UnsatisfiedPositionalError,
} from "@stricli/core";
import { messageOf } from "../../core/async.ts";
import { type Failure, failure } from "../../i18n/failure.ts";
import { kebabCase } from "./command.ts";
import { BadValue } from "./parameters.ts";

/**
 * Returns the first of the parser's suggestions that the input could be a typo of, spelled as a user would type it. For
 * example, "run" is not a typo of "prune". Returns an empty string if there is none.
 */
export function typoCorrection(input: string, guesses: readonly string[]): string {
  return guesses.map((guess) => kebabCase(guess.replaceAll("`", "")))
    .find((guess) => guess[0] === input[0] && Math.abs(guess.length - input.length) <= 1) ?? "";
}

export function usageFailure(error: unknown, command: string): Failure {
  if (error instanceof FlagNotFoundError) {
    const nearest = typoCorrection(error.input, error.corrections);
    return failure("usage", "noSuchFlag", command, `--${error.input}`, nearest && `--${nearest}`);
  }
  if (error instanceof AliasNotFoundError) return failure("usage", "noSuchFlag", command, `-${error.input}`, "");
  if (error instanceof UnsatisfiedFlagError) {
    return failure("usage", "flagNeedsValue", command, `--${error.externalFlagName}`);
  }
  if (error instanceof UnexpectedFlagError) {
    return failure("usage", "flagRepeated", command, `--${error.externalFlagName}`);
  }
  if (error instanceof ArgumentParseError && error.exception instanceof BadValue) {
    const flag = `--${error.externalFlagNameOrPlaceholder}`;
    return failure("usage", "badValue", command, flag, error.input, error.exception.expected);
  }
  if (error instanceof EnumValidationError) {
    return failure("usage", "notAChoice", command, `--${error.externalFlagName}`, error.input, error.values.join(", "));
  }
  if (error instanceof UnsatisfiedPositionalError) {
    return failure("usage", "missingArgument", command, error.placeholder);
  }
  if (error instanceof UnexpectedPositionalError) {
    return failure("usage", "extraArgument", command, error.input, / (start|say|exec|queue|schedule)$/.test(command));
  }
  return failure("usage", "badUsage", command, messageOf(error));
}
