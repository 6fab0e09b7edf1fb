// Plays the recording of a session's terminal.
import type { Terminal } from "@xterm/xterm";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Size } from "../../lib/core/terminal/frame.ts";
import { call } from "../connection/daemon.ts";
import { Empty, Loaded, useLoad } from "../parts/load.tsx";
import { Select } from "../parts/page.tsx";
import { w } from "../words/mod.ts";
import { openEmulator } from "./emulator.ts";
import type { TabProps } from "./tab.ts";

const TICK_MS = 50;
/** A longer silence is shortened to this. */
const MAX_PAUSE_SECONDS = 2;
/** A recording can be a gigabyte, which no phone can hold. */
const MAX_CHARS = 20_000_000;
const SPEEDS = ["1", "2", "4", "16"];

interface Recording {
  size: Size;
  records: [time: number, code: string, data: string][];
  isCut: boolean;
}

async function readRecording(session: string, signal: AbortSignal): Promise<Recording> {
  const recording: Recording = { size: { cols: 80, rows: 24 }, records: [], isCut: false };
  let [offset, chars, recordedTime, time] = [0, 0, 0, 0];
  while (chars < MAX_CHARS) {
    const batch = await call("cast", { session, offset }, signal);
    if (!batch || batch.next <= offset) return recording;
    for (const record of batch.records) {
      if (!Array.isArray(record)) recording.size = { cols: record.width, rows: record.height };
      else {
        time += Math.max(0, Math.min(MAX_PAUSE_SECONDS, record[0] - recordedTime));
        [recordedTime, chars] = [record[0], chars + record[2].length];
        recording.records.push([time, record[1], record[2]]);
      }
    }
    offset = batch.next;
  }
  return { ...recording, isCut: true };
}

/** Brings an emulator to any moment of a recording. */
class Playhead {
  #next = 0;
  #wanted = 0;
  #isWriting = false;

  constructor(readonly terminal: Terminal, readonly recording: Recording) {
    terminal.resize(recording.size.cols, recording.size.rows);
  }

  async moveTo(time: number): Promise<void> {
    const { terminal, recording: { records, size } } = this;
    this.#wanted = time;
    if (this.#isWriting) return;
    this.#isWriting = true;
    while (true) {
      if (this.#next > 0 && records[this.#next - 1]![0] > this.#wanted) {
        terminal.reset();
        terminal.resize(size.cols, size.rows);
        this.#next = 0;
      }
      if ((records[this.#next]?.[0] ?? Infinity) > this.#wanted) break;
      await this.#writeUpToResize();
    }
    this.#isWriting = false;
  }

  async #writeUpToResize(): Promise<void> {
    const { terminal, recording: { records } } = this;
    let [output, newSize] = ["", null as RegExpExecArray | null];
    while (!newSize && (records[this.#next]?.[0] ?? Infinity) <= this.#wanted) {
      const [, code, data] = records[this.#next++]!;
      if (code === "o") output += data;
      else if (code === "r") newSize = /^(\d+)x(\d+)$/.exec(data);
    }
    await new Promise<void>((resolve) => terminal.write(output, resolve));
    if (newSize) terminal.resize(Number(newSize[1]), Number(newSize[2]));
  }
}

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;
}

function Player({ recording }: { recording: Recording }): JSX.Element {
  const words = w.replay;
  const length = recording.records.at(-1)![0];
  const [parent, playhead] = [useRef<HTMLDivElement>(null), useRef<Playhead | null>(null)];
  const [time, setTime] = useState(0);
  const [isPaused, setPaused] = useState(false);
  const [speed, setSpeed] = useState("1");
  const isPlaying = !isPaused && time < length;

  useEffect(() => {
    const { terminal } = playhead.current = new Playhead(openEmulator(parent.current!, { readOnly: true }), recording);
    return () => terminal.dispose();
  }, [recording]);
  useEffect(() => void playhead.current!.moveTo(time), [time]);
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setInterval(
      () => setTime((time) => Math.min(length, time + Number(speed) * TICK_MS / 1000)),
      TICK_MS,
    );
    return () => clearInterval(timer);
  }, [isPlaying, speed]);

  function toggle(): void {
    if (time >= length) setTime(0);
    setPaused(isPlaying);
  }

  return (
    <div class="pane">
      <div class="toolbar">
        <button type="button" class="small" data-key="p" onClick={toggle}>
          {isPlaying ? words.pause : words.play}
        </button>
        <input
          type="range"
          class="grow"
          aria-label={words.position}
          max={1000}
          value={length ? 1000 * time / length : 1000}
          onInput={({ currentTarget }) => setTime(currentTarget.valueAsNumber / 1000 * length)}
        />
        <span class="meta">{clock(time)}/{clock(length)}</span>
        <Select bare label={words.speed} value={speed} options={SPEEDS.map((n) => [n, `${n}×`])} onChange={setSpeed} />
      </div>
      {recording.isCut && <p class="note">{words.cut}</p>}
      <div class="layers">
        <div class="emulator" ref={parent} tabIndex={0} />
      </div>
    </div>
  );
}

export function Replay({ session: { id } }: TabProps): JSX.Element {
  return (
    <Loaded of={useLoad((signal) => readRecording(id, signal), [id])}>
      {(recording) => recording.records.length ? <Player recording={recording} /> : <Empty title={w.replay.empty} />}
    </Loaded>
  );
}
