import { describe } from "vitest";
import { crashSuite } from "./crash-suite.ts";
import { newLedger } from "./support.ts";

describe("changes on SQLite", { timeout: 240_000 }, () => crashSuite(newLedger));
