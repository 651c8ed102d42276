import { hostOf } from "../facts/calls.ts";
import { ingredientsOf } from "../facts/flow.ts";
import { isRetry, type Loop, modelLoopsOf } from "../facts/loops.ts";
import { isModelCall, leadsToModel } from "../facts/models.ts";
import { outputOf, writesOf } from "../facts/writes.ts";
import type { Program } from "../syntax/tree.ts";
import { argumentsOf, contains, type Node } from "../syntax/tree.ts";
import type { Check, Found } from "./found.ts";

const COMPARES =
  /compar|consisten|reconcil|agree|aggregat|consensus|conflict|unif(y|orm)|harmoni|vote|(^|\.)(Set|set|Counter|array_unique|unique)$/;

/** Whether the calls share something that a model wrote before the loop, such as an agreed wording. */
function sharesAnswer({ body, collection, work }: Loop): boolean {
  const inputs = ingredientsOf(work.flatMap(argumentsOf), (node) => node === collection);
  return inputs.some((node) => node !== collection && !contains(body, node) && isModelCall(node) && !isOwn(node, work));
}

function isOwn(call: Node, work: readonly Node[]): boolean {
  return work.includes(call);
}

function isCompared({ body }: Loop, output: readonly Node[]): boolean {
  const isCompare = (node: Node | undefined): boolean =>
    node?.kind === "call" && (COMPARES.test(node.name) || COMPARES.test(node.name.toLowerCase()));
  return output.some(
    (node) =>
      isCompare(node.parent) ||
      (node.parent?.kind === "call" &&
        leadsToModel(node.parent) &&
        !contains(body, node) &&
        hostOf(node) === hostOf(body)),
  );
}

export const unaggregatedFanOut: Check = {
  id: "unaggregated-fan-out",
  severity: "warning",
  summary: "The outputs of independent model calls are written with nothing comparing them.",
  why: "Each call sees only its own item, so outputs that should agree do not.",
  fix: "Collect the outputs and compare them before writing any, or settle the shared wording in one call first.",
  find(program: Program): Found[] {
    return modelLoopsOf(program).flatMap((loop) => {
      if (
        !loop.collection ||
        isRetry(loop) ||
        (/^range$/.test(loop.collection.name) && !/len|count/.test(loop.collection.kids.at(-1)?.name ?? ""))
      )
        return [];
      const output = loop.work.flatMap(outputOf);
      if (writesOf(output).length === 0 || isCompared(loop, output) || sharesAnswer(loop)) return [];
      return [
        {
          at: loop.at,
          message: "Each item gets a model call of its own, and the outputs are written with nothing comparing them.",
        },
      ];
    });
  },
};
