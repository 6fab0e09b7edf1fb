// The ACP SDK builds over 200 zod schemas as it loads, and a session uses few of them. This rewrites the SDK's generated
// file so that each schema, and each variant of the large unions, is built at its first use.
import type { Plugin } from "esbuild";

const SCHEMA_FILE = /@agentclientprotocol\/sdk\/dist\/v1\/schema\/zod\.gen\.js$/;
const DECLARATION = /^export const (z[A-Z]\w*) = (.*?);$/gms;
const SCHEMA_NAME = /\bz[A-Z]\w*/g;
/** The unions that nearly every message meets, each with the field that tells its variants apart. */
const TAGGED_UNIONS: Record<string, string> = {
  zSessionUpdate: "sessionUpdate",
  zContentBlock: "type",
  zToolCallContent: "type",
};
const VARIANT = /(z[A-Z]\w*\.and\(z\.object\(\{\s*\w+: z\.literal\(("\w+")\),\s*\}\)\)),/g;

const HELPERS = `
const once = (build) => { let schema; return () => schema ??= build(); };
const standIn = (get) => new Proxy({}, { get: (_, method) => get()[method]?.bind?.(get()) });
const tagged = (field, variants) => {
  const byTag = new Map(variants.map(([tag, build]) => [tag, once(build)]));
  const union = once(() => z.union([...byTag.values()].map((get) => get())));
  return z.unknown().transform((value, context) => {
    const matched = byTag.get(value?.[field])?.().safeParse(value);
    const result = matched?.success ? matched : union().safeParse(value);
    if (!result.success) context.issues.push(...result.error.issues);
    return result.data;
  });
};
`;

/** Makes a union try the variant that a value names. A value that fails gets the whole union, and so the same error. */
function withLazyVariants(name: string, definition: string): string {
  const variants = Array.from(definition.matchAll(VARIANT), ([, schema, tag]) => `[${tag}, () => ${schema}]`);
  if (!/^z\.union\(\[\s*\]\)$/.test(definition.replace(VARIANT, ""))) {
    throw new Error(`The ACP SDK's ${name} is no longer a union of tagged variants`);
  }
  return `tagged("${TAGGED_UNIONS[name]}", [${variants.join(", ")}])`;
}

function withLazySchemas(source: string): string {
  return HELPERS + source.replace(DECLARATION, (_, name: string, definition: string) => {
    // Schemas inspect each other's classes, so they get the real ones. Only the SDK's other files get a stand-in.
    const schema = name in TAGGED_UNIONS ? withLazyVariants(name, definition) : definition;
    const build = schema.replace(SCHEMA_NAME, "get_$&()");
    return `const get_${name} = once(() => ${build});\nexport const ${name} = /* @__PURE__ */ standIn(get_${name});`;
  });
}

export const lazyAcpSchemas: Plugin = {
  name: "lazy-acp-schemas",
  setup: (build) =>
    build.onLoad({ filter: SCHEMA_FILE }, ({ path }) => ({ contents: withLazySchemas(Deno.readTextFileSync(path)) })),
};
