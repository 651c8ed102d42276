import { argumentsOf, isCall, type Node } from "../syntax/tree.ts";
import { flowOf, staticTextOf } from "./flow.ts";
import { clientOf } from "./http.ts";
import { memoize } from "./memoize.ts";
import { isModelCall } from "./models.ts";
import { variableOf } from "./variables.ts";

const WRITES =
  /(^|\.)(write(File|TextFile)?(Sync)?|write_(text|bytes)|outputFile|file_put_contents|fwrite|fputs|dump|(save|store|persist|publish|upsert|apply)([A-Z_]\w*)?|update([A-Z_]\w*)?|insert(One|Many|_one|_many)?|wp_(update|insert)_post|put(_object|Object)?|(db|prisma|objects)\.(\w+\.)?create)$/;
const RUNS_SQL = /(^|\.)(execute|exec|query|run|prepare|statement)$/;
/** Writing to these shows the output, or keeps a note of it, and changes nothing. */
const NOT_A_STORE =
  /(^|[._])(res|response|reply|raw|stdout|stderr|wfile|stream|writer|socket|ws|st|getBody|log(ger|s)?|cache|queue|span|usage|metrics|history|memory|state|progress|kwargs)(\.|$)|log|cache|history|message|usage|state|metric/i;

const isWrite = memoize((call: Node): boolean => {
  if (
    call.kind !== "call" ||
    isModelCall(call) ||
    (NOT_A_STORE.test(call.name) && !/(^|\.)(prisma|db)\./.test(call.name))
  )
    return false;
  if (clientOf(call)) return /\.(put|patch)$/.test(call.name);
  const [receiver] = call.kids[0]?.kids ?? [];
  // `dict.update` and `list.insert` only collect.
  if (variableOf(receiver)?.writes.some(({ kids }) => /^(object|list)$/.test(kids[1]?.kind ?? ""))) return false;
  if (WRITES.test(call.name))
    return !/log|cache/i.test(staticTextOf(argumentsOf(call)[0]).slice(0, 60)) || /write$/.test(call.name);
  const statements = [call, receiver, ...(variableOf(receiver)?.writes.map(({ kids }) => kids[1]) ?? [])];
  return (
    RUNS_SQL.test(call.name) &&
    statements.some((one) => /^\s*(update|insert|replace)\s/i.test(staticTextOf(one?.kids[1])))
  );
}, false);

/** Where the output of model calls goes. It ends at the next model call. */
export function outputOf(calls: readonly Node[]): Node[] {
  return flowOf(calls, { endsAt: (node) => isModelCall(node) || isWrite(node) });
}

/** The calls that store that output in a file, a database or another service. */
export function writesOf(output: readonly Node[]): Node[] {
  return output.filter((node) => isWrite(node) && !isCall(node.parent, /log/i));
}
