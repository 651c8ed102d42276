import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("../cases/", import.meta.url);

/** The exchanges in test/cases. */
export const CASES = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".json"))
  .map((name) => JSON.parse(readFileSync(new URL(name, FOLDER), "utf8")));
