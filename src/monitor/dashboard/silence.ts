import { stringify } from "yaml";
import { allFindings, type Finding } from "../../core/index.ts";
import { type GuardSettings, settingsFor } from "../../guard/index.ts";
import { contractFor, type ToolSettings } from "../../judge/index.ts";
import type { StoredCall } from "../../ledger/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import { displayName } from "../names.ts";
import { name } from "./parts.ts";

interface Silence {
  /** When it is the right one. */
  title: Markup;
  /** What else it lets through. Or, with no `config`, what to do instead. */
  effect: Markup;
  config?: object;
}

/** For each finding of a call, the narrowest config that would have kept it quiet. */
export function silenceSection(call: StoredCall, settings: GuardSettings): Markup {
  const findings = new Map(allFindings(call).map((finding) => [`${finding.rule} ${finding.tool}`, finding]));
  if (findings.size === 0) return markup``;
  const caller = configurableCaller(call, settings);
  const whose = caller === undefined ? markup`every caller` : markup`${name(caller)} alone`;
  const items = [...findings.values()].map((finding) => {
    const { title, effect, config } = silenceOf(finding, settingsFor(settings, caller));
    const lines = config && stringify(caller === undefined ? config : { callers: { [caller]: config } });
    return markup`<details><summary>${title}</summary>${lines && markup`<pre>${lines}</pre>`}<p>${effect}${lines && markup` It holds for ${whose}.`}</p></details>`;
  });
  const underRun =
    caller !== undefined &&
    call.run !== undefined &&
    markup` <code>failloud run</code> reads no <code>callers</code>, so for its calls put what is under the name at the top level.`;
  return markup`<h2 id="silence">If this is a false alarm</h2><div class="panel silence">${items}</div>
<p class="note">Merge the lines into failloud.yaml. A running <code>serve</code> takes them on at SIGHUP.${underRun}</p>`;
}

/** Only `serve` reads `callers`, and once one of them has tokens, it takes no entry without. */
function configurableCaller({ caller, api }: StoredCall, { callers = {} }: GuardSettings): string | undefined {
  if (!caller || api === "mcp" || !isExact(caller)) return undefined;
  return Object.hasOwn(callers, caller) || !Object.values(callers).some(({ hasTokens }) => hasTokens)
    ? caller
    : undefined;
}

function silenceOf(finding: Finding, settings: GuardSettings): Silence {
  const { rule, tool } = finding;
  const title = markup`${name(rule)} was wrong${tool && markup` about ${name(tool)}`}`;
  const off = { rules: { [rule]: "off" } };
  if (tool === undefined) {
    return rule === "runaway-loop"
      ? { title, effect: markup`The run spent its <code>budget</code>, which no rule's level changes. Raise it.` }
      : { title, effect: markup`This finding names no tool, so the whole rule is turned off.`, config: off };
  }
  // A model chooses the name, and with a `*` it would be a pattern that silences other tools.
  if (tool.includes("*") || !isExact(tool))
    return { title, effect: markup`The config cannot name this tool alone. Give it a short, plain name.` };
  if (rule === "tool-failure") return goodResult(finding, tool, settings);
  const effect = markup`The rule says no more about this tool. Other tools and other rules stay as they are.`;
  return { title, effect, config: { tools: { [tool]: off } } };
}

/** To turn `tool-failure` off would not do: the result would still count as failed, and its answers be stopped. */
function goodResult({ kind, message }: Finding, tool: string, { tools = {} }: GuardSettings): Silence {
  const contract = contractFor(tools, tool);
  // An entry under the tool's own name takes the place of a pattern's, so it must repeat that.
  const { rules: _rules, ...inherited }: ToolSettings = (contract !== tools[tool] && contract) || {};
  const written = Object.entries(inherited).map(([key, value]) => [key, value instanceof RegExp ? `${value}` : value]);
  const configWith = (key: string): object => ({ tools: { [tool]: { ...Object.fromEntries(written), [key]: true } } });
  const title = markup`The result of ${name(tool)} was good`;
  // The kind `empty` is also that of a placeholder such as `[object Object]`, which `allowEmpty` does not excuse.
  if (kind === "empty" && message.includes(": it is empty."))
    return { title, effect: markup`Other failures of this tool are still found.`, config: configWith("allowEmpty") };
  const narrower = kind === "contract" && "It broke the tool's contract, so loosen that if you can. ";
  const effect = markup`${narrower}With these lines no result of this tool is judged, so a real failure of it passes too.`;
  return { title, effect, config: configWith("exempt") };
}

/** Whether the ledger has the whole name, and a reader sees it as it is. */
function isExact(text: string): boolean {
  return text === displayName(text) && !text.endsWith("…");
}
