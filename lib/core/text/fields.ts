/** Shows a JSON object with a line for each field. Further lines of a value are indented, so they pass for no field. */
export function asFields(text: string): string {
  let parsed: object;
  try {
    parsed = JSON.parse(text);
  } catch {
    return text;
  }
  // JSON that is written another way may hold more than its parse does, such as a repeated key.
  if (!text.startsWith('{"') || JSON.stringify(parsed) !== text) return text;
  return Object.entries(parsed).map(([key, value]) => {
    const shown = typeof value === "string" && value ? value : JSON.stringify(value);
    const name = /^[\w.-]+$/.test(key) ? key : JSON.stringify(key);
    return shown.includes("\n") ? `${name}:\n${shown.replace(/^/gm, "  ")}` : `${name}: ${shown}`;
  }).join("\n");
}

/** Shortens the paths in a text that is about files. It is not for commands, whose words must stay as they run. */
export function withRelativePaths(workspace: string | undefined, text: string): string {
  if (!workspace) return text;
  const path = new RegExp(`(?<=^|[\\s"“：])${RegExp.escape(workspace)}/\\S+`, "g");
  return text.replace(path, (found) => relativeTo(workspace, found));
}

/** Returns a path in the workspace relative to it, and any other path as it is. */
export function relativeTo(workspace: string | undefined, path: string): string {
  const rest = workspace && path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : "";
  return rest && !/^[/~]|(^|\/)\.\.(\/|$)/.test(rest) ? rest : path;
}
