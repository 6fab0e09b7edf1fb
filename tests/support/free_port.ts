/** Returns a loopback port that nothing listens on, for a program that cannot pick one itself. */
export function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}
