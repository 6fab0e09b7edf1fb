// The ACP SDK builds over 200 zod schemas as it loads, and a session uses few of them. This rewrites the SDK's generated
// file so that each schema is built at its first use, and so that an update is checked only against its own kind.
import type { Plugin } from "esbuild";

const SCHEMA_FILE = /@agentclientprotocol\/sdk\/dist\/v1\/schema\/zod\.gen\.js$/;
const DECLARATION = /^export const (z[A-Z]\w*) = (.*?);$/gms;
const SCHEMA_NAME = /\bz[A-Z]\w*/g;
const UPDATE_UNION = /^(export const zSessionUpdate = )z\.union\(\[$(.*?)^\]\);$/ms;
const UPDATE_KIND = /(z\w+\.and\(z\.object\(\{\s*sessionUpdate: z\.literal\(("\w+")\),\s*\}\)\)),/g;

const HELPERS = `
const once = (build) => { let schema; return () => schema ??= build(); };
const standIn = (get) => new Proxy({}, { get: (_, method) => get()[method]?.bind?.(get()) });
const byKind = (kinds) => z.unknown().transform((update, context) => {
  const { success, data, error } = (kinds.get(update?.sessionUpdate)?.() ?? z.never()).safeParse(update);
  if (!success) context.issues.push(...error.issues);
  return data;
});
`;

/** The SDK's union builds the schemas of all kinds of update, and tries them in turn on each piece of an answer. */
function withUpdatesByKind(source: string): string {
  const [, declaration, kinds = ""] = UPDATE_UNION.exec(source) ?? [];
  if (!declaration || kinds.replace(UPDATE_KIND, "").trim()) {
    throw new Error("The ACP SDK's zSessionUpdate has another form. Adapt tools/startup/lazy_schemas.ts to it.");
  }
  const entries = kinds.replace(UPDATE_KIND, "[$2, once(() => $1)],");
  return source.replace(UPDATE_UNION, () => `${declaration}byKind(new Map([${entries}]));`);
}

function withLazySchemas(source: string): string {
  return HELPERS + withUpdatesByKind(source).replace(DECLARATION, (_, name: string, definition: string) => {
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
