// Slow: it starts every agent in every mode that can be confined. The runner starts this file as an ordinary user.
import assert from "node:assert/strict";
import { autoSuite } from "./auto_fixture.ts";

assert.notEqual(Deno.uid(), 0);
autoSuite(["claude", "codex", "opencode", "qwen", "gemini", "builtin"]);
