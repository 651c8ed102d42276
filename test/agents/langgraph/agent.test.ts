import { testAgent } from "../matrix.ts";

testAgent("langgraph");
