/** Reads a whole stream. Returns null as soon as it turns out to be longer than `maxBytes`. */
export async function readUpTo(
  stream: ReadableStream<Uint8Array<ArrayBuffer>> | null,
  maxBytes: number,
  onData?: () => void,
): Promise<Uint8Array<ArrayBuffer> | null> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    onData?.();
    if ((size += chunk.length) > maxBytes) return null;
    chunks.push(chunk);
  }
  return await new Blob(chunks).bytes();
}
