import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../support/cli.ts";
import { drillsTwins } from "./examples.ts";

const TSX = pathToFileURL(join(ROOT, "node_modules/tsx/dist/loader.mjs"));
const run = (name) => [process.execPath, `--import=${TSX}`, join(ROOT, "examples/typescript", name)];

drillsTwins("the AI SDK agent", run("sales-agent.ts"), run("sales-agent-checked.ts"));
