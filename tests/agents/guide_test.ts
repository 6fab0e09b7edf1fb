// Slow: types every command of docs/guide.md into one shell, with the real claude and codex and a real sshd.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { which } from "../../lib/os/which.ts";
import { writeProfile } from "../machines/fixture.ts";
import { canRunSshd, startSshd } from "../machines/sshd.ts";
import { codeLines, sectionsOf } from "../support/manual.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { BINARY } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";
import { ConsoleUser } from "../tui/fixture.ts";
import { postCode } from "../web/device.ts";

/** What the model does for each task in the guide. The first two run the tests, which needs approval. */
const SCRIPTS = {
  "in greet.js, and test it": "@@run echo 'exports.greet = (name) => name' >greet.js && npm test",
  "when there is no name": "@@run echo '// stranger' >>greet.js && npm test",
  "a command line for greet": "@@run echo '// cli' >cli.js",
  "several names": '@@run echo "// $RANDOM$RANDOM" >names.js',
  "Write a README": "@@run echo far >README.md",
};
/** Installing needs the network, and has tests of its own. */
const INSTALL = /^npx -y deno\S* task install$/;

/** A person at an interactive bash, whose prompt shows the number of the next command and the last exit code. */
class Reader extends ConsoleUser {
  #typed = 0;

  constructor(cm) {
    const env = { PS1: "<\\#:$?> ", PAGER: "cat" };
    super(cm, { cols: 130, rows: 60, env, command: ["/bin/bash", "--norc", "--noprofile"] });
  }

  get isAtPrompt() {
    return this.exitCode !== undefined;
  }

  get exitCode() {
    return new RegExp(`<${this.#typed + 1}:(\\d+)>$`).exec(this.text)?.[1];
  }

  /** Types a line on a cleared screen, lets `interact` answer it, and returns what it leaves there. */
  async run(line: string, { interact = undefined, code = 0 } = {}) {
    await this.shows(() => this.isAtPrompt);
    await this.press("CtrlL");
    await this.shows(/^<\d+:\d+>$/);
    this.#typed++;
    await this.pty.write(`${line}\r`);
    await interact?.(this);
    await this.shows(() => this.isAtPrompt);
    assert.equal(Number(this.exitCode), code, this.text);
    return this.text;
  }
}

