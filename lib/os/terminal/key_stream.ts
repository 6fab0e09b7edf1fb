import type { ReadStream } from "node:tty";

/**
 * Opens a terminal to read what is typed. Unlike `Descriptor`, the stream waits in the event loop. On a busy machine,
 * waking a second thread for each key would double the time of its echo.
 */
export function openKeyStream(path: string): ReadStream {
  // These modules take a while to load, and most sessions are never attached to.
  const [fs, tty] = [process.getBuiltinModule("node:fs"), process.getBuiltinModule("node:tty")];
  const { O_NOCTTY, O_NONBLOCK, O_RDONLY } = fs.constants;
  const fd = fs.openSync(path, O_RDONLY | O_NOCTTY | O_NONBLOCK);
  const stream = new tty.ReadStream(fd);
  // Where it can, the stream opens the terminal again, and then it never closes the descriptor that it was given.
  if ((stream as unknown as { _handle: { fd: number } })._handle.fd !== fd) fs.closeSync(fd);
  return stream;
}
