import { testAgent } from "../matrix.ts";

testAgent("smolagents");
