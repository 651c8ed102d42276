import { z } from "zod";
import { type LoadedSuite, suiteSchema } from "../../commands/test/index.ts";
import { asObject } from "../../core/index.ts";
import { YamlFile } from "./yaml-file.ts";

export const SUITE_NAME = /\.failloud\.ya?ml$/;

/** A replay must not ask for the environment variables that only the real model needs. */
const REAL_ONLY = ["model.url", "model.key", "model.headers"];

export function loadSuite(file: string, record: boolean): LoadedSuite {
  // A first reading, since `parse` alters its document. It also places mistakes in the YAML that `peek` cannot.
  const { recording } = new YamlFile(file).parse(z.looseObject({}), process.env, ["model"]);
  const ignored = recording && !record ? REAL_ONLY : [];
  const yaml = new YamlFile(file);
  refuseEmptyExpectations(yaml);
  return { ...yaml.parse(suiteSchema(record), process.env, ignored), file };
}

/** Any other key with no value counts as left out. One of these would pass with nothing checked. */
function refuseEmptyExpectations(yaml: YamlFile): void {
  for (const [index, scenario] of [yaml.peek("scenarios")].flat().entries()) {
    const empty = Object.entries(asObject(asObject(scenario).expect)).find(([, value]) => value === null);
    if (!empty) continue;
    const fix = "Quote text that starts with #, or remove the key.";
    throw yaml.errorAt(["scenarios", index, "expect", empty[0]], `It has no value, so it would check nothing. ${fix}`);
  }
}
