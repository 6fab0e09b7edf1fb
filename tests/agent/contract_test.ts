import { findAdapter } from "../../adapters/registry.ts";
import { PROTOCOLS } from "../../lib/config/builtin.ts";
import { runContract } from "../support/contract.ts";
import { withModel } from "./fixture.ts";

const { native } = findAdapter("builtin", { hasCommand: false, isLine: false }).modes;

for (const protocol of PROTOCOLS) {
  Deno.test(`the contract holds for builtin over the ${protocol} protocol`, (t) =>
    runContract(t, "builtin", "native", native, () => withModel({ protocol })));
}
