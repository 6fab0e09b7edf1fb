import type { Session } from "../../lib/core/session.ts";
import type { Desk } from "../desk.ts";
import { labelOf } from "../roster.ts";
import { paragraph, span } from "../text/row.ts";
import { box, innerWidth } from "../widgets/box.ts";
import { type Dialog, keyOf } from "./dialog.ts";

export function confirmStop(desk: Desk, session: Session): Dialog {
  const { words } = desk;
  const label = labelOf(session);
  const stop = async (): Promise<void> => {
    desk.notices.mention(words.stopping(label));
    await desk.client.call("kill", { session: session.id });
    desk.notices.mention(words.stopped(label));
  };
  return {
    kind: "panel",
    hints: [["y", words.keys.stop], ["n", words.keys.keep]],
    render: ({ cols }) => ({
      rows: box(paragraph(words.stopMeans(session.branch), innerWidth(cols)), cols, {
        style: "red",
        top: [[span(words.stopQuestion(label), "bold")]],
        bottom: [[]],
      }),
    }),
    handle(input) {
      if (input.type !== "key") return;
      desk.open(null);
      if (keyOf(input) === "y") desk.attempt(stop());
    },
  };
}
