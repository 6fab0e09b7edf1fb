import { join } from "node:path";
import { jsonLines, ROOT, Sandbox } from "../../support/sandbox.ts";

const r = String.raw;
const BOX = r`^─+\n> ?(?<draft>.*(?:\n  .*)*)\n─+\n`;
const MENU = r`(?<options>(?:\n[❯ ] \d\. .*)+)`;

export const PROFILE = {
  args: ["--ask"],
  refusedArgs: ["--yolo", "-y"],
  modelFlag: "--model",
  ready: `${BOX}ready`,
  busy: `${BOX}working`,
  echo: r`^» (?<text>.*(?:\n  .*)*)`,
  interrupted: "^● Interrupted",
  dialogs: {
    run: {
      kind: "command",
      pattern: r`^Run this\?(?<command>(?:\n    .*)+)${MENU}`,
      inDir: true,
      allow: ["1"],
      deny: ["Escape"],
    },
    trust: {
      kind: "trust",
      pattern: r`^Trust this folder\?\n    (?<path>.*)${MENU}`,
      allow: ["select:Yes", "Enter"],
      deny: ["select:No", "Enter"],
    },
    ask: { kind: "question", pattern: r`^Question\n    (?<question>.*)${MENU}`, choose: ["{number}"] },
    login: { kind: "login", pattern: r`^Log in\n${MENU}` },
  },
};

/** A sandbox whose config defines the stand-in as the agent `tui`. */
export function withStandIn(flags = [], profile = {}) {
  const cm = new Sandbox();
  const log = join(cm.root, "tui.log");
  const args = ["run", "-A", "--no-config", join(ROOT, "tests/support/fake_tui.ts"), "--log", log, ...flags];
  cm.configure({ agents: { tui: { command: Deno.execPath(), args, profile: { ...PROFILE, ...profile } } } });
  /** What the stand-in has logged under this name. */
  const logged = (name) => jsonLines(cm.read(log)).filter((entry) => name in entry).map((entry) => entry[name]);
  return Object.assign(cm, { logged });
}
