import { testAgent } from "../matrix.ts";

testAgent("ai-sdk");
