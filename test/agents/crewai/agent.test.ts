import { testAgent } from "../matrix.ts";

testAgent("crewai");
