import assert from "node:assert/strict";
import { until } from "../monitor/fixture.ts";
import { Sandbox } from "../support/sandbox.ts";
import { ConsoleUser } from "./fixture.ts";

Deno.test("jobs are counted, listed newest first with a live tail, and stopped", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("cat");
  const commands = ["sleep 600", "sleep 601", `seq 101 112; ${until("go")}; printf 'la\\033[2Jte\\n'; sleep 602`];
  for (const command of commands) await cm.ok("background", id, "--", command);
  await using user = new ConsoleUser(cm);
  await user.shows(() => user.status.includes("3 jobs"));
  await user.hit("m", /bg_3 +running[^]*bg_2[^]*bg_1[^]*Output of bg_3.*\n│ 103 [^]*│ 112 /);
  cm.write("go", "");
  await user.shows(/Output of bg_3.*\n│ 104 [^]*│ late /);

  await user.hit("Enter", /Stop bg_3\?/);
  await user.hit("Escape", /Jobs of/);
  await user.hit("s", /Stop bg_3\?/);
  await user.hit("y", /bg_3 +stopped/);
  await user.hit("Down", /Output of bg_2/);
  await user.hit("x", /bg_2 +stopped/);
  await user.hit("Left", () => !user.text.includes("Jobs of") && user.status.includes("1 job"));

  cm.configure({ confirmStop: false });
  await user.hit("m", /Output of bg_3/);
  await user.hit("Down", /Output of bg_2/);
  await user.hit("Down", /Output of bg_1/);
  await user.hit("Right", /bg_1 +stopped/);
  await user.hit("q", () => !user.text.includes("Jobs of"));
  assert.partialDeepStrictEqual(await cm.json("status", id), { jobs: 0, endedAt: null });
});
