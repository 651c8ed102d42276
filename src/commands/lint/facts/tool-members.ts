import { addTo } from "../../../core/index.ts";
import { isCall, kidsOf, type Node, pathOf, snakeCase, within } from "../syntax/tree.ts";
import { CONSTRUCTORS } from "./calls.ts";
import { memoize } from "./memoize.ts";
import { resultsOf, valuesOf, withBases } from "./values.ts";

/** `description` for `getToolDescription`, `_description` and `DESCRIPTION`. */
function plainKey(name: string): string {
  return snakeCase(name).replace(/^_*((get|to|as)_)?(tool_)?/, "");
}

/** What a constructor sets on `this`, or hands to its base by name. */
function setBy(maker: Node): [string, Node | undefined][] {
  return within(maker).flatMap((node): [string, Node | undefined][] => {
    const [target, value] = node.kids;
    if (node.kind === "assign" && pathOf(target) === `this.${target?.name}`) return [[target?.name ?? "", value]];
    const handed = isCall(node, /^(super|parent)\b/) ? [node, ...kidsOf(node, "object")] : [];
    return handed.flatMap((holder) => kidsOf(holder, "field")).map(({ name, kids }) => [name, kids[0]]);
  });
}

const ownMembers = memoize((holder: Node) => {
  const members = new Map<string, Node[]>();
  for (const member of holder.kids) {
    if (member.kind !== "field" && member.kind !== "function") continue;
    const own: [string, Node | undefined] = [member.name, member.kind === "field" ? member.kids[0] : member];
    for (const [name, value] of CONSTRUCTORS.includes(member.name) ? setBy(member) : [own]) {
      if (value) addTo(members, plainKey(name), value);
    }
  }
  return members;
}, new Map<string, Node[]>());

/** What an object, or a class or the nearest of its bases, says under a key: in a field, or by what a method returns. */
export function statedBy(holder: Node, key: RegExp): Node[] {
  const stated = (one: Node): Node[] =>
    [...ownMembers(one)]
      .flatMap(([name, values]) => (key.test(name) ? values : []))
      .flatMap((value) => (valuesOf(value)[0]?.kind === "function" ? valuesOf(value).flatMap(resultsOf) : [value]));
  return (holder.kind === "class" ? withBases(holder) : [holder]).map(stated).find(({ length }) => length > 0) ?? [];
}
