import { testAgent } from "../matrix.ts";

testAgent("mastra");
