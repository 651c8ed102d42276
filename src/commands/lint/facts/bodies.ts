import { ancestors, closest, contains, isCall, isTested, keyOf, type Node, within } from "../syntax/tree.ts";
import { flowOf } from "./flow.ts";
import { valuesOf } from "./values.ts";

// What the code does with a parsed body may keep an error's body from going further, with no look at the status.

const PARSES = /(^|\.)(json|loads|json_decode|JSON\.parse)$/;
/** These throw on an error page, which is seldom well-formed XML. */
const PARSES_XML = /(^|\.)(fromstring|parseString|simplexml_load_string)$|^xmltodict\.parse$/;
const READS_BYTES = /^(arrayBuffer|blob|bytes|buffer|content|a?read|a?iter_(bytes|content|raw))$/;
const MAKES_TEXT = /(^|\.)(decode|toString|str|loads|BeautifulSoup)$/;
const FAILURE = /\b(error|fail(s|ed|ure)?|unable|could ?n[o']t|cannot|invalid|unexpected)\b/i;

function tellsFailure({ kind, name }: Node): boolean {
  return kind === "throw" || (kind === "field" && name === "error") || (kind === "text" && FAILURE.test(name));
}

/** The look-up of a key in the value, as `value.key`, `value[key]` or `value.get("key")`. */
function lookUpIn(value: Node): Node | undefined {
  const { parent } = value;
  if (!parent || parent.kids[0] !== value || !/^(member|index)$/.test(parent.kind)) return undefined;
  const call = parent.parent;
  if (call?.kind !== "call" || call.kids[0] !== parent) return parent;
  return keyOf(call) === undefined ? undefined : call;
}

/** The parsed bodies in a flow, and the parts that are looked up in them, wherever each is held. */
function bodiesIn(flow: readonly Node[]): { wholes: Node[]; lookUps: Node[] } {
  const wholes = flowOf(
    flow.filter((node) => isCall(node, PARSES)),
    { exact: true },
  );
  return { wholes, lookUps: wholes.flatMap((whole) => lookUpIn(whole) ?? []) };
}

/** What may run when a test goes one way or the other: the branches, and the statement that ends its block. */
function outcomesOf(test: Node): Node[] {
  const branch = closest(test, "if");
  const last = branch?.parent?.kind === "block" ? branch.parent.kids.at(-1) : undefined;
  const leaves = within(branch).some(({ kind }) => kind === "return");
  return [...(branch?.kids.slice(1) ?? []), ...(leaves && last ? [last] : [])].flatMap(within);
}

/** Whether using the part raises an error when the body lacks it. */
function raisesIfMissing(lookUp: Node): boolean {
  const isGuarded = (use: Node): boolean =>
    ancestors(use).some(
      (above) =>
        (above.kind === "if" &&
          contains(above, use) &&
          within(above.kids[0]).some((one) => one !== lookUp && one.name === keyOf(lookUp))) ||
        isCall(above, /^(isset|empty)$/),
    );
  const hasDefault = ({ parent }: Node): boolean => parent?.kind === "op" && /^(\?\?|\|\||or)$/.test(parent.name);
  if (lookUp.module.family !== "js" && lookUp.kind !== "call") {
    const chain = ancestors(lookUp).find(({ parent }) => !/^(member|index)$/.test(parent?.kind ?? ""));
    const isExcused =
      lookUp.module.family === "php" && (hasDefault(lookUp) || (chain !== undefined && hasDefault(chain)));
    return !isExcused && !isGuarded(lookUp);
  }
  if (lookUp.kind === "call" && lookUp.kids.length > 2) return false;
  return flowOf([lookUp], { exact: true, endsAt: ({ kind }) => kind === "op" }).some(
    (use) => use.kind !== "op" && isTakenApart(use) && !isGuarded(use),
  );
}

function isTakenApart(value: Node): boolean {
  const { parent } = value;
  return parent?.kids[0] === value && /^(member|index|slice|element)$/.test(parent.kind) && parent.type !== "optional";
}

/** Whether the body is only read as bytes. What takes them for a picture, a film or a PDF would reject an error page. */
function staysBinary(responses: readonly Node[]): boolean {
  const reads = flowOf(responses, { exact: true }).flatMap(({ parent }) => (parent?.kind === "member" ? [parent] : []));
  const bytes = reads.filter(({ name }) => READS_BYTES.test(name));
  if (bytes.length === 0 || reads.some(({ name }) => /^(text|json)$/.test(name))) return false;
  // Any other call may be the parser, so what comes out of it is no longer the body.
  const keepsBytes = /(^|\.)(Buffer\.from|Uint8Array|bytes|join|strip)$/;
  const endsAt = (node: Node): boolean =>
    node.kind === "call" && !bytes.includes(node.kids[0] ?? node) && !keepsBytes.test(node.name);
  const isInText = ({ kind, name }: Node): boolean => kind === "text" || (kind === "op" && name === "%");
  const decodes = (node: Node): boolean => isCall(node, MAKES_TEXT) && !/^(base64|hex)/.test(node.kids[1]?.name ?? "");
  return !flowOf(bytes, { endsAt }).some((node) => isInText(node) || decodes(node));
}

/**
 * `refused`: the code tests what the body holds, and reports a failure. `hindered`: it tests that and does something
 * milder, or it would crash on the body of an error.
 */
export function fateOfErrorBody(responses: readonly Node[], flow: readonly Node[]): "refused" | "hindered" | "passed" {
  const { wholes, lookUps } = bodiesIn(flow);
  const parts = flowOf(lookUps, { exact: true });
  const asksForKey = ({ parent }: Node): boolean =>
    (parent?.kind === "op" && /^((not )?in|instanceof)$/.test(parent.name)) ||
    isCall(parent, /(isArray|isinstance|array_key_exists)$/);
  const tests = [...parts, ...wholes.filter(asksForKey)].filter(isTested);
  const outcomes = tests.flatMap(outcomesOf);
  if (outcomes.some(tellsFailure)) return "refused";
  const saysSo = outcomes.some(
    ({ kind, kids }) =>
      kind === "return" && kids.flatMap(valuesOf).some((one) => one.kind === "text" && /\w \w/.test(one.name)),
  );
  // With `if "hits" in body: best = body`, a body that fails the test is passed over.
  const isPassedOver = tests.filter(asksForKey).some((test) => {
    const [, then, otherwise] = closest(test, "if")?.kids ?? [];
    return !otherwise && wholes.some((whole) => contains(then, whole));
  });
  // An error's body is no list.
  const isWalked = wholes.some(
    ({ parent }) =>
      parent?.module.family === "js" &&
      (parent.kind === "element" || /^(map|filter|slice|forEach|find|reduce)$/.test(parent.name)),
  );
  const isXml = flow.some((node) => isCall(node, PARSES_XML));
  const wouldCrash = isWalked || isXml || lookUps.some(raisesIfMissing) || staysBinary(responses);
  return saysSo || isPassedOver || wouldCrash ? "hindered" : "passed";
}
