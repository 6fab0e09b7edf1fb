// The review of a session's work: its diff by file and by turn, and comments on its lines.
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Session } from "../../lib/core/session/session.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import { nameList } from "../../lib/core/text/name_list.ts";
import type { LineComment } from "../../lib/protocol/repo_changes.ts";
import { parsePatch } from "../../lib/show/patch.ts";
import { checkCell } from "../../lib/show/work.ts";
import { call, useCanAct } from "../connection/daemon.ts";
import { tell, tellNotices, useAction } from "../parts/action.tsx";
import { Command } from "../parts/code.tsx";
import { ConfirmButton } from "../parts/confirm_button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { randomId } from "../parts/format.ts";
import { Empty, Loaded, useLoad } from "../parts/load.tsx";
import { ExternalLink } from "../parts/markdown.tsx";
import { Field, Select } from "../parts/page.tsx";
import { useQuery } from "../parts/router.tsx";
import { useStored } from "../parts/value.ts";
import type { TabProps } from "../session/tab.ts";
import { t, w } from "../words/mod.ts";
import { FileDiff, isSameLine } from "./diff.tsx";
import { Landing } from "./landing.tsx";

const WIDE = matchMedia("(min-width: 1100px)");
const NO_COMMENTS = { comments: [] as LineComment[], callId: "" };

function useIsWide(): boolean {
  const [isWide, setWide] = useState(WIDE.matches);
  useEffect(() => {
    const update = (): void => setWide(WIDE.matches);
    WIDE.addEventListener("change", update);
    return () => WIDE.removeEventListener("change", update);
  }, []);
  return isWide;
}

function Outcomes({ session: { check, merged, pullRequest, discarded } }: { session: Session }): JSX.Element {
  return (
    <div class="buttons">
      {check && (
        <span class={`chip ${check.stale ? "" : check.status}`}>{w.review.check}: {checkCell(t, check).text}</span>
      )}
      {merged && (
        <span class="chip passed">{t.landing.mergedTo(merged.into ?? "HEAD", merged.commit.slice(0, 10))}</span>
      )}
      {discarded && <span class="chip">{t.landing.isDiscarded}</span>}
      {pullRequest && <ExternalLink href={pullRequest.url}>{escapeLine(pullRequest.url)}</ExternalLink>}
    </div>
  );
}

export function Review({ session, refresh }: TabProps): JSX.Element {
  const words = w.review;
  const [canAct, isSplit] = [useCanAct(), useIsWide()];
  const [[givenTurn, setTurn], [path, setPath]] = [useQuery("turn"), useQuery("file")];
  const turn = givenTurn ? Number(givenTurn) : undefined;
  const [{ comments, callId }, saved] = useStored(`draft:comments:${session.id}`, NO_COMMENTS);
  const [editing, setEditing] = useState<LineComment | null>(null);
  const sending = useAction();
  // The diff never changes by itself, because a merge takes what was on the screen.
  const diff = useLoad(async (signal) => {
    const result = await call("diff", { session: session.id, turn }, signal);
    return { ...result, parsed: parsePatch(result), knownTree: session.tree };
  }, [session.id, turn]);
  const { data } = diff;
  const isStale = data && !turn && session.tree !== data.knownTree && session.tree !== data.tree;

  function saveComment({ text }: Record<string, string>): Promise<void> {
    const kept = [
      ...comments.filter((one) => !isSameLine(one, editing!)),
      ...text!.trim() ? [{ ...editing!, text: text! }] : [],
    ];
    return Promise.resolve(saved.set(kept.length ? { comments: kept, callId: randomId() } : NO_COMMENTS));
  }

  async function sendComments(): Promise<void> {
    const receipt = await call("comment", { session: session.id, callId, comments }).catch((error) => {
      // The same id would only get the same refusal.
      saved.set({ ...saved.get(), callId: randomId() });
      throw error;
    });
    tellNotices(receipt);
    saved.set(NO_COMMENTS);
    tell(words.sent);
  }

  const turns = Array.from(
    { length: session.turns ?? 0 },
    (_, index) => [`${index + 1}`, words.turn(index + 1)] as const,
  );
  const paths = data?.files.map(({ path }) => [path, escapeLine(path)] as const) ?? [];
  const shownPath = paths.some(([known]) => known === path) ? path : "";
  const files = useMemo(
    () =>
      data?.parsed.filter((file) => !shownPath || file.path === shownPath).map((file) => (
        <FileDiff
          key={data.tree + file.path}
          {...{ file, isSplit, comments }}
          edit={canAct ? setEditing : undefined}
        />
      )),
    [data, shownPath, isSplit, comments, canAct],
  );

  return (
    <div class="pane">
      <div class="toolbar">
        <Select
          bare
          label={t.labels.turns}
          value={givenTurn}
          options={[["", words.allTurns], ...turns]}
          onChange={setTurn}
        />
        <Select
          bare
          label={t.labels.files}
          value={shownPath}
          options={[["", words.allFiles(paths.length)], ...paths]}
          onChange={setPath}
        />
        <button type="button" class={isStale ? "small primary" : "small"} data-key="r" onClick={diff.reload}>
          {words.refresh}
        </button>
      </div>
      {isStale && <p class="note" role="status">{words.stale}</p>}
      <div class="scroller" tabIndex={0}>
        <div class="column full">
          <Outcomes session={session} />
          <Loaded of={diff}>
            {({ truncated, skipped }) => [
              truncated && <p key="cut" class="note">{words.cut}</p>,
              skipped.length > 0 && <p key="skipped" class="note">{words.skipped(escapeLine(nameList(skipped)))}</p>,
              paths.length ? files : <Empty key="empty" title={words.empty} />,
            ]}
          </Loaded>
        </div>
      </div>
      {canAct && comments.length > 0 && (
        <div class="toolbar landing">
          <ConfirmButton
            label={words.dropComments}
            subject={comments.map(({ text }) => text).join("\n")}
            act={() => Promise.resolve(saved.set(NO_COMMENTS))}
          />
          <button
            type="button"
            class="small primary"
            aria-disabled={sending.busy}
            onClick={() => sending.run(sendComments)}
          >
            {words.send(comments.length)}
          </button>
        </div>
      )}
      {canAct && (
        <Landing
          session={session}
          turn={turn}
          tree={turn ? undefined : data?.tree}
          onChanged={() => (diff.reload(), refresh())}
        />
      )}
      {editing && (
        <Dialog
          title={words.commentOn(editing.line)}
          confirm={w.save}
          onConfirm={saveComment}
          onClose={() => setEditing(null)}
        >
          <Command text={editing.code} />
          <Field label={words.comment}>
            <textarea name="text" rows={3} defaultValue={editing.text} />
          </Field>
        </Dialog>
      )}
    </div>
  );
}
