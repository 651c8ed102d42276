import { join } from "node:path";
import { ROOT, TSX } from "../support/cli.ts";
import { drillsTwins } from "./examples.ts";

const run = (name) => [process.execPath, TSX, join(ROOT, "examples/typescript", name)];

drillsTwins("the AI SDK agent", run("sales-agent.ts"), run("sales-agent-checked.ts"));
