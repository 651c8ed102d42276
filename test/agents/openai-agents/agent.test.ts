import { testAgent } from "../matrix.ts";

testAgent("openai-agents");
