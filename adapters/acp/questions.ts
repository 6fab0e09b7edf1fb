// The three ways in which ACP agents put a question: the protocol's forms, qwen's, and cursor-agent's.
import type { CreateElicitationResponse, ElicitationContentValue } from "@agentclientprotocol/sdk";
import type * as v from "valibot";
import type { Question } from "../../lib/core/session.ts";
import { type CursorPlan, type CursorQuestions, Form, type FormField, type QwenQuestions, read } from "./messages.ts";

export type Inquire = (questions: Omit<Question, "id">[]) => Promise<string[][] | null>;
type Field = v.InferOutput<typeof FormField>;
type Choice = Question["options"][number] & { value: string | boolean };

const YES_OR_NO: Choice[] = [
  { label: "Yes", description: "", value: true },
  { label: "No", description: "", value: false },
];

function labelled(choices: { label: string; description?: string }[]): Question["options"] {
  return choices.map(({ label, description = "" }) => ({ label, description }));
}

function choicesOf(field: Field): Choice[] {
  if (field.type === "boolean") return YES_OR_NO;
  const { enum: names, oneOf, anyOf } = field.items ?? field;
  return [
    ...names.map((value) => ({ label: value, description: "", value })),
    ...[...oneOf, ...anyOf].map(({ const: value, title, description }) => ({
      label: title || value,
      description,
      value,
    })),
  ];
}

/** Undefined when the answer is not one that the field can take. */
function valueOf(field: Field, answer: string[]): ElicitationContentValue | undefined {
  const choices = choicesOf(field);
  const free = !choices.length || field._meta?.freeText;
  const values = answer.map((text) => choices.find(({ label }) => label === text)?.value ?? (free ? text : undefined));
  if (values.includes(undefined)) return undefined;
  if (field.type === "array") return values.map(String);
  if (field.type !== "number" && field.type !== "integer") return values[0];
  const number = Number(values[0]);
  return (field.type === "integer" ? Number.isInteger : Number.isFinite)(number) ? number : undefined;
}

/** A field is asked again until its answer fits. */
export async function fillForm(params: unknown, inquire: Inquire): Promise<CreateElicitationResponse> {
  const form = read(Form, params);
  if (!form) return { action: "decline" };
  const fields = Object.entries(form.requestedSchema.properties);
  if (!fields.length) {
    const answers = await inquire([{ text: form.message, options: labelled(YES_OR_NO), multiple: false }]);
    return { action: !answers ? "cancel" : answers[0]![0] === "Yes" ? "accept" : "decline" };
  }
  const content = new Map<string, ElicitationContentValue>();
  for (const [name, field] of fields) {
    const title = field.title || (fields.length > 1 ? name : "");
    const text = [...new Set([form.message, title, field.description])].filter(Boolean).join("\n");
    while (!content.has(name)) {
      const answers = await inquire([{ text, options: labelled(choicesOf(field)), multiple: field.type === "array" }]);
      if (!answers) return { action: "cancel" };
      const value = valueOf(field, answers[0]!);
      if (value !== undefined) content.set(name, value);
    }
  }
  return { action: "accept", content: Object.fromEntries(content) };
}

/** The answers go back with the permission, under each question's index. */
export async function answerQwen(
  questions: v.InferOutput<typeof QwenQuestions>,
  inquire: Inquire,
): Promise<Record<number, string> | null> {
  const answers = await inquire(
    questions.map(({ question, options, multiSelect }) => ({ text: question, options, multiple: multiSelect })),
  );
  return answers && { ...answers.map((answer) => answer.join(", ")) };
}

export async function answerCursor(
  { questions }: v.InferOutput<typeof CursorQuestions>,
  inquire: Inquire,
): Promise<object> {
  const given = await inquire(
    questions.map(({ prompt, options, allowMultiple }) => (
      { text: prompt, options: labelled(options), multiple: allowMultiple }
    )),
  );
  if (!given) return { outcome: "cancelled" };
  const answers = questions.map(({ id, options }, index) => ({
    questionId: id,
    selectedOptionIds: options.filter(({ label }) => given[index]!.includes(label)).map(({ id }) => id),
  }));
  if (answers.every(({ selectedOptionIds }) => selectedOptionIds.length)) return { outcome: "answered", answers };
  // It has no place for an answer in the person's own words, other than the reason for giving none.
  const reason = questions.map(({ prompt }, index) => `${prompt} ${given[index]!.join(", ")}`).join("\n");
  return { outcome: "skipped", reason };
}

export async function reviewPlan({ name, plan }: v.InferOutput<typeof CursorPlan>, inquire: Inquire): Promise<object> {
  const text = [name, plan, "Accept this plan?"].filter(Boolean).join("\n\n");
  const [answer] = (await inquire([{ text, options: labelled(YES_OR_NO), multiple: false }]))?.[0] ?? [];
  if (answer === undefined) return { outcome: "cancelled" };
  return answer === "Yes" ? { outcome: "accepted" } : { outcome: "rejected", reason: answer };
}
