// install.sh needs curl, so its test is in this suite.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import config from "../../deno.json" with { type: "json" };
import { BINARY, ROOT, Sandbox } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";

const NAME = `codemonkey-packed-${Deno.build.target}`;
const sumOf = (bytes, name = NAME) => `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`;

Deno.test("install.sh", async (t) => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const program = Deno.readFileSync(BINARY);
  const sums = sumOf("other", "codemonkey-packed-other") + sumOf(program);
  /** Each file's bytes, or a function that writes the response. */
  let files = {};
  const server = createServer(({ url }, response) => {
    const file = files[url.slice(1)];
    if (typeof file === "function") file(response);
    else response.writeHead(file ? 200 : 404).end(file);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  cm.defer(() => new Promise((resolve) => server.close(resolve)));
  const url = `http://127.0.0.1:${server.address().port}`;
  const script = cm.read(`${ROOT}/install.sh`);
  const install = (served, { args = [], env = {}, stdin = script } = {}) => {
    files = served;
    return cm.exec(["sh", "-s", "--", ...args], { stdin, env: { CODEMONKEY_RELEASE_URL: url, ...env } });
  };
  const dir = `${cm.userHome}/.local/bin`;

  await t.step("installs the file whose checksum is right, from the address that the release fills in", async () => {
    const stdin = script.replace(/^release_url=$/m, `release_url=${url}`);
    const env = { CODEMONKEY_RELEASE_URL: undefined };
    const { code, stdout, stderr } = await install({ SHA256SUMS: sums, [NAME]: program }, { stdin, env });
    assert.deepEqual([code, stderr], [0, ""]);
    assert.match(stdout, /^Installed .*\nThat folder is not on your PATH/);
    assert.equal((await cm.exec([`${dir}/codemonkey`, "--version"])).stdout, `${config.version}\n`);
  });

  await t.step("takes a folder", async () => {
    const env = { PATH: `${cm.path("my bin")}:${cm.env.PATH}` };
    const { stdout } = await install({ SHA256SUMS: sums, [NAME]: program }, { args: ["my bin"], env });
    assert.equal(stdout, `Installed CodeMonkey ${config.version} as ${cm.path("my bin")}/codemonkey\n`);
  });

  const cut = (response) => {
    response.writeHead(200, { "content-length": program.length });
    response.write(program.subarray(0, 1000), () => response.destroy());
  };
  const [harmful, broken] = [`#!/bin/sh\ntouch '${cm.path("ran")}'\n`, "#!/bin/sh\nexit 1\n"];
  cm.write("plan9/uname", "#!/bin/sh\necho Plan9 mips\n", 0o755);
  const refusals = {
    "a wrong checksum": [/checksum .* is wrong/, { SHA256SUMS: sums, [NAME]: harmful }],
    "a download that is cut": [/Cannot download .*codemonkey-packed/, { SHA256SUMS: sums, [NAME]: cut }],
    "a release without checksums": [/Cannot download .*SHA256SUMS/, { [NAME]: harmful }],
    "a release without this platform": [/no build for Linux/, { SHA256SUMS: sumOf(harmful, "x"), [NAME]: harmful }],
    "an unknown platform": [/no build for Plan9 mips/, {}, { env: { PATH: `${cm.path("plan9")}:${cm.env.PATH}` } }],
    "a file that does not run": [/does not run here/, { SHA256SUMS: sumOf(broken), [NAME]: broken }],
    "a copy without an address": [/belongs to no release/, {}, { env: { CODEMONKEY_RELEASE_URL: undefined } }],
    "a flag": [/Usage/, {}, { args: ["--help"] }],
  };
  for (const [what, [message, served, options]] of Object.entries(refusals)) {
    await t.step(`refuses ${what}, and leaves what is installed`, async () => {
      cm.write(`${dir}/codemonkey`, "earlier");
      const { code, stdout, stderr } = await install(served, options);
      assert.match(stderr, message);
      assert.deepEqual([code, stdout, cm.read(`${dir}/codemonkey`), cm.exists("ran")], [1, "", "earlier", false]);
      assert.deepEqual(Array.from(Deno.readDirSync(dir), ({ name }) => name), ["codemonkey"]);
    });
  }
});
