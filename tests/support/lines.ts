/** Yields a stream's lines. It loads no module of Node's, which would make a stand-in agent start half as fast. */
export async function* linesOf(stream: ReadableStream<Uint8Array>) {
  let partial = "";
  for await (const text of stream.pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop();
    yield* lines;
  }
}
