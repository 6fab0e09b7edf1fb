// Web streams over Node's. In Node 20, the streams that `toWeb` returns can throw an uncaught error once cancelled.
import type { Readable, Writable } from "node:stream";

export function webReadable(stream: Readable): ReadableStream<Uint8Array> {
  const chunks = stream[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void stream.destroy(),
  });
}

export function webWritable(stream: Writable): WritableStream<Uint8Array> {
  // The write that fails reports the error. Without a listener, it would also end the process.
  stream.on("error", () => {});
  return new WritableStream({
    write: (bytes) =>
      new Promise((resolve, reject) => stream.write(bytes, (error) => error ? reject(error) : resolve())),
    close: () => void stream.end(),
    abort: () => void stream.destroy(),
  });
}
