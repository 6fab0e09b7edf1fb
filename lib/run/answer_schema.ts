// Holds a run's answer to a JSON Schema. The agent is only asked in words, so this works the same for every agent.
import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { messageOf } from "../core/async.ts";
import { clip, safeJson } from "../core/text/escape.ts";
import { failure } from "../i18n/failure.ts";

const MAX_PROBLEMS = 5;
const MAX_PROBLEM_CHARS = 300;
const CODE_BLOCK = /^```(?:json)?[ \t]*\r?\n([^]*?)^```/gim;
/** As the specification says, unknown keywords are ignored, and `format` is only an annotation. */
const OPTIONS = { strict: false, allErrors: true, validateFormats: false, ownProperties: true, logger: false } as const;

/** Either the answer as one line of JSON, or what is wrong with it. */
export type Verdict = { json: string; problem?: undefined } | { json?: undefined; problem: string };

function compile({ $schema, ...schema }: Record<string, unknown>): ValidateFunction {
  const draft = /^https?:\/\/json-schema\.org\/draft[/-](0[67]|2019-09|2020-12)\/schema#?$/.exec(String($schema))?.[1];
  if ($schema !== undefined && !draft) throw new Error("$schema must be draft 6, 7, 2019-09 or 2020-12");
  // With ajv's own keyword `$async`, every answer would seem valid.
  if (schema.$async) throw new Error("$async is not JSON Schema");
  const Validator = draft?.startsWith("0") ? Ajv : draft === "2019-09" ? Ajv2019 : Ajv2020;
  return new Validator(OPTIONS).compile(schema);
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.allowedValues;
  const text = `${instancePath || "the answer"} ${message}${
    detail === undefined ? "" : ` (${JSON.stringify(detail)})`
  }`;
  return clip(text, MAX_PROBLEM_CHARS);
}

/** Keeps each number as it was written, because a double cannot hold a long id. */
function keepDigits(_key: string, value: unknown, context?: { source: string }): unknown {
  return typeof value === "number"
    ? (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(context!.source)
    : value;
}

export class AnswerSchema {
  #validate: ValidateFunction;
  /** What the agent is told after its task. */
  readonly instructions: string;

  /** Throws if the schema is not valid. It never fetches a `$ref`. */
  constructor(schema: Record<string, unknown>) {
    try {
      this.#validate = compile(schema);
    } catch (error) {
      throw failure("usage", "badSchema", clip(messageOf(error), MAX_PROBLEM_CHARS));
    }
    this.instructions = "Your final message must be one JSON value that is valid against this JSON Schema, " +
      `with no other text:\n${JSON.stringify(schema)}`;
  }

  /** Takes an answer that is JSON, or that has JSON in its only code block, as models like to write it. */
  judge(answer: string): Verdict {
    const blocks = [...answer.matchAll(CODE_BLOCK)];
    const text = blocks.length === 1 ? blocks[0]![1]! : answer;
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      return { problem: answer.trim() ? "the answer is not JSON" : "the answer is empty" };
    }
    if (this.#validate(value)) return { json: safeJson(JSON.parse(text, keepDigits)) };
    return { problem: this.#validate.errors!.slice(0, MAX_PROBLEMS).map(describe).join("; ") };
  }
}
