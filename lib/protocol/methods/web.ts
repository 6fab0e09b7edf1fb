// The methods that pair browsers with the web app, and cut them off.
import * as v from "valibot";
import { method, typed } from "../method.ts";
import { text } from "../params.ts";
import type { WebDevice } from "../web.ts";

export const webMethods = {
  webLink: method({
    summary: "Start the web app, and make a link that pairs one browser within five minutes",
    params: v.object({
      readOnly: v.optional(v.boolean()),
      name: v.optional(v.pipe(text, v.regex(/^[^\p{C}]{1,60}$/u), v.description("The device's name in the audit log"))),
      local: v.optional(v.pipe(v.boolean(), v.description("Link to the loopback address even if web.origin is set"))),
    }),
    result: typed<{ url: string; expiresAt: string; listensOn: string }>(),
    access: "person",
    reads: false,
    commands: ["web"],
  }),
  /** It names no `commands`, because the policy would then take a bare `web`, which pairs, for a request for help. */
  webDevices: method({
    summary: "List the browsers that are paired with the web app",
    params: v.object({}),
    result: typed<WebDevice[]>(),
    access: "person",
    reads: true,
    nameInRefusal: () => "web devices",
  }),
  webRevoke: method({
    summary: "Cut a paired browser off at once",
    params: v.object({ device: v.pipe(text, v.description("A device's id, or its name if no other has it")) }),
    result: typed<WebDevice>(),
    access: "person",
    reads: false,
    commands: ["web revoke"],
  }),
};
