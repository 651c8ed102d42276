import { hasCeiling, mayBeBounded, waitsEachTurn } from "../facts/ceilings.ts";
import { type Loop, modelLoopsOf } from "../facts/loops.ts";
import { isFarFromModel } from "../facts/models.ts";
import { contains } from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

export const unboundedModelCalls: CodeRule = {
  id: "unbounded-model-calls",
  severity: "warning",
  description: "A model is called in a loop that has no ceiling.",
  why: "One large input, or a model that never stops asking for tools, makes hundreds of calls.",
  fix: "Count the calls and stop at a limit, or cap the list. In JavaScript, a Budget does the counting.",
  find(program) {
    const loops = modelLoopsOf(program).filter((loop) => !hasCeiling(loop) && !waitsEachTurn(loop));
    // A function that calls itself for each item of a list has one fault, which is the loop.
    const isPartOfLoop = ({ at, collection }: Loop): boolean =>
      at.kind === "call" && !collection && loops.some((other) => other.collection && contains(other.body, at));
    return loops
      .filter((loop) => !isPartOfLoop(loop))
      .map((loop) => {
        const { at, collection } = loop;
        const isUnsure = mayBeBounded(loop) || isFarFromModel(loop.work);
        if (collection)
          return { at, isUnsure, message: "This calls a model for every item, and nothing limits how many there are." };
        const what = at.kind === "loop" ? "loop" : "recursion";
        return { at, isUnsure, message: `This ${what} calls a model, and nothing limits how often.` };
      });
  },
};
