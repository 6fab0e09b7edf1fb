/** The fields of a value that should be an object. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? value as Record<string, unknown> : {};
}

/** The strings in a value that should be one, or a list of them. */
export function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

export function firstString(...values: unknown[]): string | undefined {
  return values.find((value) => typeof value === "string");
}
