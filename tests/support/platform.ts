/**
 * `deno task test` runs on Linux and macOS. A test or an assertion that needs Linux, for /proc, namespaces or anything
 * else, says so with this, as in `{ ignore: !IS_LINUX }`.
 */
export const IS_LINUX = Deno.build.os === "linux";
