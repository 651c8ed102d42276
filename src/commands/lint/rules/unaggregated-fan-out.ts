import { ingredientsOf } from "../facts/flow.ts";
import { isRetry, type Loop, modelLoopsOf } from "../facts/loops.ts";
import { leadsToModel } from "../facts/models.ts";
import { variableOf } from "../facts/variables.ts";
import { outputOf, writesOf } from "../facts/writes.ts";
import { argumentsOf, contains, type Node, within } from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

const COMPARES =
  /compar|consisten|reconcil|agree|aggregat|consensus|conflict|unif(y|orm)|harmoni|vote|^(set|Counter|array_unique)$|\.unique$/i;

/** Whether each turn takes an item of its own, as against a turn of a conversation or another try. */
function fansOut(loop: Loop): boolean {
  const { at, collection, work } = loop;
  if (isRetry(loop)) return false;
  if (collection && collection.name !== "range") return true;
  const counters = within(at.kids[0]).map(variableOf).filter(Boolean);
  const inputs = ingredientsOf(work.flatMap(argumentsOf), (node) => !contains(at, node));
  return inputs.some(({ kind, kids }) => kind === "index" && counters.includes(variableOf(kids[1])));
}

/** Whether the calls are given what a model wrote outside the loop, such as an agreed wording. */
function sharesAnswer({ at, collection, work }: Loop): boolean {
  const isAnswer = (node: Node): boolean => node.kind === "call" && !contains(at, node) && leadsToModel(node);
  return ingredientsOf(
    work.flatMap(argumentsOf),
    (node) => node === collection || node.kind === "param" || leadsToModel(node),
  ).some(isAnswer);
}

function isCompared({ at }: Loop, output: readonly Node[]): boolean {
  return output.some(({ parent }) => {
    if (parent?.kind === "op")
      return /^[!=]==?$/.test(parent.name) && parent.kids.every(({ kind }) => kind !== "text" && kind !== "literal");
    if (parent?.kind !== "call") return false;
    return (
      COMPARES.test(parent.name) || (leadsToModel(parent) && parent.module === at.module && parent.order > at.last)
    );
  });
}

export const unaggregatedFanOut: CodeRule = {
  id: "unaggregated-fan-out",
  severity: "warning",
  description: "The outputs of independent model calls are written with nothing comparing them.",
  why: "Each call sees only its own item, so outputs that should agree do not.",
  fix: "Collect the outputs and compare them before writing any, or settle the shared wording in one call first.",
  find(program) {
    return modelLoopsOf(program).flatMap((loop) => {
      if (!fansOut(loop)) return [];
      const output = outputOf(loop.work);
      if (writesOf(output).length === 0 || isCompared(loop, output) || sharesAnswer(loop)) return [];
      const message =
        "Each item gets a model call of its own, and the outputs are written with nothing comparing them.";
      return [{ at: loop.at, message }];
    });
  },
};
