import { z } from "zod";
import { suiteSchema } from "../../verify/scenarios/format/suite.ts";
import type { LoadedSuite } from "../../verify/scenarios/plan.ts";
import { YamlFile } from "./yaml-file.ts";

export const SUITE_NAME = /\.failloud\.ya?ml$/;

/** A replay must not ask for the environment variables that only the real model needs. */
const REAL_ONLY = ["model.url", "model.key", "model.headers"];

export function loadSuite(file: string, record: boolean): LoadedSuite {
  const { recording } = new YamlFile(file).parse(z.looseObject({}), process.env, ["model"]);
  const ignored = recording && !record ? REAL_ONLY : [];
  return { ...new YamlFile(file).parse(suiteSchema(record), process.env, ignored), file };
}
