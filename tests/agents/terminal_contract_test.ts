// Slow: it runs the contract suite in four agents' terminals.
import { contractSuite } from "../support/contract.ts";

for (const agent of ["claude", "codex", "qwen", "gemini"]) contractSuite(agent, ["pty"]);
