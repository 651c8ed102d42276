import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

/** The interpreter that has the packages of test/requirements.txt. */
export const PYTHON = join(ROOT, ".venv/bin/python");

/** With this, any Python imports the checkout's package, which runs dist/ with the `node` on the PATH. */
export const PYTHONPATH = join(ROOT, "python/src");

if (!existsSync(PYTHON)) throw new Error(`${PYTHON} is missing. Run scripts/install-test-tools.sh.`);
