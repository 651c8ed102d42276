import { testAgent } from "../matrix.ts";

testAgent("llamaindex");
