// Writes dist/codemonkey, the packed file: a shell script followed by an archive of Deno and the program. Building it
// needs only the npm packages.
import { join } from "node:path";
import { writePackedFile } from "./packed_file.ts";
import { ROOT } from "./stage.ts";

const output = join(ROOT, "dist/codemonkey");
await writePackedFile(output, { withDeno: true });
console.log(`dist/codemonkey: ${(Deno.statSync(output).size / 1e6).toFixed(1)} MB`);
