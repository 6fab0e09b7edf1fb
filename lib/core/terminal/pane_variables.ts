/** The variables by which a program finds, and can control, the pane, tab or window that it was started from. */
const PANE_VARIABLES = new RegExp(`^(${
  [
    "TMUX(_PANE)?|STY|WINDOW|ZELLIJ(_PANE_ID|_SESSION_NAME)?|BYOBU_TTY|CMUX_\\w+",
    "WINDOWID|TERM_SESSION_ID|ITERM_(SESSION_ID|PROFILE|COOKIE|KEY)|WT_(SESSION|PROFILE_ID)",
    "KITTY_(WINDOW_ID|PID|LISTEN_ON|PUBLIC_KEY)|WEZTERM_(PANE|UNIX_SOCKET)|ALACRITTY_(WINDOW_ID|SOCKET)",
    "GHOSTTY_SURFACE_ID|WARP_(TERMINAL_)?SESSION_\\w+|KONSOLE_DBUS_\\w+|GNOME_TERMINAL_(SCREEN|SERVICE)",
    "TILIX_ID|TERMINATOR_(UUID|DBUS_\\w+)|GUAKE_TAB_UUID",
  ].join("|")
})$`);

/** A session outlives the pane that started it, so its hooks must not act on that pane. */
export function withoutPaneVariables(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PANE_VARIABLES.test(name)));
}
