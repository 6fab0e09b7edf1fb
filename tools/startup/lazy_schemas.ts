// The ACP SDK builds over 200 zod schemas as it loads, and a session uses few of them. This rewrites the SDK's generated
// file so that each schema is built at its first use.
import type { Plugin } from "esbuild";

const SCHEMA_FILE = /@agentclientprotocol\/sdk\/dist\/v1\/schema\/zod\.gen\.js$/;
const DECLARATION = /^export const (z[A-Z]\w*) = (.*?);$/gms;
const SCHEMA_NAME = /\bz[A-Z]\w*/g;

const HELPERS = `
const once = (build) => { let schema; return () => schema ??= build(); };
const standIn = (get) => new Proxy({}, { get: (_, method) => get()[method]?.bind?.(get()) });
`;

function withLazySchemas(source: string): string {
  return HELPERS + source.replace(DECLARATION, (_, name: string, definition: string) => {
    // Schemas inspect each other's classes, so they get the real ones. Only the SDK's other files get a stand-in.
    const build = definition.replace(SCHEMA_NAME, "get_$&()");
    return `const get_${name} = once(() => ${build});\nexport const ${name} = /* @__PURE__ */ standIn(get_${name});`;
  });
}

export const lazyAcpSchemas: Plugin = {
  name: "lazy-acp-schemas",
  setup: (build) =>
    build.onLoad({ filter: SCHEMA_FILE }, ({ path }) => ({ contents: withLazySchemas(Deno.readTextFileSync(path)) })),
};
