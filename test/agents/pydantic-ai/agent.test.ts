import { testAgent } from "../matrix.ts";

testAgent("pydantic-ai");
