import { testAgent } from "../matrix.ts";

testAgent("google-adk");
