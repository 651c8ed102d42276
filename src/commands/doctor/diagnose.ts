import {
  buildReport,
  clip,
  type Finding,
  judgedItem,
  realSecrets,
  redact,
  type Verdict,
  withPieces,
} from "../../core/index.ts";
import { credentialsOf } from "../../guard/index.ts";
import { errorTextOf, ignoreNoReply, type Sent } from "./answer.ts";
import { compareWithControl, type ProbeOutcome, passed, TRIES } from "./challenge.ts";
import { blameHiddenError, type Examination, type ExamineOptions, examine, resultOf } from "./examine.ts";
import type { Hop } from "./http.ts";
import type { ProbeId } from "./probes/list.ts";
import type { DoctorReport, HopItem } from "./types.ts";

export interface NamedHop extends Hop {
  id: string;
  /** A shell line that sends this request to the hop again. */
  curl(sent: Sent): string;
}

interface Examined extends Examination {
  hop: NamedHop;
}

const GREETING: ProbeId[] = ["reach", "model"];
const LONGEST_QUOTE = 300;

/** Probes a chain, given outermost first, and blames the innermost hop that fails each probe. */
export async function diagnose(
  hops: NamedHop[],
  options: ExamineOptions,
  onProbe?: (hop: NamedHop, probe: ProbeId) => void,
): Promise<DoctorReport> {
  const chain: Examined[] = [];
  // From the inside out, since what works there is the control for the next hop.
  for (const hop of hops.toReversed()) {
    const examined = { hop, ...(await examine(hop, options, (probe) => onProbe?.(hop, probe))) };
    for (const [probe, outcome] of examined.outcomes) {
      onProbe?.(hop, probe);
      examined.outcomes.set(probe, await compareWithInnerHops(outcome, probe, examined, chain));
    }
    blameHiddenError(examined.outcomes);
    chain.unshift(examined);
  }
  const secrets = withPieces(
    realSecrets(hops.flatMap(({ key, url }) => [key ?? "", ...credentialsOf({ url }), ...url.searchParams.values()])),
  );
  const items = chain.map((examined, index) => itemOf(examined, chain.slice(index + 1), secrets));
  const report = buildReport("doctor", items);
  return { ...report, ...conclude(chain, report.verdict) };
}

/** Decides a suspicion. The same model is behind every hop, so a challenge met further in should be met here too. */
async function compareWithInnerHops(
  outcome: ProbeOutcome,
  probe: ProbeId,
  { client }: Examined,
  behind: Examined[],
): Promise<ProbeOutcome> {
  const { suspicion, answer } = outcome;
  if (!suspicion) return outcome;
  if (outcome.verdict !== "fail" && failsAt(behind, probe)) {
    return { verdict: "fail", rule: suspicion.rule, message: suspicion.message, answer };
  }
  const control = behind.find(
    ({ outcomes }) => outcomes.get(probe)?.verdict === "pass" && !outcomes.get(probe)?.suspicion,
  );
  if (!control) return outcome;
  const result = await compareWithControl(
    () => suspicion.challenge(client),
    () => suspicion.challenge(control.client),
    suspicion.misses,
  ).catch(ignoreNoReply);
  if (result === "works") return passed("The model showed it after several tries.");
  if (result !== "broken" || outcome.verdict === "fail") return outcome;
  const message = `It worked ${TRIES} times further in, and in as many tries never here. ${suspicion.message}`;
  return { verdict: "fail", rule: suspicion.rule, message, answer };
}

/** A proxy may word an unknown model behind it as any error, so the two probes of the greeting count as one. */
function failsAt(hops: Examined[], probe: ProbeId): Examined | undefined {
  const related = GREETING.includes(probe) ? GREETING : [probe];
  return hops.findLast(({ outcomes }) => related.some((each) => outcomes.get(each)?.verdict === "fail"));
}

/** Whether the next hop inwards is known not to have this defect. */
function isClearBehind([next]: Examined[], probe: ProbeId, rule?: string): boolean {
  const outcome = next?.outcomes.get(probe);
  if (!outcome?.suspicion || outcome.verdict !== "inconclusive") return outcome?.verdict === "pass";
  // It got the same tries, and is inconclusive for another reason than this defect.
  return outcome.suspicion.rule !== rule || (rule === "tools-dropped" && outcome.hasArrived === true);
}

