import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { ROOT } from "./support/sandbox.ts";

/** What macOS lacks, or has only with other options. */
const NEEDS_LINUX =
  /["'`]\/(proc|sys)\/|\/dev\/(full|shm)\b|"(unshare|bwrap|flock|setsid)"|find .* -printf|stat -c|seq \d{7}|Deno\.build\.os/;
/** These suites need Linux as a whole. The policy's tests only parse their commands. */
const EXEMPT = /^tests\/((agents|bench|faults|policy)\/|portability_test\.ts$)/;

Deno.test("a test that uses what only Linux has says so", () => {
  const files = globSync("tests/**/*.ts", { cwd: ROOT }).filter((file) => !EXEMPT.test(file));
  const using = files.filter((file) => NEEDS_LINUX.test(Deno.readTextFileSync(`${ROOT}/${file}`)));
  assert.ok(using.includes("tests/support/processes.ts"));
  assert.deepEqual(using.filter((file) => !Deno.readTextFileSync(`${ROOT}/${file}`).includes("IS_LINUX")), []);
});
