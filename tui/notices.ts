export interface Notice {
  text: string;
  kind: "result" | "mention" | "error";
}

const KEPT = 3;
/** Long enough to read three lines. */
const SHOWN_MS = 8000;

/** What the status bar has to say. The next key clears it. Only an error waits for that, so that none is missed. */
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
    if (notice.kind === "error" && this.all.some(({ text }) => text === notice.text)) return;
    const others = this.all.filter(({ text, kind }) => kind !== "mention" && text !== notice.text);
    this.all = [...others, notice].slice(-KEPT);
    if (notice.kind !== "error") setTimeout(() => this.all.includes(notice) && this.withdraw(notice.text), SHOWN_MS);
    this.onChange();
  }
}
