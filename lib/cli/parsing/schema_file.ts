import { messageOf } from "../../core/async.ts";
import { failure } from "../../i18n/failure.ts";
import { AnswerSchema } from "../../run/answer_schema.ts";

/** Reads the file of `--output-schema`. A run keeps the schema itself, so the file may change or go afterwards. */
export function readSchemaFile(path: string): Record<string, unknown> {
  let schema: unknown;
  try {
    schema = JSON.parse(Deno.readTextFileSync(path).replace(/^\ufeff/, ""));
  } catch (error) {
    throw failure("usage", "schemaUnreadable", path, messageOf(error));
  }
  if (schema?.constructor !== Object) throw failure("usage", "schemaNotObject", path);
  // Compiling it shows a mistake now, and not when a queued run starts.
  new AnswerSchema(schema as Record<string, unknown>);
  return schema as Record<string, unknown>;
}
