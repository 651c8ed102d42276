import { bundled } from "../support/bundled.ts";
import { drillsTwins } from "./examples.ts";
import { NODE } from "./support.ts";

const example = async (name) => [...NODE, await bundled(`examples/typescript/${name}`)];

drillsTwins("the AI SDK agent", await example("sales-agent.ts"), await example("sales-agent-checked.ts"));
