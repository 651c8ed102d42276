import { asObject, describeCrash, type Finding, type JsonObject, lazy, UsageError, validate } from "../core/index.ts";
import { type Api, readTime, UnreadableRow } from "../wire/index.ts";
import type { Judgement } from "./judge.ts";
import { judgeRow } from "./row.ts";
import { withRuleSettings } from "./rule-options.ts";
import type { RuleSettings } from "./settings.ts";

interface Dated {
  /** When the model answered: a date, an ISO string or a Unix time. `stale-date` needs it, or a stamp in the reply. */
  time?: Date | string | number;
}

/** A conversation in the form of any API or framework that failloud reads. */
interface Transcript extends Dated {
  messages: readonly object[];
  tools?: readonly object[];
  /** For the APIs that keep it outside the messages. */
  system?: string | readonly object[];
}

/** The bodies of one successful model call. */
interface Bodies extends Dated {
  request: object | string;
  /** Told from the bodies when it is left out. */
  api?: Api;
}

type InspectInput = Transcript | (Bodies & ({ response: object | string } | { stream: string }));

const inspectOptions = lazy(() => withRuleSettings({}));

/** Runs the rules. An empty list means that all of them ran and found nothing: in every other case it throws. */
export function inspect(input: InspectInput, options: RuleSettings = {}): Finding[] {
  // The copy matters: a verdict is remembered with its contract, which the caller may change in place.
  const settings = validate(inspectOptions(), options, "inspect: options");
  const { findings, crashes } = judgeInput(asObject(input), settings);
  if (crashes.length > 0) throw new Error(`inspect could not finish. ${crashes.map(describeCrash).join(" ")}`);
  return findings;
}

/** Stricter than `scan`, since a caller can mend its input and a log cannot be written again. */
function judgeInput(given: JsonObject, settings: RuleSettings): Judgement {
  const time = readTime(given.time instanceof Date ? given.time.getTime() : given.time);
  try {
    if (given.time !== undefined && !time) {
      throw new UnreadableRow("`time` must be a date, an ISO string or a Unix time");
    }
    if ((given.messages === undefined) === (given.request === undefined)) {
      throw new UnreadableRow("pass either { messages } or { request, response }");
    }
    const judgement = judgeRow({ ...given, time }, settings);
    if (judgement.lacksReply) throw new UnreadableRow("`status` is not a success, so there is no reply to judge");
    if (judgement.unjudged && judgement.findings.length === 0)
      throw new UnreadableRow("the reply is queued or paused, or has several choices, so pass one finished answer");
    return judgement;
  } catch (error) {
    throw error instanceof UnreadableRow ? new UsageError(`inspect cannot read its input: ${error.message}.`) : error;
  }
}
