/** In hex. Node's module takes 20 ms to load, so that is left until there is something to hash. */
export function sha256(data: string | Uint8Array): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(data).digest("hex");
}
