import { isCall, type Node, within } from "../syntax/tree.ts";

/** Whether the node is the `choices` of a model's reply, with a text that the source itself gives. */
export function isWrittenReply(node: Node): boolean {
  const isFixed = ({ name, kids }: Node): boolean =>
    name === "content" && kids[0]?.kind === "text" && kids[0].kids.length === 0 && kids[0].name !== "";
  return node.kind === "field" && node.name === "choices" && within(node).some(isFixed);
}

/** Whether the node may give a response the status of a failure. */
export function setsStatus({ kind, name, parent }: Node): boolean {
  return (
    (kind === "literal" && /^[45]\d\d$/.test(name)) ||
    /HTTP\/\S+ [45]|HTTP_[45A-Z]|BAD_GATEWAY|SERVER_ERROR|UNAVAILABLE|ServerError/.test(name) ||
    (kind === "member" && /^(status(_?code)?|code)$/i.test(name) && !isCall(parent, /status$/i))
  );
}
