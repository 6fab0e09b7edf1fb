import { stored } from "./value.ts";

export const THEMES = ["auto", "light", "dark"] as const;
export const theme = stored<(typeof THEMES)[number]>("theme", "auto");

export function applyTheme(): void {
  const apply = (): void => void (document.documentElement.dataset.theme = theme.get());
  apply();
  theme.listen(apply);
}