/** What the reader does while a command runs, by the command's first words. */
const ANSWERS = {
  "codemonkey demo": {
    async interact(reader) {
      await reader.shows(/2 ! demo-danger/);
      await reader.answer("y", /● Fixed/);
      await reader.hit("Tab", /DANGER/);
      await reader.answer("n", /left everything as it was/);
      await reader.press("q");
    },
  },
  "codemonkey init": {
    async interact(reader) {
      for (let answered = 0; !reader.isAtPrompt; answered++) {
        await reader.shows(() => reader.isAtPrompt || reader.text.split("[Y/n").length > answered + 1);
        if (!reader.isAtPrompt) await reader.pty.write("\r");
      }
    },
  },
  "codemonkey say": { interact: (reader) => reader.shows(/then Enter:$/).then(() => reader.press("y", "Enter")) },
  // The rest of the setup needs the platform. tests/bots/setup_test.ts takes it from here.
  "codemonkey bots setup": {
    code: 130,
    interact: (reader) => reader.shows(/@BotFather[^]*\(not shown/).then(() => reader.press("CtrlC")),
  },
  "codemonkey machine add": {
    interact: (reader) => reader.shows(/Copy it to .*\[y\/N\]/).then(() => reader.press("y", "Enter")),
  },
  "codemonkey": {
    async interact(reader) {
      await reader.answer("y", /1 [○◆] greet/);
      await reader.press("q");
    },
  },
};

function answersFor(line: string) {
  return ANSWERS[Object.keys(ANSWERS).find((words) => line === words || words.includes(" ") && line.startsWith(words))];
}

/** Returns a home with only the agents that the guide names, since `init` starts each one that it finds. */
async function withReaderHome() {
  const cm = await withRealAgents({ scripts: SCRIPTS });
  const bin = `${cm.userHome}/.local/bin`;
  Deno.mkdirSync(bin, { recursive: true });
  Deno.symlinkSync(BINARY, `${bin}/codemonkey`);
  for (const program of ["claude", "codex", "node", "npm"]) {
    Deno.symlinkSync(which(program, cm.env, "/"), `${bin}/${program}`);
  }
  cm.env.PATH = `${bin}:/usr/bin:/bin`;
  writeProfile(cm, cm.env);
  cm.write(`${cm.userHome}/.gitconfig`, "[user]\nname = Test\nemail = test@example.invalid\n");
  return cm;
}

/** Makes the reader's `ssh` lead to a second user of a real sshd, whatever machine it is given. */
async function startBuildBox(cm) {
  const server = await withRealAgents({ scripts: SCRIPTS });
  cm.defer(() => server[Symbol.asyncDispose]());
  const agents = dirname(dirname(dirname(which("claude", server.env, "/"))));
  const { XDG_CACHE_HOME: _, NODE_COMPILE_CACHE: __, ...login } = server.env;
  writeProfile(server, { ...login, PATH: "/run/agents/node_modules/.bin:/run/agents/node/bin:/usr/bin:/bin" });
  Deno.chmodSync(server.root, 0o755);
  const sshd = await startSshd(cm, [server.userHome], { shared: { "/run/agents": agents } });
  const ssh = `${which("ssh", server.env, "/")} ${sshd.options().join(" ")} -l user0 -o HostName=127.0.0.1`;
  cm.write(`${cm.userHome}/.local/bin/ssh`, `#!/bin/sh\nexec ${ssh} "$@"\n`, 0o755);
}

Deno.test("the guide works as it is written", async (t) => {
  using _ = realProcesses();
  await using cm = await withReaderHome();
  await using reader = new Reader(cm);
  const hello = `${cm.userHome}/hello`;
  const lastCommit = () => cm.git("-C", hello, "log", "-1", "--format=%s", "--name-only");

  /** `before` and `between` stand in for the text's other instructions. `after` gets what the commands printed. */
  const steps = {
    "1. Install": { after: (shown) => assert.match(shown, /The demo is over/) },
    "2. Set up a project": { after: () => assert.match(cm.read(`${hello}/.codemonkey.json`), /"check": "npm test"/) },
    "3. Start a task": { after: (shown) => assert.match(shown, /greet +claude/) },
    "4. Answer its requests": { after: () => assert.ok(!cm.exists(`${hello}/greet.js`)) },
    "5. Review the work": { after: (shown) => assert.match(shown, /\+exports\.greet[^]*passed/) },
    "6. Merge": {
      async after() {
        assert.equal(await lastCommit(), "Write greet(name) in greet.js, and test it\n\ngreet.js");
        assert.match(cm.read(`${hello}/greet.js`), /stranger/);
        assert.deepEqual(await cm.json("list"), []);
      },
    },
    "Leave it overnight": {
      between: (line) => line.includes("--name night") && cm.ok("wait", "night", "--timeout", 40),
      async after() {
        assert.match(await lastCommit(), /cli\.js$/);
        assert.equal(JSON.parse(await cm.ok("schedule", "list", "--json")).length, 1);
      },
    },
    "Approve from a phone": {
      before: (text) => cm.configure(codeLines(text, "json").join("\n")),
      async after(shown) {
        const [, origin, code] = /(https:\S+)\/pair#(\w+)/.exec(shown);
        assert.equal((await postCode({ origin: "http://127.0.0.1:7420", code }, { origin })).status, 200);
        assert.partialDeepStrictEqual(await cm.json("web", "devices"), [{ name: "phone" }]);
      },
    },
    "Two agents on one task": {
      async after(shown) {
        assert.match(shown, /try-claude .* passed .*\n.* try-codex .* passed [^]*diff --git a\/names\.js/);
        assert.match(await lastCommit(), /names\.js$/);
      },
    },
    "Review in CI": { after: () => assert.equal(cm.read(`${hello}/review.md`), "pong\n") },
    "A second machine": {
      ignore: !canRunSshd,
      before: () => startBuildBox(cm),
      after: () => assert.equal(cm.read(`${hello}/README.md`), "far\n"),
    },
  };

  const sections = sectionsOf("docs/guide.md").filter(({ text }) => codeLines(text).length);
  assert.deepEqual(sections.map(({ title }) => title), Object.keys(steps));
  for (const { title, text } of sections) {
    const { ignore, before, between, after } = steps[title];
    const passed = await t.step({
      name: title,
      ignore,
      async fn() {
        await before?.(text);
        let shown = "";
        for (const line of codeLines(text).filter((line) => !INSTALL.test(line))) {
          shown += `${await reader.run(line, answersFor(line))}\n`;
          await between?.(line);
        }
        await after(shown);
      },
    });
    if (!passed && !ignore) break;
  }
});
