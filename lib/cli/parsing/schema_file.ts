import { getNodeValue } from "jsonc-parser";
import { parseJsonTree } from "../../config/json_syntax.ts";
import { messageOf } from "../../core/async.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { readUtf8File } from "../../os/files.ts";
import { AnswerSchema } from "../../run/answer_schema.ts";

const MAX_DEPTH = 256;

/** Reads the file of `--output-schema`. A run keeps the schema itself, so the file may change or go afterwards. */
export function readSchemaFile(path: string): Record<string, unknown> {
  let tree;
  try {
    tree = parseJsonTree(readUtf8File(path), path, MAX_DEPTH);
  } catch (error) {
    const reason = error instanceof Failure
      ? error.message.replace(`${path}:`, "line ").slice(0, -1)
      : messageOf(error);
    throw failure("usage", "schemaUnreadable", path, reason);
  }
  if (tree?.type !== "object") throw failure("usage", "schemaNotObject", path);
  // The parser's objects have no prototype, which the validator needs in order to compare values.
  const schema = structuredClone(getNodeValue(tree));
  // Compiling it shows a mistake now, and not when a queued run starts.
  new AnswerSchema(schema);
  return schema;
}
