// Writes suite.schema.json. Run it after changing the format of a suite: a test fails until then.
import { writeFileSync } from "node:fs";
import { suiteJsonSchema } from "../src/commands/test/format/suite.ts";

writeFileSync(new URL("../suite.schema.json", import.meta.url), `${JSON.stringify(suiteJsonSchema(), null, 2)}\n`);
