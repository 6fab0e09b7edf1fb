/** In hex. Node's module takes 20 ms to load, so that is left until there is something to hash. */
export function sha256(text: string): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest("hex");
}
