// Declares the tests of all the files that the arguments name, so that they share one process and its compiled code.
import { pathToFileURL } from "node:url";

for (const file of Deno.args) await import(pathToFileURL(file).href);
