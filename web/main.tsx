// This folder is the web app, which runs in a browser and is served by `lib/web/`. Like the console it only presents:
// it reaches sessions through the client. `connection/` pairs and keeps the socket, `inbox/`, `sessions/`, `session/`,
// `review/` and `more/` have the views, `parts/` has what they share, and `words/` has the text in both languages.
// This file starts the app.
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { render } from "preact";
import { App } from "./app.tsx";
import { registerServiceWorker } from "./connection/notifications.ts";
import { listenForShortcuts } from "./shortcuts.tsx";
import { applyTheme } from "./parts/theme.ts";
import { loadWords } from "./words/mod.ts";

applyTheme();
await loadWords();
render(<App />, document.getElementById("app")!);
listenForShortcuts();
registerServiceWorker();
