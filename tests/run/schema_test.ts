import assert from "node:assert/strict";
import { AnswerSchema } from "../../lib/run/answer_schema.ts";
import { behaving, withFake } from "../adapters/acp/fixture.ts";
import { withModel } from "../agent/fixture.ts";
import { streamed } from "./fixture.ts";

const SCHEMA = { type: "object", properties: { n: { type: "integer" } }, required: ["n"], additionalProperties: false };
const answering = (text: string) =>
  behaving({
    before: { "session/prompt": [{ say: text }] },
    answers: { "session/prompt": { result: { stopReason: "end_turn" } } },
  });
const ARGS = ["fake", "Count", "--output-schema", "s.json"];

Deno.test("--output-schema prints the JSON alone, or fails with no answer after asking twice more", async () => {
  await using cm = withFake();
  cm.write("s.json", JSON.stringify(SCHEMA));
  const fenced = answering('Here it is:\n```json\n{ "n": 12345678901234567890 }\n```');
  assert.equal(await cm.ok("exec", ...ARGS, "--output", "out.json", fenced), '{"n":12345678901234567890}\n');
  assert.equal(cm.read("out.json"), '{"n":12345678901234567890}\n');

  await cm.fails(1, /the answer is not JSON/, "exec", ...ARGS, "--output", "out.json", answering("Three."));
  assert.equal(cm.read("out.json"), "");
  const { code, result, events } = await streamed(cm, "exec", ...ARGS, answering('{"n": "3"}'));
  assert.deepEqual([code, result.status, result.text], [1, "failed", ""]);
  const asked = events.filter(({ type }) => type === "message.user").map(({ text }) => text);
  assert.deepEqual(asked.map((text) => text.includes("/n must be integer")), [false, true, true]);
  assert.ok(asked[0].includes(JSON.stringify(SCHEMA)));

  const { id } = await cm.json("queue", "add", ...ARGS, answering('{"n": 3}'));
  assert.equal(await cm.ok("queue", "wait", id), '{"n":3}\n');
});

Deno.test("an answer that the agent puts right completes the run", async () => {
  await using cm = await withModel();
  cm.write("s.json", JSON.stringify(SCHEMA));
  cm.model.next.push({ text: '{"n": 3, "why": "counted"}' }, { text: '{"n": 3}' });
  assert.equal(await cm.ok("exec", "builtin", "Count", "--output-schema", "s.json"), '{"n":3}\n');
  assert.match(JSON.stringify(cm.model.requests.at(-1).messages.at(-1)), /additional properties.*why/);
});

Deno.test("a bad schema is refused before an agent starts", async () => {
  await using cm = withFake();
  await cm.fails(2, /Cannot read a JSON Schema from s.json/, "exec", ...ARGS);
  for (
    const [text, problem] of [
      ["{", /Cannot read a JSON Schema/],
      ["[]", /is a JSON object/],
      ['{"type": "text"}', /schema is not valid.*type/],
      ['{"$ref": "other.json"}', /resolve reference other.json/],
      ['{"$async": true}', /\$async/],
    ]
  ) {
    cm.write("s.json", text);
    await cm.fails(2, problem, "exec", ...ARGS);
  }
  assert.deepEqual(await cm.json("history"), []);
});

Deno.test("a schema is read by the draft that it names", () => {
  const old = new AnswerSchema({ $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] });
  const current = new AnswerSchema({ prefixItems: [{ type: "string" }] });
  for (const schema of [old, current]) {
    assert.deepEqual([schema.judge('["a", 1]'), schema.judge("[1]")], [{ json: '["a",1]' }, {
      problem: "/0 must be string",
    }]);
  }
});
