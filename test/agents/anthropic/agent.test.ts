import { testAgent } from "../matrix.ts";

testAgent("anthropic");
