export interface Notice {
  text: string;
  kind: "result" | "mention" | "error";
}

const KEPT = 3;

/** What the status bar has to say. It stays until the next key, so nothing is missed and no timer is needed. */
export class Notices {
  all: Notice[] = [];

  constructor(readonly onChange: () => void) {}

  /** What came of something that the person did. */
  tell(text: string): void {
    this.#add({ text, kind: "result" });
  }

  /** Something in passing, which gives way to whatever is said next. */
  mention(text: string): void {
    this.#add({ text, kind: "mention" });
  }

  fail(text: string): void {
    this.#add({ text, kind: "error" });
  }

  withdraw(text: string): void {
    this.all = this.all.filter((notice) => notice.text !== text);
    this.onChange();
  }

  clear(): void {
    this.all = [];
    this.onChange();
  }

  #add(notice: Notice): void {
    if (this.all.some(({ text }) => text === notice.text)) return;
    this.all = [...this.all.filter(({ kind }) => kind !== "mention"), notice].slice(-KEPT);
    this.onChange();
  }
}
