import { describe } from "vitest";
import { onceBetweenProcesses } from "./once-suite.ts";

describe("once, on the SQLite file that it makes by default", () => onceBetweenProcesses(async () => ({})));
