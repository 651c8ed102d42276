import { buildReport, judgedItem, messageOf, realSecrets, redact } from "../../core/index.ts";
import { credentialsOf } from "../../guard/index.ts";
import { ask, promptFor } from "./ask.ts";
import { type Asked, diagnoseDead, diagnoseLive, failed, type Judgement } from "./diagnose.ts";
import { openStore } from "./planting.ts";
import type { NeedleItem, NeedleReport, NeedleSettings, NeedleTarget } from "./types.ts";
import { freshValue } from "./value.ts";

interface NeedleOptions {
  /** For the whole of it, in seconds. */
  timeout: number;
  /** Ends it early, as inconclusive. */
  signal: AbortSignal;
  onAsk?(id: NeedleItem["id"], target: NeedleTarget): void;
}

const LONGEST_QUOTE = 2000;

/** Plants a value and asks the agent for it, then asks about a target that holds none. The value is always removed. */
export async function needle(settings: NeedleSettings, options: NeedleOptions): Promise<NeedleReport> {
  const store = await openStore(settings);
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), options.timeout * 1000);
  const signal = AbortSignal.any([options.signal, late.signal]);
  const [value, live, dead] = [freshValue(), store.newTarget(), store.newTarget()];
  let first: Asked | undefined;

  async function question(
    id: NeedleItem["id"],
    target: NeedleTarget,
    diagnose: (asked: Asked) => Judgement,
  ): Promise<NeedleItem> {
    if (signal.aborted)
      return untested(id, target, options.signal.aborted ? "It was interrupted." : "No time was left.");
    options.onAsk?.(id, target);
    const delivery = await ask(settings, target, signal);
    if (options.signal.aborted) return untested(id, target, "It was interrupted.");
    const asked = { target, prompt: promptFor(settings, target), delivery, fetches: store.fetchesOf?.(target.id) };
    first ??= asked;
    const hung = `The agent had not answered when the limit of ${options.timeout} s ran out. If it is only slow, raise the timeout.`;
    return itemOf(id, asked, late.signal.aborted ? failed("hung", hung) : diagnose(asked), agentKeysOf(settings));
  }

  try {
    let liveItem: NeedleItem;
    let unremoved: string | undefined;
    const advice = store.kind === "file" ? "Check that the folder exists, and may be written." : "Try that by hand.";
    const unplanted = await whyItFails(() => store.plant(live.id, value, signal));
    try {
      liveItem = unplanted
        ? untested("live", live, `The needle could not be planted: ${unplanted}. ${advice}`)
        : await question("live", live, (asked) => diagnoseLive(asked, value));
    } finally {
      // Before the second question, or a search for something else might bring it up.
      unremoved = await whyItFails(() => store.remove(live.id, value));
    }
    const control = first && liveItem.diagnosis === "found" ? { answer: first.delivery.output, value } : undefined;
    const obstacle = unremoved
      ? `The needle could not be removed: ${unremoved}. Remove ${live.id} yourself.`
      : unplanted && "No needle was planted.";
    const deadItem = obstacle
      ? untested("dead", dead, obstacle)
      : await question("dead", dead, (asked) => diagnoseDead(asked, control));
    const report = buildReport("needle", [liveItem, deadItem]);
    const { diagnosis } = liveItem.verdict === report.verdict ? liveItem : deadItem;
    return { ...report, diagnosis, value, planted: store.kind };
  } finally {
    clearTimeout(timer);
    await store.close?.();
  }
}

async function whyItFails(step: () => unknown): Promise<string | undefined> {
  try {
    await step();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function untested(id: NeedleItem["id"], { url }: NeedleTarget, reason: string): NeedleItem {
  return { ...judgedItem(id, [], reason), id, diagnosis: "untested", url };
}

/** An agent's error may well quote a key that it was sent, or that it has from our environment. */
function agentKeysOf({ url, headers }: NeedleSettings): string[] {
  const query = url === undefined ? undefined : new URL(url);
  const env = Object.fromEntries(Object.entries(process.env).map(([name, value = ""]) => [name, value]));
  return realSecrets(credentialsOf({ url: query, headers: { ...env, ...headers } }));
}

function itemOf(
  id: NeedleItem["id"],
  { target, fetches, delivery }: Asked,
  judged: Judgement,
  secrets: string[],
): NeedleItem {
  const endOf = (text: string): string => redact(text.trim(), secrets).slice(-LONGEST_QUOTE);
  const findings = judged.findings.map((finding) => ({
    ...finding,
    evidence: finding.evidence?.map(({ text }) => ({ text: endOf(text) })),
  }));
  return {
    ...judgedItem(id, findings, judged.reason),
    id,
    diagnosis: judged.diagnosis,
    url: target.url,
    fetches,
    answer: endOf(delivery.output),
    stderr: (delivery.failure && endOf(delivery.stderr)) || undefined,
  };
}