function hidesOutage({ outcomes }: Examined, behind: Examined[]): boolean {
  return outcomes.get("reach")?.rule === "error-in-success" && failsAt(behind, "reach") !== undefined;
}

function itemOf(examined: Examined, behind: Examined[], secrets: string[]): HopItem {
  const { hop, client, outcomes } = examined;
  const findings: Finding[] = [];
  const open: ProbeId[] = [];
  for (const [probe, { verdict, rule, message, answer }] of outcomes) {
    const source = verdict === "fail" ? failsAt(behind, probe) : undefined;
    if (source || verdict === "inconclusive") open.push(probe);
    if (!rule) continue;
    const said = answer && (answer.reply.text || errorTextOf(answer));
    const isPlaced = behind.length === 0 || isClearBehind(behind, probe, rule) || hidesOutage(examined, behind);
    const isUnplaced = verdict === "fail" && !isPlaced;
    const unplaced = isUnplaced ? " The cause may also lie behind this hop, where it could not be checked." : "";
    const caveat = source ? ` This also fails behind it, at ${source.hop.id}, so mend that first.` : unplaced;
    findings.push({
      rule,
      severity: verdict === "fail" && !source ? "error" : "warning",
      kind: probe,
      message: message + caveat,
      ...(said ? { evidence: [{ text: clip(redact(said, secrets), LONGEST_QUOTE) }] } : {}),
    });
  }
  const reason = open.length > 0 ? `This hop could not be cleared of: ${open.join(", ")}.` : undefined;
  return {
    ...judgedItem(hop.id, findings, reason),
    model: hop.model,
    requests: client.used.requests,
    ...resultOf(examined),
  };
}

function conclude(chain: Examined[], verdict: Verdict): Pick<DoctorReport, "culprit" | "summary"> {
  const blamed = chain.flatMap((_, index) => blameOf(chain, index) ?? []).reverse();
  if (blamed[0]) return { summary: blamed.map(({ sentence }) => sentence).join(" "), culprit: blamed[0].culprit };
  if (verdict === "pass") return { summary: "Every probe passed." };
  const open = chain.flatMap(({ outcomes }) => [...outcomes].filter(([, each]) => each.verdict === "inconclusive"));
  const isBlind = open.some(([, { suspicion, hasArrived }]) => suspicion && !hasArrived);
  const advice = isBlind ? " To see more, add the URL of a hop further in, try a stronger model, or use --echo." : "";
  return { summary: `No hop could be blamed, but some probes could not be judged.${advice}` };
}

/** `undefined` for a hop that fails nothing, or only what also fails behind it. */
function blameOf(chain: Examined[], index: number): (Pick<DoctorReport, "culprit"> & { sentence: string }) | undefined {
  const [examined, ...behind] = chain.slice(index);
  const own = [...(examined?.outcomes ?? [])].filter(([id, { verdict }]) => verdict === "fail" && !failsAt(behind, id));
  if (!examined || !own[0]) return undefined;
  const { hop } = examined;
  const [probe, { rule, answer, unanswered }] = own[0];
  const sent = answer?.sent ?? unanswered;
  const culprit = sent && { id: hop.id, probe, curl: hop.curl(sent) };
  const fails = `fails ${new Intl.ListFormat("en").format(own.map(([id]) => id))}`;
  const passesBefore = (id: ProbeId): boolean => chain[index - 1]?.outcomes.get(id)?.verdict === "pass";

  if (hidesOutage(examined, behind)) return { culprit, sentence: `${hop.id} hides that failure under status 200.` };
  if (GREETING.includes(probe) && passesBefore("model")) {
    const advice = "check the URL, key and model given for it";
    return { culprit, sentence: `${hop.id} ${fails} from here, though the hop before it answers: ${advice}.` };
  }
  const sentence =
    behind.length === 0
      ? `The culprit is ${hop.id}, or something that it calls: it ${fails}.`
      : isClearBehind(behind, probe, rule)
        ? `The culprit is ${hop.id}: it ${fails}, and the hop behind it does not.`
        : `${hop.id} ${fails}, but the hop behind it could not be cleared, so the cause may lie in either.`;
  const order = passesBefore(probe) ? " The hop before it passes, so check that the URLs go outermost first." : "";
  return { culprit, sentence: sentence + order };
}
