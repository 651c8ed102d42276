import { realpathSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { fileTarget } from "../../src/changes.ts";
import { newLedger } from "../changes/support.ts";
import { folderWith } from "../support/cli.ts";
import { storedLedgerSuite } from "./ledger-suite.ts";

describe("on SQLite, a stored ledger", () => storedLedgerSuite(newLedger));

it("looks for a folder's changes under the name that they were stored with", () => {
  const root = folderWith();
  expect(fileTarget(`${root}/`).name).toBe(`files:${realpathSync(root)}`);
});
