// Hides the secrets of the config and the environment in everything that is sent or stored, while keeping them intact
// in files that are edited.
import { BoundedText } from "../core/bounded_text.ts";
import { findDefiniteSecrets, isFolderVariable, isSecretName, maskableLines } from "./detect.ts";

export const API_KEY = "API key";
const PLACEHOLDER = /\[secret hidden[^\]\n]{0,100}\]/g;
const PRIVATE_USE = 0xe000;

export type Hide = (text: string) => string;
export type NamedValue = [name: string, value: string];

/** Collects text that arrives in chunks, and truncates it to a size limit. */
export interface OutputCapture {
  add(text: string): void;
  end(): string;
}

/** Hides the secrets in text that arrives in chunks. Each call returns the text that is safe to pass on so far. */
export interface StreamFilter {
  add(text: string): string;
  end(): string;
}

/**
 * Returns whether a value is distinctive enough to hide. A short word such as "ollama" or "postgres" is a dummy value,
 * and also occurs as ordinary text in files.
 */
function isDistinctive(value: string): boolean {
  return value.length >= 12 || (value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value));
}

/**
 * Returns the parts of a variable's value that are secret. The name is judged strictly, because the model could not
 * read its own project if the value of GOPRIVATE or GITHUB_SHA were hidden.
 */
function secretPartsOf([name, value]: NamedValue): string[] {
  const definite = findDefiniteSecrets(value).map(([start, end]) => value.slice(start, end));
  if (!isSecretName(name) || /^[~.]{1,2}\//.test(value)) return definite;
  const lines = maskableLines([value]);
  return [...value.trim().includes("\n") ? lines.filter((line) => !line.includes(" ")) : lines, ...definite];
}

export function secretsAmong(variables: NamedValue[]): NamedValue[] {
  const others = variables.filter(([name]) => !isFolderVariable(name));
  return others.flatMap((named) => secretPartsOf(named).map((part): NamedValue => [named[0], part]));
}

export function envWithoutKey(env: Record<string, string>, key: string, variable: string): Record<string, string> {
  const holdsKey = (value: string): boolean => isDistinctive(key) && value.includes(key);
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !name.endsWith(variable) && !holdsKey(value)),
  );
}

export function placeholdersIn(text: string): string[] {
  return text.match(PLACEHOLDER) ?? [];
}

/** Replaces each secret with its own placeholder, which includes the secret's name. */
export class Secrets {
  /** Maps each secret to its placeholder. A placeholder maps to itself, so that hiding a text twice is harmless. */
  #placeholders = new Map<string, string>();
  #pattern: RegExp;

  constructor(secrets: NamedValue[]) {
    for (const [name, value] of secrets) {
      if (!isDistinctive(value) || this.#placeholders.has(value)) continue;
      let placeholder = `[secret hidden: ${name}]`;
      for (let count = 2; this.#placeholders.has(placeholder); count++) {
        placeholder = `[secret hidden: ${name} ${count}]`;
      }
      this.#placeholders.set(value, placeholder).set(placeholder, placeholder);
    }
    const values = [...this.#placeholders.keys()].sort((one, other) => other.length - one.length);
    this.#pattern = new RegExp(values.map(RegExp.escape).join("|") || "(?!)", "g");
  }

  readonly hide: Hide = (text) => text.replace(this.#pattern, (value) => this.#placeholders.get(value)!);

  /** Returns a streaming filter. It holds back only trailing text that may be the start of a secret. */
  filter(): StreamFilter {
    let held = "";
    return {
      add: (text) => {
        held += text;
        let settled = this.#partialSecretStart(held, 0);
        for (const { 0: value, index } of held.matchAll(this.#pattern)) {
          if (index < settled && index + value.length > settled) {
            settled = this.#partialSecretStart(held, index + value.length);
          }
        }
        const ready = held.slice(0, settled);
        held = held.slice(settled);
        return this.hide(ready);
      },
      end: () => this.hide(held),
    };
  }

  /** Returns a capture that hides secrets before it truncates, because half of a secret would not be recognised. */
  capture(limit?: number): OutputCapture {
    const [kept, filter] = [new BoundedText(limit), this.filter()];
    return { add: (text) => void kept.add(filter.add(text)), end: () => `${kept.add(filter.end())}` };
  }

  /**
   * Returns the first position, at or after `from`, from which the rest of the text is the start of a secret. If there
   * is none, it returns the text's length.
   */
  #partialSecretStart(text: string, from: number): number {
    let first = text.length;
    for (const value of this.#placeholders.keys()) {
      let at = text.indexOf(value[0]!, Math.max(from, text.length - value.length + 1));
      while (at >= 0 && !value.startsWith(text.slice(at))) at = text.indexOf(value[0]!, at + 1);
      if (at >= 0) first = Math.min(first, at);
    }
    return first;
  }

  /**
   * Edits a file's text using strings from the model, in which a placeholder stands for its secret. During the edit,
   * each secret is replaced by a single character, so that no match can begin or end inside it.
   */
  edit(original: string, given: string[], change: (text: string, ...given: string[]) => string): string {
    const all = original + given.join("");
    const substitutes = new Map<string, { value: string; character: string }>();
    let code = PRIVATE_USE;
    for (const value of new Set(original.match(this.#pattern))) {
      const placeholder = this.#placeholders.get(value)!;
      if (placeholder === value) continue;
      if (original.includes(placeholder)) {
        throw new Error(`The file has both a secret and the text ${placeholder}. Use Bash for it.`);
      }
      while (all.includes(String.fromCodePoint(code))) code++;
      substitutes.set(placeholder, { value, character: String.fromCodePoint(code++) });
    }
    const substituteSecrets = (text: string): string =>
      text.replace(this.#pattern, (found) => substitutes.get(this.#placeholders.get(found)!)?.character ?? found);
    const changed = change(substituteSecrets(original), ...given.map(substituteSecrets));
    const stray = placeholdersIn(changed).find((placeholder) => !original.includes(placeholder));
    if (stray) {
      throw new Error(`${stray} is only a placeholder for a secret, which this file does not hold. Do not write it.`);
    }
    return substitutes.values().reduce(
      (text, { value, character }) => text.replaceAll(character, () => value),
      changed,
    );
  }
}
