import type { Question } from "../../lib/core/session/session.ts";
import type { Size } from "../../lib/core/terminal/frame.ts";
import { Scroller } from "../scroller.ts";
import { labelledRows, paragraph, type Row, span } from "../text/row.ts";
import type { ConsoleWords } from "../words/en.ts";
import { box, BOX_ROWS, innerWidth } from "./box.ts";
import { hintRow } from "./hints.ts";

const NUMBER_WIDTH = 4;

export class QuestionPanel {
  readonly scroller: Scroller;

  constructor(readonly question: Question, readonly words: ConsoleWords) {
    this.scroller = new Scroller((width) => [
      ...paragraph(question.text, width, "bold"),
      ...question.options.flatMap(({ label, description }, index) =>
        labelledRows(
          span(`${index + 1}.`, "cyan"),
          NUMBER_WIDTH,
          [description ? `${label}: ${description}` : label],
          width,
        )
      ),
    ]);
  }

  render({ cols, rows }: Size, { hasFocus }: { hasFocus: boolean }): Row[] {
    const { scroller, words, question: { options, multiple } } = this;
    const content = scroller.view(innerWidth(cols), rows - BOX_ROWS);
    const how = options.length ? (multiple ? words.answerWithSeveral : words.answerWithOne) : "";
    return box(content, cols, {
      style: "yellow",
      top: [[span(` ${words.question} `, "attention"), span(how && ` ${how}`)]],
      bottom: [
        hasFocus ? hintRow([[words.keyFor("i"), words.keys.answer]]) : [],
        scroller.overflows ? [span(`↑↓ ${scroller.position}`, "bold")] : [],
      ],
    });
  }
}
